"""One node of a hosted Wetink. Nodes share nothing but the store, so any number can run."""

import asyncio
import logging
import os
import signal
import socket
import threading
from contextlib import aclosing, suppress

import uvicorn

from planner import registry
from planner.config.serving import NEW_KEY, is_loopback
from planner.config.settings import Settings
from planner.context import Context
from planner.errors import WetinkError
from planner.lifecycle.follow import Follower
from planner.store.grants import Grants
from planner.store.logins import Logins
from planner.store.pruning import prune
from planner.toolkit.page_origin import USUAL_PORT, PageOrigin
from planner.toolkit.tool_context import ToolContext
from planner.tools.watcher import watching
from webapp.hosting import Server
from webapp.mcp_route import serving_mcp
from webapp.oauth.routes import add_oauth
from wetink.json_logs import RequestLog, log_as_json
from wetink.process import build_app

logger = logging.getLogger(__name__)

PRUNE_SECONDS = 10 * 60
# Under the 30 s that orchestrators usually allow, and over a request to a slow node.
DRAIN_SECONDS = 20
GIVE_UP_SECONDS = 25
# Longer than a load balancer keeps an idle connection, or it would use one as it closes.
KEEP_ALIVE_SECONDS = 75


async def serve_hosted(local: Settings, host: str) -> None:
    settings = local.for_hosting()
    _require_safe(settings, host)
    async with aclosing(Context(settings)) as context:
        with _listen(host, USUAL_PORT if settings.port is None else settings.port) as listener:
            log_as_json(settings)
            if settings.anonymous:
                off = ", ".join(
                    ["the daily budget", "the breaker", "watches", *registry.opt_in_names()]
                )
                logger.warning("With no API key, these are off: %s", off)
            async with context.config.watching("hosted"):
                await _serve(context, listener)


async def _serve(context: Context, listener: socket.socket) -> None:
    port = listener.getsockname()[1]
    origin = context.settings.public_url or f"http://127.0.0.1:{port}"

    async def page_origin() -> PageOrigin:
        return PageOrigin(origin)

    follower = Follower(context)
    app = await build_app(context, follower)
    admit = await add_oauth(app, context, origin) if context.settings.oauth else None
    server = Server(
        uvicorn.Config(
            RequestLog(app),
            log_config=None,
            access_log=False,
            ws="none",
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
    )

    def stop() -> None:
        """Waits answer "pending" at once, and other requests in hand are finished."""
        context.database.changes.end()
        server.should_exit = True
        deadline = threading.Timer(GIVE_UP_SECONDS, _give_up)
        deadline.daemon = True
        deadline.start()

    loop = asyncio.get_running_loop()
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: loop.call_soon_threadsafe(stop))
    tool_context = ToolContext(context, follower, page_origin)
    async with (
        serving_mcp(app, tool_context, admit),
        watching(tool_context, "hosted"),
        asyncio.TaskGroup() as group,
    ):
        chores = [group.create_task(follower.run()), group.create_task(_keep_pruning(context))]
        fields = {"port": port, "url": f"{origin}/mcp", "anonymous": context.settings.anonymous}
        logger.info("listening", extra={"fields": fields})
        await server.serve([listener])
        for chore in chores:
            chore.cancel()
    logger.info("stopped")


def _give_up() -> None:
    """A thread that waits on a frozen store cannot be ended. Its transaction is rolled back."""
    logger.error("Stopped without waiting any longer for work in hand. Is the store answering?")
    os._exit(1)


def _require_safe(settings: Settings, host: str) -> None:
    origin = settings.public_url or ""
    secure = origin.startswith("https:")
    if is_loopback(host) and not secure:
        return
    lacking = ["WETINK_SECRET_KEY"] * (settings.secret_key is None)
    lacking += ["an HTTPS WETINK_PUBLIC_URL"] * (not secure)
    if lacking:
        raise WetinkError(
            "invalid_config",
            f"Wetink will not serve a public address without {' and '.join(lacking)}.",
            f"For the key, {NEW_KEY}. docs/hosting.md has the rest.",
        )


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        # A name that cannot be looked up has a negative number.
        number = error.errno or 0
        cause = os.strerror(number) if number > 0 else "this computer has no such address"
        raise WetinkError(
            "port_in_use",
            f"Wetink cannot listen on {host}, port {port}: {cause}.",
            "Check --host, and the `port` setting. Each node on one machine needs its own port.",
        ) from error
    # asyncio skips this on a socket of ours, and each reply would wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _keep_pruning(context: Context) -> None:
    while True:
        # A store that is away shows in /health, and the next round makes up for this one.
        with suppress(WetinkError):
            if count := await prune(context.database):
                logger.info("swept", extra={"fields": {"plans": count}})
            if context.settings.oauth:
                await Grants(context.database).prune()
                await Logins(context.database).prune()
        await asyncio.sleep(PRUNE_SECONDS)
