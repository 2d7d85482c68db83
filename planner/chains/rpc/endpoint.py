"""One RPC URL: a request to it, and what is known of its health and its limits."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx
from pydantic import ValidationError
from pydantic_core import from_json

from planner.chains.rpc.refusals import RefusalError, kind_of
from planner.errors import BusyError
from planner.http.connection_trace import REQUEST_ERRORS, ConnectionTrace, Obstacle
from planner.text import clean
from planner.values import adapter

# By position, or by name.
Params = Sequence[object] | Mapping[str, object]

MOST_IN_FLIGHT = 16
QUEUE_SECONDS = 20.0
# A time-out that fires this late was held up by this process, and so may the answer have been.
LATE_SECONDS = 1.0
# How long a URL that failed a method is tried last for it.
DEMOTED_SECONDS = 60.0


class BlockedError(RefusalError):
    """A proxy or TLS stood in the way, so that another node would hardly help."""

    def __init__(self, obstacle: Obstacle) -> None:
        super().__init__("down", obstacle.words)
        self.remedy = obstacle.remedy


class Endpoint:
    def __init__(self, url: str, http: httpx.AsyncClient) -> None:
        self.host = urlsplit(url).hostname or "node"
        self.chain_checked = False
        # The highest head that it has shown, and whether its last one was too old.
        self.height = -1
        self.stuck = False
        self._url, self._http = url, http
        self._date = ""
        self._slots = asyncio.Semaphore(MOST_IN_FLIGHT)
        self._timeouts = 0
        self._timed_out_at: Obstacle | None = None
        self._demoted_until: dict[str | None, float] = {}

    @property
    def server_time(self) -> int | None:
        """By the Date header of its last reply."""
        parts = parsedate_tz(self._date)
        return mktime_tz(parts) if parts else None

    @cached_property
    def _target(self) -> httpx.URL:
        return httpx.URL(self._url)

    def is_demoted(self, method: str) -> bool:
        return any(self._demoted_until.get(each, 0.0) > _now() for each in (method, None))

    def demote(self, method: str, refusal: RefusalError) -> None:
        every_method = refusal.kind in ("down", "stuck")
        self._demoted_until[None if every_method else method] = _now() + DEMOTED_SECONDS

    async def ask(
        self,
        shape: object,
        method: str,
        params: Params,
        seconds: float,
    ) -> Any:
        """`seconds` run from when the request leaves: the wait for a slot is our own."""
        response = await self._post(
            {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, seconds
        )
        self._date = response.headers.get("date", "")
        try:
            # Unlike the standard library's parser, this one limits how deep a reply may nest.
            reply = from_json(response.content)
        except ValueError:
            reply = None
        if isinstance(reply, dict) and isinstance(reply.get("error"), dict):
            raise self._translate(method, response.status_code, reply["error"])
        if not isinstance(reply, dict) or "result" not in reply:
            status = response.status_code
            kind = kind_of(status, None, "") if response.is_client_error else "unusable"
            raise RefusalError(kind, f"sent HTTP {status} and no result")
        try:
            return adapter(shape).validate_python(reply["result"])
        except ValidationError:
            raise RefusalError("unusable", "sent no usable result") from None

    async def _post(self, request: object, seconds: float) -> httpx.Response:
        queued, timeouts = self._slots.locked(), self._timeouts
        try:
            async with asyncio.timeout(QUEUE_SECONDS):
                await self._slots.acquire()
        except TimeoutError:
            raise BusyError from None
        due, trace = _now() + seconds, ConnectionTrace()
        try:
            # The slot was freed by a time-out, and this request would only wait as long again.
            if queued and self._timeouts > timeouts:
                raise _down(self._timed_out_at, "timed out")
            async with asyncio.timeout_at(due):
                return await self._http.post(
                    self._target, json=request, timeout=None, extensions={"trace": trace}
                )
        except TimeoutError as error:
            if _now() - due > LATE_SECONDS:
                raise BusyError from None
            self._timeouts += 1
            self._timed_out_at = trace.obstacle(error)
            raise _down(self._timed_out_at, "timed out") from None
        except REQUEST_ERRORS as error:
            raise _down(trace.obstacle(error), "is unreachable") from None
        finally:
            self._slots.release()

    def _translate(self, method: str, status: int, error: dict[str, object]) -> Exception:
        message = str(error.get("message", ""))
        kind = kind_of(status, error.get("code"), message)
        return RefusalError(kind, f"said: {self._redact(message)}")

    def _redact(self, text: str) -> str:
        """A provider may quote the key back in its error."""
        url = urlsplit(self._url)
        private = f"{url.username or ''}/{url.password or ''}/{url.path}/{url.query}"
        for part in re.split(r"[/&=]", f"{private}/{unquote(private)}"):
            if len(part) > 3:
                text = re.sub(re.escape(part), "…", text, flags=re.IGNORECASE)
        return clean(text, 120)


def _down(obstacle: Obstacle | None, otherwise: str) -> RefusalError:
    return BlockedError(obstacle) if obstacle else RefusalError("down", otherwise)


def _now() -> float:
    return asyncio.get_running_loop().time()
