"""The CPU of one request, beside 10 plans of the last two hours and beside 1,000."""

import time
from statistics import median

from scripts.bench.rig import Figure, Rig
from tests.support.agent import Agent, in_process_agent
from tests.support.caller import send
from tests.support.stories import approve_ahead

FEW, MANY = 10, 1_000
RUNS = 15
MOST_RATIO = 2
# Of every so many plans, one is signed and one has a prompt left open.
EVERY = 10


async def fill(rig: Rig, agent: Agent, numbers: range) -> None:
    for number in numbers:
        plan = await agent.deposit(f"1.{number:04}")
        if number % EVERY < 2:
            caller = await agent.caller(plan)
            opened = await caller.open()
            if number % EVERY:
                await caller.answer(opened, hash=send(rig.chain, opened["transaction"]))
                await agent.status(plan)


async def cpu_times(rig: Rig, agent: Agent, amount: str) -> dict[str, float]:
    times: dict[str, list[float]] = {}

    async def note(name: str, work: object) -> None:
        began = time.process_time()
        await work
        times.setdefault(name, []).append(time.process_time() - began)

    for run in range(RUNS):
        plan = await agent.deposit(f"{amount}.{run:02}")
        caller = await agent.caller(plan)
        await note("The page's view", caller.view())
        opened = await caller.open()
        await caller.answer(opened, hash=send(rig.chain, opened["transaction"]))
        await note("`plan_status` that finds a transaction", agent.status(plan))
        await note("`plan_status` after that", agent.status(plan))
    return {name: median(each) for name, each in times.items()}


async def measure(rig: Rig) -> list[Figure]:
    approve_ahead(rig.chain)
    found = {}
    for count in (FEW, MANY):
        variables = rig.environment | {"WETINK_STATE_DIR": str(rig.folder / str(count))}
        async with in_process_agent(variables, {}) as agent:
            # The background shares the process, and its CPU is not the request's.
            agent.tool_context.follower.follow_due = _rest
            await fill(rig, agent, range(count))
            found[count] = await cpu_times(rig, agent, "2")
    return [
        Figure(
            f"{name}: CPU with {MANY:,} recent plans over {FEW}",
            f"at most {MOST_RATIO}",
            f"{many / few:.2f} ({many * 1000:.1f} ms against {few * 1000:.1f} ms)",
            many / few <= MOST_RATIO,
        )
        for (name, few), many in zip(found[FEW].items(), found[MANY].values(), strict=True)
    ]


async def _rest() -> bool:
    return False
