"""A warm prepare with its simulation, against one bare request to the same slow node."""

from collections.abc import Awaitable
from statistics import median

import httpx

from scripts.bench.rig import Figure, Rig, ms, timed
from tests.planner.venues.autopools.envelopes import USDC, hold_shares

RUNS = 21
MOST_TRIPS = {"deposit": 2.7, "withdrawal": 3.7}
BARE = {"jsonrpc": "2.0", "id": 1, "method": "eth_chainId", "params": []}


async def simulated(preparing: Awaitable[dict]) -> None:
    assert (await preparing)["simulation"]["status"] == "passed"


async def measure(rig: Rig) -> list[Figure]:
    hold_shares(rig.chain, 1000 * USDC)
    with rig.slow_node() as node:
        async with rig.agent(WETINK_RPC_31337=node.url) as agent, httpx.AsyncClient() as http:
            calls = {
                "trip": lambda amount: http.post(node.url, json=BARE),
                "deposit": lambda amount: simulated(agent.deposit(amount)),
                "withdrawal": lambda amount: simulated(agent.withdraw(amount=amount)),
            }
            times = {name: [] for name in calls}
            for run in range(RUNS + 1):
                for name, call in calls.items():
                    times[name].append(await timed(call(str(100 + run))))
    warm = {name: median(each[1:]) for name, each in times.items()}
    trip = warm["trip"]
    return [
        Figure(
            f"Warm {name}, in round trips",
            f"at most {most}",
            f"{warm[name] / trip:.2f} ({ms(warm[name])} against {ms(trip)})",
            warm[name] / trip <= most,
        )
        for name, most in MOST_TRIPS.items()
    ]
