"""The pages, loaded after the port is open, so that the agent's first call does not wait for them.

A process that never holds the port never loads them.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from planner.errors import WetinkError

# Long enough for a first call, and over before a person can have opened its link.
LOAD_AFTER_SECONDS = 1.0


class LazyApp:
    def __init__(self, build: Callable[[], Awaitable[ASGIApp]]) -> None:
        self._build = build
        self._app: ASGIApp | None = None
        self._building = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            await (await self._loaded())(scope, receive, send)
            return
        await receive()
        await send({"type": "lifespan.startup.complete"})
        shutdown = asyncio.ensure_future(receive())
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(shutdown), LOAD_AFTER_SECONDS)
        if not shutdown.done():
            await self._loaded()
        await shutdown
        await send({"type": "lifespan.shutdown.complete"})

    async def _loaded(self) -> ASGIApp:
        async with self._building:
            try:
                self._app = self._app or await self._build()
            except WetinkError as error:
                # The store could not be read. The next request tries again.
                return JSONResponse(error.as_dict(), 503)
            return self._app
