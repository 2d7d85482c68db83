"""A hosted server's log: one JSON object a line, with no key, link token or plan id in it."""

import json
import logging
import re
import time
import traceback
from urllib.parse import unquote, urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from planner.config.settings import Settings
from planner.errors import WetinkError
from planner.text import timestamp
from webapp.guard import HEALTH, MCP

logger = logging.getLogger("wetink.requests")

# A plan's id is all that a stranger needs. Its first digits are enough to tell plans apart.
CAPABILITY = r"(?:(?<=plan_[0-9a-f]{4})|(?<=group_[0-9a-f]{4}))[0-9a-f]+|(?<=#)[\w-]{16,}"


class JsonFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        private = sorted(_private_parts(settings), key=len, reverse=True)
        self._private = re.compile("|".join([*map(re.escape, private), CAPABILITY]))

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": timestamp(int(record.created)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self._private.sub("…", record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = _where(error)
        return json.dumps(line)


class Repeats(logging.Filter):
    """Lets one crash through once a minute: a loop meets a store that is away at every turn."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[tuple[str, ...]] = set()
        self._minute = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if not (record.exc_info and (error := record.exc_info[1])):
            return True
        if (minute := record.created // 60) != self._minute:
            self._minute, self._seen = minute, set()
        crash = (record.getMessage(), *_where(error))
        is_new = crash not in self._seen
        self._seen.add(crash)
        return is_new


class RequestLog:
    """Names the route and not the path, which is the caller's own text."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.monotonic()

        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start" and scope["path"] not in HEALTH:
                known = MCP if scope["path"] == MCP else None
                fields = {
                    "route": known
                    or (scope["path"] if "route" in scope and not scope.get("root_path") else None),
                    "status": message["status"],
                    "ms": round((time.monotonic() - began) * 1000),
                }
                logger.info("request", extra={"fields": fields})
            await send(message)

        await self._app(scope, receive, noting)


def log_as_json(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(settings))
    handler.addFilter(Repeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("wetink").setLevel(logging.INFO)


def _where(error: BaseException) -> list[str]:
    """Types and frames only: an exception's own words may quote a stored link or a request."""
    frames = traceback.extract_tb(error.__traceback__)
    kind = error.code if isinstance(error, WetinkError) else type(error).__name__
    lines = [kind, *(f"{f.filename}:{f.lineno} {f.name}" for f in frames)]
    causes = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    return lines + [line for cause in causes if cause for line in _where(cause)]


def _private_parts(settings: Settings) -> set[str]:
    parts = [
        key.get_secret_value()
        for key in (
            settings.secret_key,
            settings.api_key,
            settings.notify,
            *settings.venue_keys.values(),
        )
        if key
    ]
    if settings.database_url:
        parts.append(urlsplit(settings.database_url.get_secret_value()).password or "")
    for chain in settings.known_chains.values():
        for url in chain.rpc:
            parts += re.split("[/&=]", f"{url.password or ''}/{url.path}/{url.query or ''}")
    return {text for part in parts for text in (part, unquote(part)) if len(text) > 3}
