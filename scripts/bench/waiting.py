"""How soon `await_signature` returns after a receipt, and what waiting asks of the node."""

import asyncio
import time
from statistics import median

import httpx

from planner.lifecycle.follow import POLL_SECONDS, SEARCH_SECONDS
from planner.lifecycle.simulate_and_check import CALL_SECONDS
from scripts.bench.rig import Figure, Rig, ms, round_trip
from tests.support.agent import Agent
from tests.support.caller import send
from tests.support.proxy import Proxy, round_trips
from tests.support.stories import asked_deposit, pass_time

RUNS = 3
BARE_REQUESTS = 11
# A wait begins with full searches, and has settled into its rhythm by then.
SETTLE_SECONDS = 2.0
IDLE_SECONDS = 6
WATCHING_SECONDS = 60
MOST_WATCHING = 60
MOST_TRIPS = 3
MOST_PER_SECOND = 2


async def requests_in(node: Proxy, seconds: float) -> int:
    before = len(node.seen)
    await asyncio.sleep(seconds)
    return len(node.seen) - before


async def one_wait(
    rig: Rig, agent: Agent, node: Proxy, amount: int, seconds: float, *, told: bool
) -> tuple[float, int, float]:
    """The delay after the receipt, the requests in turn after the poll that saw it, and the
    requests a second in the `seconds` before it."""
    plan, caller, opened = await asked_deposit(agent, rig.chain, str(amount))
    rig.chain.rpc("evm_setAutomine", False)
    tx_hash = send(rig.chain, opened["transaction"])
    if told:
        await caller.answer(opened, hash=tx_hash)
    waiting = asyncio.create_task(agent.outcome(plan, 40))
    await asyncio.sleep(SETTLE_SECONDS)
    rate = await requests_in(node, seconds) / seconds
    # Mined just after the node has answered a poll, which is the worst moment.
    asked = len(node.seen)
    while len(node.seen) == asked or node.seen[-1].ended > time.monotonic():  # noqa: ASYNC110
        await asyncio.sleep(0.002)
    asked = len(node.seen)
    await asyncio.to_thread(rig.chain.rpc, "evm_mine")
    mined = time.perf_counter()
    assert (await waiting)["status"] == "confirmed"
    delay = time.perf_counter() - mined
    in_turn = round_trips(node.seen[asked:]) - 1
    rig.chain.rpc("evm_setAutomine", True)
    rig.finalize()
    assert (await agent.status(plan))["final"]
    return delay, in_turn, rate


def after_receipt(how: str, waits: list[tuple[float, int, float]], trip: float) -> Figure:
    delay, in_turn = max(each[0] for each in waits), max(each[1] for each in waits)
    trips = (delay - POLL_SECONDS) / trip
    return Figure(
        f"Receipt to `await_signature` returning, {how}",
        f"at most one poll and {MOST_TRIPS} round trips",
        f"one poll and {trips:.2f} ({ms(delay)} at worst, against {ms(trip)}; "
        f"{in_turn} requests in turn)",
        trips <= MOST_TRIPS,
    )


async def measure(rig: Rig) -> list[Figure]:
    with rig.slow_node() as node:
        async with rig.agent(WETINK_RPC_31337=node.url) as agent, httpx.AsyncClient() as http:
            trip = median([await round_trip(http, node) for _ in range(BARE_REQUESTS)])
            first = await one_wait(rig, agent, node, 99, SEARCH_SECONDS, told=True)
            waits, rate = {True: [first], False: []}, first[2]
            for run in range(RUNS):
                told = run % 2 == 1
                waits[told].append(
                    await one_wait(rig, agent, node, 100 + run, POLL_SECONDS, told=told)
                )
            unsigned = await agent.deposit()
            await agent.link(unsigned)
            # Until its calldata has lapsed, an unsigned plan is looked for too.
            await asyncio.sleep(SETTLE_SECONDS)
            watching = await requests_in(node, WATCHING_SECONDS)
            pass_time(rig.chain, 2 * CALL_SECONDS)
            for each in (await agent.call("list_plans"))["plans"]:
                await agent.status(each)
            idle = await requests_in(node, IDLE_SECONDS)
    return [
        after_receipt("hash reported", waits[True], trip),
        after_receipt("wallet silent", waits[False], trip),
        Figure(
            "RPC requests a second while waiting",
            f"at most {MOST_PER_SECOND}",
            f"{rate:.2f}",
            rate <= MOST_PER_SECOND,
        ),
        Figure(
            f"RPC requests in a minute for {RUNS + 2} plans whose calls have not lapsed",
            f"at most {MOST_WATCHING}",
            str(watching),
            watching <= MOST_WATCHING,
        ),
        Figure("RPC requests when idle", "none", f"{idle} in {IDLE_SECONDS} s", idle == 0),
    ]
