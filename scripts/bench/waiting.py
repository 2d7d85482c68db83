"""How soon `await_signature` returns after a receipt, and what waiting asks of the node."""

import asyncio
import time

from planner.lifecycle.follow import POLL_SECONDS, SEARCH_SECONDS
from planner.lifecycle.simulate_and_check import CALL_SECONDS
from scripts.bench.rig import Figure, Rig, ms
from tests.support.agent import Agent
from tests.support.caller import send
from tests.support.proxy import Proxy
from tests.support.stories import asked_deposit, pass_time

RUNS = 3
# A wait begins with full searches, and has settled into its rhythm by then.
SETTLE_SECONDS = 2.0
IDLE_SECONDS = 6
WATCHING_SECONDS = 60
MOST_WATCHING = 60
MOST_SECONDS = 1
MOST_PER_SECOND = 2


async def requests_in(node: Proxy, seconds: float) -> int:
    before = len(node.seen)
    await asyncio.sleep(seconds)
    return len(node.seen) - before


async def one_wait(
    rig: Rig, agent: Agent, node: Proxy, amount: int, seconds: float, *, told: bool
) -> tuple[float, float]:
    """The delay after the receipt, and the requests a second in the `seconds` before it."""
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
    await asyncio.to_thread(rig.chain.rpc, "evm_mine")
    mined = time.perf_counter()
    assert (await waiting)["status"] == "confirmed"
    delay = time.perf_counter() - mined
    rig.chain.rpc("evm_setAutomine", True)
    rig.finalize()
    assert (await agent.status(plan))["final"]
    return delay, rate


async def measure(rig: Rig) -> list[Figure]:
    with rig.slow_node() as node:
        async with rig.agent(WETINK_RPC_31337=node.url) as agent:
            delays = {True: [], False: []}
            delay, rate = await one_wait(rig, agent, node, 99, SEARCH_SECONDS, told=True)
            delays[True].append(delay)
            for run in range(RUNS):
                told = run % 2 == 1
                delay, _ = await one_wait(rig, agent, node, 100 + run, POLL_SECONDS, told=told)
                delays[told].append(delay)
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
        *(
            Figure(
                f"Receipt to `await_signature` returning, {how}",
                f"under {MOST_SECONDS} s",
                f"{ms(max(delays[told]))} at worst",
                max(delays[told]) < MOST_SECONDS,
            )
            for told, how in ((True, "hash reported"), (False, "wallet silent"))
        ),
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
