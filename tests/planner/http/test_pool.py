"""Each request has a connection to itself, and gives it back however it ends."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from planner.http import pool
from planner.http.connection_trace import ConnectionTrace
from planner.http.transport import http_client

REPLY = b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok"


@asynccontextmanager
async def keep_alive_server():
    """Its URL, its connections, and an event for the request that it never answers."""
    connections, hanging = [], asyncio.Event()

    async def serve(reader, writer):
        connections.append(writer)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                if b"/hang" in request:
                    hanging.set()
                else:
                    writer.write(REPLY[:-1] if b"/half" in request else REPLY)

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", connections, hanging
        for each in connections:
            each.close()


async def test_requests_that_come_together_each_take_their_own_idle_connection():
    async with keep_alive_server() as (url, connections, _), http_client() as http:
        await asyncio.gather(*(http.get(url) for _ in range(8)))
        order = []

        class Trace(ConnectionTrace):
            async def __call__(self, event, _info):
                if event.endswith(("send_request_headers.started", "response_body.complete")):
                    order.append(event.endswith("started"))

        await asyncio.gather(*(http.get(url, extensions={"trace": Trace()}) for _ in range(8)))

    assert order == [True] * 8 + [False] * 8
    assert len(connections) == 8


async def test_a_request_that_is_given_up_frees_its_place(monkeypatch):
    monkeypatch.setattr(pool, "MOST_CONNECTIONS", 1)
    async with keep_alive_server() as (url, connections, hanging), http_client() as http:
        cancelled = asyncio.create_task(http.get(f"{url}/hang"))
        await hanging.wait()
        cancelled.cancel()
        with pytest.raises(asyncio.CancelledError):
            await cancelled
        async with http.stream("GET", f"{url}/half") as unread:
            assert unread.status_code == 200
        assert [(await http.get(url)).text for _ in range(2)] == ["ok", "ok"]

    assert len(connections) == 3
