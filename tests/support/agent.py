"""A real MCP client, in this process or over stdio."""

import asyncio
import sys
import time
from contextlib import asynccontextmanager

import httpx
from mcp import Client, StdioServerParameters

from planner.config.settings import load_settings
from planner.tools.server import build_server
from tests.support.caller import Caller
from tests.support.network_guard import guard_environment
from tests.support.speed import with_copied_store
from wetink.process import running


class Clock:
    """Wetink's clock, which a test can put forward."""

    ahead = 0

    def __call__(self):
        return time.time() + self.ahead


class Agent:
    def __init__(self, client, http, tool_context=None, clock=None):
        self.client, self.http, self.tool_context, self.clock = client, http, tool_context, clock

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.structured_content or result.content
        return result.structured_content

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.structured_content
        assert set(result.structured_content) == {"code", "message", "hint"}
        return result.structured_content

    async def deposit(self, amount="1000", **arguments):
        defaults = {"chain": 31337, "vault": "sbUSD", "amount": amount}
        return await self.call("prepare_deposit", **defaults | arguments)

    async def withdraw(self, **arguments):
        return await self.call("prepare_withdraw", **{"chain": 31337, "vault": "sbUSD"} | arguments)

    async def link(self, plan):
        return (await self.call("request_signature", plan_id=plan["plan_id"]))["url"]

    async def status(self, plan):
        return await self.call("plan_status", plan_id=plan["plan_id"])

    async def outcome(self, plan, seconds=20):
        return await self.call("await_signature", plan_id=plan["plan_id"], wait_seconds=seconds)

    async def report(self, plan, hashes):
        return await self.call("report_hashes", plan_id=plan["plan_id"], hashes=hashes)

    async def caller(self, plan):
        """Someone who holds the plan's link and posts what the page posts."""
        return Caller(self.http, await self.link(plan))


@asynccontextmanager
async def in_process_agent(environment, client_options):
    clock = Clock()
    async with (
        with_copied_store(running(load_settings(environment), clock)) as tool_context,
        Client(build_server(tool_context), **client_options) as client,
        httpx.AsyncClient(timeout=30) as http,
    ):
        yield Agent(client, http, tool_context, clock)


@asynccontextmanager
async def stdio_agent(environment, command=(sys.executable, "-m", "wetink"), **client_options):
    server = StdioServerParameters(
        command=command[0], args=list(command[1:]), env=guard_environment() | environment
    )
    async with Client(server, **client_options) as client, httpx.AsyncClient(timeout=30) as http:
        yield Agent(client, http)


@asynccontextmanager
async def owned_by_task(manager):
    """Enters and leaves `manager` in one task of its own, as its cancel scopes demand."""
    entered, leave = asyncio.get_running_loop().create_future(), asyncio.Event()

    async def hold():
        async with manager as value:
            entered.set_result(value)
            await leave.wait()

    holder = asyncio.create_task(hold())
    await asyncio.wait([entered, holder], return_when=asyncio.FIRST_COMPLETED)
    try:
        yield entered.result() if entered.done() else holder.result()
    finally:
        leave.set()
        await holder
