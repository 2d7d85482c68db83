"""The connections to one origin, each lent to one request at a time.

httpcore's own pool gives the same idle connection to every request that is waiting, and all but
one start again, so a request of a busy process can lose until it times out. It also polls every
idle socket twice for each request.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

import httpx

MOST_CONNECTIONS = 100
MOST_IDLE = 20


class Pool(httpx.AsyncBaseTransport):
    """`connect` makes a transport, which holds one connection since it gets one request at once."""

    def __init__(self, connect: Callable[[], httpx.AsyncHTTPTransport]) -> None:
        self._connect = connect
        self._slots = asyncio.Semaphore(MOST_CONNECTIONS)
        self._idle: list[httpx.AsyncHTTPTransport] = []
        self._lent: set[httpx.AsyncHTTPTransport] = set()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        await self._slots.acquire()
        try:
            connection = self._idle.pop() if self._idle else self._connect()
        except BaseException:
            self._slots.release()
            raise
        self._lent.add(connection)
        try:
            response = await connection.handle_async_request(request)
        except BaseException:
            # httpcore counts a half-made tunnel as busy for good.
            await self._take_back(connection, reuse=False)
            raise
        assert isinstance(response.stream, httpx.AsyncByteStream)
        response.stream = _Body(response.stream, partial(self._take_back, connection))
        return response

    async def aclose(self) -> None:
        held = [*self._idle, *self._lent]
        self._idle, self._lent = [], set()
        for connection in held:
            await connection.aclose()

    async def _take_back(self, connection: httpx.AsyncHTTPTransport, reuse: bool) -> None:
        self._slots.release()
        reuse = reuse and connection in self._lent and len(self._idle) < MOST_IDLE
        self._lent.discard(connection)
        if reuse:
            self._idle.append(connection)
        else:
            await connection.aclose()


class _Body(httpx.AsyncByteStream):
    def __init__(
        self, stream: httpx.AsyncByteStream, done: Callable[[bool], Awaitable[None]]
    ) -> None:
        self._stream, self._done = stream, done

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._stream)

    async def aclose(self) -> None:
        closed = False
        try:
            await self._stream.aclose()
            closed = True
        finally:
            await self._done(closed)
