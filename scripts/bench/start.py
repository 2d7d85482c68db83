"""From spawning the command to its first real result, and its memory once a plan is signed."""

import os
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from statistics import median

from scripts.bench.prepare import simulated
from scripts.bench.rig import Figure, Rig, ms
from tests.planner.venues.autopools.envelopes import sign
from tests.support.agent import Agent, stdio_agent

RUNS = 5
MOST_LIST_RATIO, MOST_RESULT_RATIO = 1.3, 1.5
MOST_MIB = 150
ONE_TOOL = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("one")

@server.tool()
def add(a: int, b: int) -> int:
    return a + b

server.run()
"""


async def time_start(
    spawning: AbstractAsyncContextManager[Agent], *calls: Callable[[Agent], Awaitable[object]]
) -> list[float]:
    """To the list of tools, and to the result of each call that follows it."""
    began = time.perf_counter()
    async with spawning as agent:
        assert (await agent.client.list_tools()).tools
        times = [time.perf_counter() - began]
        for call in calls:
            await call(agent)
            times.append(time.perf_counter() - began)
        return times


def ratio(what: str, most: float, ours: float, least: float) -> Figure:
    return Figure(
        f"Spawn to {what}, over a one-tool server's",
        f"at most {most}",
        f"{ours / least:.2f} ({ms(ours)} against {ms(least)})",
        ours / least <= most,
    )


def resident_mib() -> float:
    """Of the one Wetink that this process has started."""
    listing = subprocess.check_output(["ps", "-Awwo", "ppid=,rss=,args="], text=True)
    rows = (line.split(maxsplit=2) for line in listing.splitlines())
    (kib,) = (
        int(rss)
        for parent, rss, command in rows
        if int(parent) == os.getpid() and command.endswith("-m wetink")
    )
    return kib / 1024


async def measure(rig: Rig) -> list[Figure]:
    # The first start of a state folder also migrates it, which no later one does.
    async with rig.agent() as agent:
        await agent.call("wallet_status")
    async with rig.agent() as agent:
        await sign(agent, rig.chain, await agent.deposit())
        memory = resident_mib()
    one_tool = (sys.executable, "-c", ONE_TOOL)
    runs = [
        (
            *await time_start(
                rig.agent(), lambda it: it.call("wallet_status"), lambda it: simulated(it.deposit())
            ),
            *await time_start(stdio_agent({}, one_tool), lambda it: it.call("add", a=1, b=2)),
        )
        for _ in range(RUNS)
    ]
    listed, result, deposit, least_listed, least_result = map(median, zip(*runs, strict=True))
    return [
        ratio("`tools/list`", MOST_LIST_RATIO, listed, least_listed),
        ratio("the first result, of `wallet_status`", MOST_RESULT_RATIO, result, least_result),
        ratio("a simulated deposit after it", MOST_RESULT_RATIO, deposit, least_result),
        Figure(
            "Memory after a signed plan, with the default venues",
            f"at most {MOST_MIB} MiB",
            f"{memory:.0f} MiB",
            memory <= MOST_MIB,
        ),
    ]
