"""Hosted nodes as real processes, a load balancer in front of them, and remote MCP clients."""

import asyncio
import json
import signal
from contextlib import asynccontextmanager, suppress
from itertools import count

import httpx
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.agent import Agent
from tests.wetink.command import WETINK, started

API_KEY = "api-s3cr3t-0123456789abcdef"
SECRET_KEY = "seal-s3cr3t-0123456789abcdef0123456789"


class HostedNode:
    """Its log is read as it comes, or a full pipe would stop it."""

    def __init__(self, process):
        self.process, self.log = process, []
        self.listening = asyncio.get_running_loop().create_future()

    async def read_log(self):
        async for line in self.process.stderr:
            self.log.append(line.decode())
            if '"listening"' in self.log[-1]:
                self.port = json.loads(line)["port"]
                self.origin = f"http://127.0.0.1:{self.port}"
                self.listening.set_result(None)

    async def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        await self.reading
        return await self.process.wait()


@asynccontextmanager
async def hosted_node(environment):
    variables = environment | {"WETINK_OWNER": ""}
    async with started(*WETINK, "serve", "--hosted", environment=variables) as command:
        node = HostedNode(command.process)
        node.reading = asyncio.create_task(node.read_log())
        try:
            await asyncio.wait([node.listening, node.reading], return_when=asyncio.FIRST_COMPLETED)
            assert node.listening.done(), node.log
            yield node
        finally:
            node.reading.cancel()
            await asyncio.wait([node.reading])


@asynccontextmanager
async def remote_agent(origin, key=None, **client_options):
    headers = {"authorization": f"Bearer {key}"} if key else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=90) as transport,
        Client(
            streamable_http_client(f"{origin}/mcp", http_client=transport), **client_options
        ) as client,
        httpx.AsyncClient(timeout=30) as http,
    ):
        yield Agent(client, http)


class Balancer:
    """Hands each connection to the next node that takes it, and ends it after one request."""

    def __init__(self):
        self.nodes, self.served, self._turns = [], [], count()
        # The one node for each of these paths.
        self.pinned = {}

    async def _relay(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            head = await reader.readuntil(b"\r\n\r\n")
            lines = [
                e for e in head[:-4].split(b"\r\n") if not e.lower().startswith(b"connection:")
            ]
            answers, upstream = await self._connect(lines[0].split()[1].decode())
            upstream.write(b"\r\n".join([*lines, b"connection: close", b"", b""]))
            body = asyncio.create_task(_pipe(reader, upstream))
            await _pipe(answers, writer)
            body.cancel()
            upstream.close()
        writer.close()

    async def _connect(self, path):
        first = next(self._turns)
        nodes = [node] if (node := self.pinned.get(path.partition("?")[0])) else self.nodes
        for step in range(len(nodes)):
            node = nodes[(first + step) % len(nodes)]
            with suppress(OSError):
                streams = await asyncio.open_connection("127.0.0.1", node.port)
                self.served.append((node, path))
                return streams
        raise ConnectionRefusedError


async def _pipe(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()


@asynccontextmanager
async def load_balancer(tls=None):
    balancer = Balancer()
    async with await asyncio.start_server(balancer._relay, "127.0.0.1", 0, ssl=tls) as server:
        port = server.sockets[0].getsockname()[1]
        balancer.origin = f"{'https' if tls else 'http'}://127.0.0.1:{port}"
        yield balancer
