"""Hosted nodes on PostgreSQL: many callers wait, others prepare, then every wait is ended."""

import asyncio
import sys
import time
from collections.abc import Awaitable
from contextlib import AsyncExitStack
from statistics import quantiles
from typing import TypeVar

from eth_utils import to_checksum_address

from scripts.bench.rig import Figure, Rig, ms, timed
from tests.planner.venues.autopools.envelopes import USDC
from tests.support.agent import Agent
from tests.support.hosting import API_KEY, SECRET_KEY, hosted_node, remote_agent
from tests.support.postgres import running_postgres

T = TypeVar("T")

# For each node.
WAITERS, PREPARERS, PREPARES_EACH = 250, 25, 4
CLIENTS_PER_NODE = 10
CANCELLING_AT_ONCE = 4
# A wait that is not woken reads the store every 5 s, so most lost wake-ups would be this far
# behind a new call, which a busy node slows just as much.
LATE_SECONDS = 1
PATIENCE_SECONDS = 300


class Crowd:
    """Neighbours in `agents` are on different nodes."""

    def __init__(self, agents: list[Agent], owners: list[str]) -> None:
        self._agents, self._owners = agents, owners
        self.errors: list[object] = []

    async def call(self, caller: int, tool: str, **arguments: object) -> dict:
        client = self._agents[caller % len(self._agents)].client
        result = await client.call_tool(tool, arguments)
        if result.is_error:
            self.errors.append(result.structured_content)
        return result.structured_content

    async def prepare(self, number: int) -> dict:
        deposit = {"chain": 31337, "vault": "sbUSD", "amount": str(number + 1)}
        owner = self._owners[number % len(self._owners)]
        plan = await self.call(number, "prepare_deposit", owner=owner, **deposit)
        if "plan_id" in plan and plan["simulation"]["status"] != "passed":
            self.errors.append(plan["simulation"])
        return plan

    async def wait(self, number: int, plan_id: str) -> float:
        """When it heard of the end. It asks again after each time-out, as an agent does."""
        while True:
            answer = await self.call(number, "await_signature", plan_id=plan_id, wait_seconds=40)
            if answer.get("outcome") == "cancelled":
                return time.perf_counter()

    async def cancel(self, number: int, plan_id: str) -> tuple[float, float]:
        """When the other node had cancelled it, and when a new call to the waiting one knew."""
        await self.call(number + 1, "cancel_plan", plan_id=plan_id)
        return time.perf_counter(), await self.wait(number, plan_id)


async def in_turns(at_once: int, work: list[Awaitable[T]]) -> list[T]:
    turns = asyncio.Semaphore(at_once)

    async def run(each: Awaitable[T]) -> T:
        async with turns:
            return await each

    return await asyncio.gather(*map(run, work))


def p95(seconds: list[float]) -> str:
    return ms(quantiles(seconds, n=20)[-1])


async def load(crowd: Crowd, nodes: int) -> list[Figure]:
    waiters, preparers = WAITERS * nodes, PREPARERS * nodes
    place = "One hosted node" if nodes == 1 else f"{nodes} hosted nodes"
    plans = await in_turns(preparers, [crowd.prepare(number) for number in range(waiters)])
    assert not crowd.errors, crowd.errors[0]
    ids = list(enumerate(plan["plan_id"] for plan in plans))
    waits = [asyncio.create_task(crowd.wait(*each)) for each in ids]
    # These queue behind the waits' first searches, so every wait has begun when they are done.
    await in_turns(
        preparers, [crowd.call(n, "plan_status", plan_id=i) for n, i in ids[-preparers:]]
    )

    began, numbers = time.perf_counter(), range(waiters, waiters + preparers * PREPARES_EACH)
    prepares = await in_turns(preparers, [timed(crowd.prepare(number)) for number in numbers])
    rate = len(prepares) / (time.perf_counter() - began)

    ended = await in_turns(CANCELLING_AT_ONCE, [crowd.cancel(*each) for each in ids])
    woken = list(zip(await asyncio.gather(*waits), ended, strict=True))
    delays = [max(0, heard - cancelled) for heard, (cancelled, _) in woken]
    for error in crowd.errors:
        print(error, file=sys.stderr)
    lost = sum(heard - known > LATE_SECONDS for heard, (_, known) in woken)
    return [
        Figure(
            f"{place}: {preparers} prepare while {waiters} wait",
            "no error",
            f"{len(crowd.errors)} errors; {rate:.1f} prepares a second, p95 {p95(prepares)}",
            not crowd.errors,
        ),
        Figure(
            f"{place}: {waiters} waits ended by another caller",
            "no lost wake-up",
            f"{lost} lost; p95 {p95(delays)}",
            lost == 0,
        ),
    ]


async def measure(rig: Rig) -> list[Figure]:
    return [*await measure_on(rig, 1), *await measure_on(rig, 2)]


async def measure_on(rig: Rig, count: int) -> list[Figure]:
    chain = rig.chain
    owners = [to_checksum_address(f"0x{0xABC000 + n:040x}") for n in range(PREPARERS * count)]
    for owner in owners:
        chain.rpc("anvil_setBalance", owner, hex(10**18))
        chain.send(chain.addresses.usdc, "mint(address,uint256)", owner, 10_000 * USDC)
    async with AsyncExitStack() as stack:
        variables = rig.environment | {
            "WETINK_DATABASE_URL": stack.enter_context(running_postgres()).new_database(),
            "WETINK_PUBLIC_URL": "http://127.0.0.1",
            "WETINK_API_KEY": API_KEY,
            "WETINK_SECRET_KEY": SECRET_KEY,
        }
        nodes = [await stack.enter_async_context(hosted_node(variables)) for _ in range(count)]
        agents = [
            await stack.enter_async_context(remote_agent(node.origin, API_KEY))
            for node in nodes * CLIENTS_PER_NODE
        ]
        crowd = Crowd(agents, owners)
        async with asyncio.timeout(PATIENCE_SECONDS):
            figures = await load(crowd, count)
    logged = [line for node in nodes for line in node.log if '"level": "error"' in line]
    name = f"Errors in the logs of {count}"
    return [*figures, Figure(name, "none", str(len(logged)), not logged)]
