"""A warm prepare with its simulation, against one bare request to the same slow node."""

from collections.abc import Awaitable, Callable
from statistics import median

import httpx

from scripts.bench.rig import Figure, Rig, ms, round_trip, timed
from tests.planner.venues.autopools.envelopes import USDC, hold_shares
from tests.support.proxy import Proxy, round_trips

RUNS = 21


async def simulated(preparing: Awaitable[dict]) -> None:
    assert (await preparing)["simulation"]["status"] == "passed"


async def in_round_trips(
    name: str, most: float, prepare: Callable[[str], Awaitable[dict]], *nodes: Proxy
) -> Figure:
    """`prepare` takes an amount. Its first call warms the process, and is not counted."""
    runs = []
    async with httpx.AsyncClient() as http:
        for run in range(RUNS + 1):
            trip = await round_trip(http, nodes[0])
            for node in nodes:
                node.seen.clear()
            took = await timed(simulated(prepare(str(100 + run))))
            runs.append((trip, took, round_trips(it for node in nodes for it in node.seen)))
    trip, took, in_turn = map(median, zip(*runs[1:], strict=True))
    return Figure(
        f"{name}, in round trips",
        f"at most {most}",
        f"{took / trip:.2f} ({ms(took)} against {ms(trip)}; {in_turn} requests in turn)",
        took / trip <= most,
    )


async def measure(rig: Rig) -> list[Figure]:
    hold_shares(rig.chain, 1000 * USDC)
    with rig.slow_node() as node:
        async with rig.agent(WETINK_RPC_31337=node.url) as agent:
            return [
                await in_round_trips("Warm deposit", 2.4, agent.deposit, node),
                await in_round_trips(
                    "Warm withdrawal", 3.7, lambda amount: agent.withdraw(amount=amount), node
                ),
            ]
