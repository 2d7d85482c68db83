"""prepare_move's comparison: the cost, the gas and the days to earn them back."""

import math
from decimal import Decimal

from planner.products.vaults.move_payback import payback_days
from sandbox.chain import ETH_USD
from tests.planner.products.vaults.reads.stories import USDC, grow_over_a_week, hold_staked
from tests.planner.venues.autopools.envelopes import hold_shares, levels, sign


async def move(agent, source, target, **arguments):
    vaults = {"from_vault": source, "to_vault": target}
    return await agent.call("prepare_move", chain=31337, shares="max", **vaults, **arguments)


async def value(agent):
    positions = (await agent.call("get_positions"))["positions"]
    return sum(int(each["value"]["raw"]) for each in positions)


async def test_the_exit_cost_is_what_the_move_really_loses(agent, chain):
    grow_over_a_week(chain, 20)
    hold_staked(chain, 1000 * USDC)
    chain.send(chain.addresses.usd_pool, "setExitCostBps(uint256)", 30)
    before = await value(agent)
    plan = await move(agent, "sbUSD", "sbVault")
    compared = plan["comparison"]
    cost, gas = int(compared["exit_cost"]["raw"]), int(compared["gas"]["raw"])
    assert abs(cost - 3 * USDC) <= 5
    assert gas == int(plan["network_fee"]["raw"]) * ETH_USD // 10**12
    assert compared["from_apy"] == "7.3"
    yearly = ((before - cost) * float(compared["to_apy"]) - before * 7.3) / 100
    assert abs(compared["payback_days"] - math.ceil((cost + gas) * 365 / yearly)) <= 1

    stored = (await agent.tool_context.context.plans.get(plan["plan_id"])).baseline.warnings[-1]
    assert (stored.message, levels(plan)["move_payback"]) == (compared["summary"], "info")
    await sign(agent, chain, plan)
    assert abs(before - await value(agent) - cost) <= 3


async def test_no_payback_is_null_with_a_reason(agent, chain):
    hold_shares(chain, 1000 * USDC)
    worse = (await move(agent, "sbUSD", "sbETH", stake=False))["comparison"]
    assert (worse["from_apy"], worse["to_apy"], worse["payback_days"]) == ("6.1", "3.4", None)
    assert "never pays" in worse["summary"]
    assert 0 <= int(worse["exit_cost"]["raw"]) < 10 * USDC

    chain.services.down.add("apr")
    plan = await move(agent, "sbUSD", "sbVault")
    assert (plan["status"], plan["comparison"]["payback_days"]) == ("prepared", None)
    assert plan["comparison"]["reason"] == "the APY of sbUSD is not known"


def test_payback_days():
    five, ten = Decimal(5), Decimal(10)
    assert payback_days(36_500, 36_500, 50, five, ten) == 10
    assert payback_days(36_500, 36_500, 51, five, ten) == 11
    assert payback_days(1_000, 1_010, 1, five, ten) == 0
    assert payback_days(1_000, 400, 0, five, ten) is None
