"""From spawning the command to its list of tools, and its memory once a plan is signed."""

import os
import subprocess
import sys
import time
from contextlib import AbstractAsyncContextManager
from statistics import median

from scripts.bench.rig import Figure, Rig, ms
from tests.planner.venues.autopools.envelopes import sign
from tests.support.agent import Agent, stdio_agent

RUNS = 5
MOST_RATIO = 1.3
MOST_MIB = 150
ONE_TOOL = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("one")

@server.tool()
def add(a: int, b: int) -> int:
    return a + b

server.run()
"""


async def time_to_tools(spawning: AbstractAsyncContextManager[Agent]) -> float:
    began = time.perf_counter()
    async with spawning as agent:
        assert (await agent.client.list_tools()).tools
        return time.perf_counter() - began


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
    pairs = [
        (
            await time_to_tools(rig.agent()),
            await time_to_tools(stdio_agent({}, (sys.executable, "-c", ONE_TOOL))),
        )
        for _ in range(RUNS)
    ]
    ours, least = map(median, zip(*pairs, strict=True))
    return [
        Figure(
            "Spawn to `tools/list`, over a one-tool server's",
            f"at most {MOST_RATIO}",
            f"{ours / least:.2f} ({ms(ours)} against {ms(least)})",
            ours / least <= MOST_RATIO,
        ),
        Figure(
            "Memory after a signed plan",
            f"at most {MOST_MIB} MiB",
            f"{memory:.0f} MiB",
            memory <= MOST_MIB,
        ),
    ]
