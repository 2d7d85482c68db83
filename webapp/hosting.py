"""One port for a state folder: whichever process holds it serves every plan.

A wallet remembers a site by its origin, and links must outlive a restart, so the port is stored.
The holder keeps a file lock, which the system frees however the process ends.
"""

import asyncio
import logging
import os
import socket
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import uvicorn
from filelock import FileLock, Timeout
from starlette.types import ASGIApp

from planner.context import Context
from planner.errors import WetinkError
from planner.lifecycle.follow import Follower
from planner.toolkit.page_origin import HOST, PageOrigin, first_port, page_origin_for

logger = logging.getLogger(__name__)

STANDBY_SECONDS = 0.5
CHOOSING_SECONDS = 10.0
LOCK_POLL_SECONDS = 0.02


class Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the process: uvicorn would stop the pages and leave MCP running."""
        yield


class Pages:
    def __init__(self, context: Context, follower: Follower, app: ASGIApp) -> None:
        self._context = context
        self._follower = follower
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1
        )
        self._server = Server(config)
        self._serving: asyncio.Task[None] | None = None
        context.settings.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._holder = self._lock("pages.lock")
        # Held while the port is chosen and stored, so that nobody reads a stale one.
        self._choosing = self._lock("port.lock")
        self._turn = asyncio.Lock()

    @property
    def holds_port(self) -> bool:
        return self._serving is not None

    async def page_origin(self) -> PageOrigin:
        await self._take_over()
        return page_origin_for(
            self._context.settings, int(await self._context.key_values.get("port") or 0)
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        standby = asyncio.create_task(self._stand_by())
        try:
            yield
        finally:
            standby.cancel()
            with suppress(asyncio.CancelledError):
                await standby
            self._server.should_exit = True
            if self._serving:
                await self._serving
            self._holder.release()

    async def _stand_by(self) -> None:
        """The process that serves the pages also follows the plans in flight."""
        while self._serving is None:
            # A port that is taken is reported to whoever asks for a link.
            with suppress(WetinkError):
                await self._take_over()
            await asyncio.sleep(STANDBY_SECONDS)
        await self._follower.run()

    async def _take_over(self) -> None:
        async with self._turn:
            if self._serving is not None:
                return
            await self._wait_to_choose()
            try:
                if _acquired(self._holder):
                    listener = await self._listen()
                    self._serving = asyncio.create_task(self._server.serve([listener]))
            finally:
                if self._serving is None:
                    self._holder.release()
                self._choosing.release()

    async def _wait_to_choose(self) -> None:
        # Not in a thread, which would still take the lock after this call had been cancelled.
        until = time.monotonic() + CHOOSING_SECONDS
        while not _acquired(self._choosing):
            if time.monotonic() > until:
                raise WetinkError(
                    "port_in_use",
                    "Another Wetink process is stuck opening the pages' port.",
                    "Try again. If it lasts, resume or stop that process.",
                )
            await asyncio.sleep(LOCK_POLL_SECONDS)

    async def _listen(self) -> socket.socket:
        fixed, stored = self._context.settings.port, await self._context.key_values.get("port")
        wanted = fixed or int(
            stored or (first_port(self._context.settings) if fixed is None else 0)
        )
        try:
            listener = socket.create_server((HOST, wanted))
        except OSError as error:
            if fixed:
                raise WetinkError(
                    "port_in_use",
                    f"The pages cannot listen on port {fixed}: {os.strerror(error.errno or 0)}.",
                    "Stop the program that holds it, or change the `port` setting.",
                ) from error
            listener = socket.create_server((HOST, 0))
            if stored:
                logger.warning("Port %s is taken, so earlier links need requesting again", stored)
        try:
            # asyncio skips this on a socket of ours, and each reply would wait 40 ms for an ACK.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await self._context.key_values.set("port", str(listener.getsockname()[1]))
        except BaseException:
            listener.close()
            raise
        return listener

    def _lock(self, name: str) -> FileLock:
        return FileLock(self._context.settings.state_dir / name, mode=0o600, thread_local=False)


def _acquired(lock: FileLock) -> bool:
    with suppress(Timeout):
        lock.acquire(blocking=False)
    return lock.is_locked
