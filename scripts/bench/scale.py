"""The same requests against a store of 1,000 plans and one of 100,000, taking turns."""

import sqlite3
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, closing
from pathlib import Path
from statistics import median

from planner.lifecycle.simulate_and_check import CALL_SECONDS
from scripts.bench.rig import Figure, Rig, timed
from tests.planner.config.editing import edited_config
from tests.planner.venues.autopools.envelopes import sign
from tests.support.agent import Agent, in_process_agent
from tests.support.history import copy_into_the_past
from tests.support.stories import pass_time

FEW, MANY = 1_000, 100_000
RUNS = 15
MOST_RATIO = 1.5
BUDGET = "[policy]\ndaily_budget_usd = 1000000"

Requests = dict[str, Callable[[], Awaitable[object]]]


async def first_plans(rig: Rig) -> list[str]:
    """One confirmed, one cancelled and three expired, for the rest to be copies of."""
    async with in_process_agent(rig.environment, {}) as agent:
        plans = [await agent.deposit(str(amount)) for amount in range(1, 6)]
        await sign(agent, rig.chain, plans[0])
        await agent.call("cancel_plan", plan_id=plans[1]["plan_id"])
        rig.finalize()
        pass_time(rig.chain, 2 * CALL_SECONDS)
        reports = [await agent.status(each) for each in plans]
        assert reports[0]["final"]
        agent.clock.ahead = 24 * 60 * 60
        assert len((await agent.call("list_plans", status="expired"))["plans"]) == 3
    return [each["plan_id"] for each in plans]


def fill(rig: Rig, ids: list[str], count: int) -> Path:
    folder = rig.folder / str(count)
    folder.mkdir()
    with (
        closing(sqlite3.connect(rig.folder / "state" / "wetink.db")) as first,
        closing(sqlite3.connect(folder / "wetink.db")) as store,
    ):
        first.backup(store)
        store.executescript("PRAGMA journal_mode=OFF; PRAGMA cache_size=-500000")
        copy_into_the_past(store, ids, count)
        # Or both processes would want the same port.
        store.execute("DELETE FROM memory WHERE name = 'port'")
        store.commit()
    return folder


async def requests_of(agent: Agent, confirmed: str) -> Requests:
    caller = await agent.caller(await agent.deposit("7"))

    async def console(section: str, **body: str) -> dict:
        url, headers = f"{caller.origin}/api/console/{section}", {"origin": caller.origin}
        return (await agent.http.post(url, json=body, headers=headers)).raise_for_status().json()

    key = (await console("enter", token=caller.token))["key"]

    async def whole_console() -> None:
        for section in ("waiting", "signed", "positions"):
            await console(section, key=key)

    async def budget_check() -> None:
        assert (await agent.call("policy_status"))["budget"]
        await agent.deposit("8")

    return {
        "`plan_status`": lambda: agent.call("plan_status", plan_id=confirmed),
        "`list_plans`": lambda: agent.call("list_plans"),
        "`list_plans` of one status": lambda: agent.call("list_plans", status="confirmed"),
        "The console": whole_console,
        "A budget check and a prepare": budget_check,
        "The signing page's rebuild": caller.view,
    }


async def measure(rig: Rig) -> list[Figure]:
    ids = await first_plans(rig)
    config = edited_config(rig.sandbox, rig.folder, append=BUDGET)
    async with AsyncExitStack() as stack:
        requests = {}
        for count in (FEW, MANY):
            starting = rig.agent(WETINK_STATE_DIR=str(fill(rig, ids, count)), WETINK_CONFIG=config)
            requests[count] = await requests_of(await stack.enter_async_context(starting), ids[0])
        times = defaultdict(list)
        for name in requests[FEW]:
            for count in (FEW, MANY) * RUNS:
                times[name, count].append(await timed(requests[count][name]()))
    return [
        compared(name, median(times[name, FEW]), median(times[name, MANY]))
        for name in requests[FEW]
    ]


def compared(name: str, few: float, many: float) -> Figure:
    return Figure(
        f"{name}: {MANY:,} plans over {FEW:,}",
        f"at most {MOST_RATIO}",
        f"{many / few:.2f} ({many * 1000:.1f} ms against {few * 1000:.1f} ms)",
        many / few <= MOST_RATIO,
    )
