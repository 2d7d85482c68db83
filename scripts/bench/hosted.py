"""Hosted nodes on PostgreSQL: many callers wait, others prepare, then every wait is ended."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager
from statistics import quantiles
from typing import TypeVar

from eth_utils import to_checksum_address

from scripts.bench.rig import Figure, Rig, ms, timed
from tests.planner.venues.autopools.envelopes import USDC
from tests.support.agent import Agent
from tests.support.hosting import API_KEY, SECRET_KEY, hosted_node, remote_agent
from tests.support.postgres import running_postgres

T = TypeVar("T")

RUNS, NODES = 5, 2
WAITERS, PREPARERS, PREPARES_EACH = 500, 50, 4
CLIENTS_PER_NODE = 10
CANCELLING_AT_ONCE = 4
# A wait that is not woken reads the store every 5 s, so most lost wake-ups would be this far
# behind a new call, which a busy node slows just as much.
LATE_SECONDS = 1
PATIENCE_SECONDS = 300
OWNERS = [to_checksum_address(f"0x{0xABC000 + n:040x}") for n in range(PREPARERS)]


class Crowd:
    """Neighbours in `agents` are on different nodes."""

    def __init__(self, agents: list[Agent], errors: list[object]) -> None:
        self._agents, self.errors = agents, errors

    async def call(self, caller: int, tool: str, **arguments: object) -> dict:
        client = self._agents[caller % len(self._agents)].client
        result = await client.call_tool(tool, arguments)
        if result.is_error:
            self.errors.append(result.structured_content)
        return result.structured_content

    async def prepare(self, number: int) -> dict:
        deposit = {"chain": 31337, "vault": "sbUSD", "amount": str(number + 1)}
        owner = OWNERS[number % len(OWNERS)]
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


@asynccontextmanager
async def new_nodes(variables: dict[str, str], errors: list[object]) -> AsyncIterator[Crowd]:
    """`errors` gets those of the callers, and those in the nodes' logs."""
    async with AsyncExitStack() as stack:
        nodes = [await stack.enter_async_context(hosted_node(variables)) for _ in range(NODES)]
        agents = [
            await stack.enter_async_context(remote_agent(node.origin, API_KEY))
            for node in nodes * CLIENTS_PER_NODE
        ]
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield Crowd(agents, errors)
        errors += [line for node in nodes for line in node.log if '"level": "error"' in line]


@asynccontextmanager
async def waiting(crowd: Crowd, ids: list[str]) -> AsyncIterator[list[asyncio.Task[float]]]:
    async with asyncio.TaskGroup() as tasks:
        waits = [tasks.create_task(crowd.wait(*each)) for each in enumerate(ids)]
        # These queue behind the waits' first searches, so every wait has begun when they are done.
        last = list(enumerate(ids))[-PREPARERS:]
        await asyncio.gather(*(crowd.call(n, "plan_status", plan_id=i) for n, i in last))
        yield waits
        for each in waits:
            each.cancel()


async def end_waits(crowd: Crowd, ids: list[str], waits: list[asyncio.Task[float]]) -> Figure:
    ended = await in_turns(CANCELLING_AT_ONCE, [crowd.cancel(*each) for each in enumerate(ids)])
    woken = list(zip(await asyncio.gather(*waits), ended, strict=True))
    delays = [max(0, heard - cancelled) for heard, (cancelled, _) in woken]
    lost = sum(heard - known > LATE_SECONDS for heard, (_, known) in woken)
    return Figure(
        f"{NODES} hosted nodes: {WAITERS} waits ended by another caller",
        "no lost wake-up",
        f"{lost} lost; p95 {p95(delays)}",
        lost == 0,
    )


async def load(variables: dict[str, str]) -> list[Figure]:
    errors: list[list[object]] = [[] for _ in range(RUNS)]
    ids, prepares, seconds, each_run = [], [], 0.0, PREPARERS * PREPARES_EACH
    for run, found in enumerate(errors):
        async with new_nodes(variables, found) as crowd:
            if not ids:
                plans = await in_turns(PREPARERS, [crowd.prepare(n) for n in range(WAITERS)])
                assert not found, found[0]
                ids = [plan["plan_id"] for plan in plans]
            async with waiting(crowd, ids) as waits:
                began, first = time.perf_counter(), WAITERS + run * each_run
                numbers = range(first, first + each_run)
                prepares += await in_turns(PREPARERS, [timed(crowd.prepare(n)) for n in numbers])
                seconds += time.perf_counter() - began
                if run == RUNS - 1:
                    woken = await end_waits(crowd, ids, waits)
        for error in found:
            print(error, file=sys.stderr)
    return [
        Figure(
            f"{NODES} hosted nodes: {PREPARERS} prepare while {WAITERS} wait",
            f"no error in {RUNS} runs",
            f"{', '.join(str(len(each)) for each in errors)} errors; "
            f"{len(prepares) / seconds:.1f} prepares a second, p95 {p95(prepares)}",
            not any(errors),
        ),
        woken,
    ]


async def measure(rig: Rig) -> list[Figure]:
    chain = rig.chain
    for owner in OWNERS:
        chain.rpc("anvil_setBalance", owner, hex(10**18))
        chain.send(chain.addresses.usdc, "mint(address,uint256)", owner, 10_000 * USDC)
    with running_postgres() as postgres:
        hosted = {
            "WETINK_DATABASE_URL": postgres.new_database(),
            "WETINK_PUBLIC_URL": "http://127.0.0.1",
            "WETINK_API_KEY": API_KEY,
            "WETINK_SECRET_KEY": SECRET_KEY,
        }
        return await load(rig.environment | hosted)
