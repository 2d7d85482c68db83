"""Where a notice goes: this computer's desktop, and what the operator's config names."""

import asyncio
import hashlib
import html
import logging
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from subprocess import DEVNULL, SubprocessError, run

from planner.config.settings import Settings

TITLE = "Wetink"
SEND_SECONDS = 20
# The words are arguments, and never part of the script.
APPLESCRIPT = (
    "on run words",
    "display notification (item 2 of words) with title (item 1 of words)",
    "end run",
)


@dataclass(frozen=True)
class Destination:
    # Safe to show: a URL holds a password or a token.
    name: str
    key: str
    deliver: Callable[[str], bool]
    # A desktop that is not there now will not be there in a minute.
    worth_retrying: bool = True

    async def send(self, text: str) -> bool:
        return await asyncio.to_thread(self.deliver, text)


def destinations(settings: Settings) -> list[Destination]:
    # They are the operator's, and the notices are other people's.
    if settings.oauth:
        return []
    urls = settings.notify.get_secret_value().split() if settings.notify else []
    found = [
        Destination(
            f"{url.partition('://')[0]}://…",
            hashlib.sha256(url.encode()).hexdigest()[:12],
            partial(_by_apprise, url),
        )
        for url in urls
    ]
    if settings.desktop_notices and not settings.hosted and (desktop := _desktop()):
        found.insert(0, Destination("the desktop", "desktop", desktop, worth_retrying=False))
    return found


def _desktop() -> Callable[[str], bool] | None:
    """Apprise's own ways to a Linux or Mac desktop need packages that few people have."""
    if sys.platform == "win32":
        return partial(_by_apprise, "windows://")
    if sys.platform == "darwin":
        script = [word for line in APPLESCRIPT for word in ("-e", line)]
        return lambda text: _run("osascript", *script, TITLE, text)
    if shutil.which("notify-send"):
        # The body may be read as markup.
        return lambda text: _run("notify-send", "--", TITLE, html.escape(text, quote=False))
    return None


def _run(*command: str) -> bool:
    # Over stdio, our stdin and stdout belong to the protocol.
    with suppress(OSError, SubprocessError):
        run(command, stdin=DEVNULL, capture_output=True, timeout=SEND_SECONDS, check=True)
        return True
    return False


def _by_apprise(url: str, text: str) -> bool:
    # It loads a module for each of its services.
    import apprise

    # Its log quotes URLs.
    logging.getLogger("apprise").propagate = False
    sender = apprise.Apprise()
    return sender.add(url) and bool(
        sender.notify(text, TITLE, body_format=apprise.NotifyFormat.TEXT, timeout=SEND_SECONDS)
    )
