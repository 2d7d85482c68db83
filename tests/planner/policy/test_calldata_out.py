"""Calldata that has left Wetink, and a wrong clock, against the budget."""

import asyncio

from planner.lifecycle.simulate_and_check import CALL_SECONDS
from tests.planner.policy.conftest import DAY, set_clock
from tests.planner.policy.test_budget import budget
from tests.planner.venues.autopools.envelopes import levels, sign
from tests.support.caller import send_prepared
from tests.support.stories import approve_ahead, codes, wait
from tests.support.worlds import block_time

HOUR = 60 * 60


def has_calldata(plan):
    return plan["steps"][-1]["data"] is not None


async def test_no_more_calldata_is_out_than_the_budget_could_bear(under, chain):
    agent = await under("daily_budget_usd = 150")
    approve_ahead(chain)
    plans = await asyncio.gather(*(agent.deposit(f"100.0{n}") for n in range(5)))
    (out,) = filter(has_calldata, plans)
    assert [levels(each) for each in plans if each != out] == [{"calldata_withheld": "info"}] * 4
    assert await budget(agent) == ("0", "0", "150")
    assert has_calldata(await agent.deposit("40"))

    send_prepared(chain, out)
    await agent.status(out)
    assert float((await budget(agent))[0]) >= 100


async def test_a_withheld_plan_can_be_signed_and_lapsed_calldata_makes_room(under, chain):
    agent = await under("daily_budget_usd = 150")
    unsent, withheld = await agent.deposit("100"), await agent.deposit("60")
    await sign(agent, chain, withheld)
    assert not has_calldata(await agent.deposit("80"))
    wait(agent, chain, 1300)
    await agent.status(unsent)
    assert has_calldata(await agent.deposit("80"))


async def test_a_fast_clock_is_named_and_does_not_stretch_the_deadline(agent, chain):
    approve_ahead(chain)
    agent.clock.ahead = 8 * HOUR
    plan = await agent.deposit()
    assert levels(plan) == {"clock_wrong": "warn"}
    assert "about 8 hours ahead of Sandbox" in plan["warnings"][0]["message"]
    caller = await agent.caller(plan)
    await caller.open()
    (attempt,) = (await agent.tool_context.context.plans.get(plan["plan_id"])).attempts
    assert CALL_SECONDS <= attempt.lapses_at - block_time(chain) < CALL_SECONDS + 120
    assert (await caller.view())["quote_seconds"] is None
    assert codes(await agent.status(plan)) == ["clock_wrong"]

    agent.clock.ahead = -8 * HOUR
    assert "about 8 hours behind" in (await agent.deposit("5"))["warnings"][0]["message"]
    agent.clock.ahead = 0
    assert codes(await agent.deposit("6")) == []


async def test_a_charge_under_a_fast_clock_counts_on_its_true_day(start_agent, policy_file, chain):
    agent = await start_agent(WETINK_CONFIG=policy_file("daily_budget_usd = 150"))
    agent.clock.ahead = 30 * DAY
    await sign(agent, chain, await agent.deposit("100"))
    assert (await budget(agent))[0] == "100"
    agent.clock.ahead = 0
    set_clock(agent, 12)
    assert (await budget(agent))[0] == "0"
    await agent.deposit("1")
    agent.clock.ahead = 30 * DAY
    assert (await budget(agent))[0] == "0"
