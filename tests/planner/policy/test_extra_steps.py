"""A wrap, or an unstake ahead of an exit, changes nothing about what a plan counts for."""

from tests.planner.policy.test_budget import budget
from tests.planner.products.vaults.test_moves import move
from tests.planner.venues.autopools.envelopes import USDC, assert_halted, hold_shares, sign
from tests.planner.venues.autopools.test_rewarders import drop, stake_by_hand
from tests.planner.venues.autopools.test_wrapping import wrapped


async def test_wrapped_eth_counts_once_and_is_priced_for_the_deposit(under, chain):
    agent = await under("daily_budget_usd = 1600\nvault_exposure_usd = 1600")
    plan, caller = await wrapped(agent, chain)
    assert (await agent.status(plan))["status"] == "partial"
    assert await budget(agent) == ("0", "0", "1600")
    await caller.sign_next(chain)
    opened = await caller.open()
    assert await budget(agent) == ("0", "1500", "100")
    await caller.answer(opened, state="rejected")
    await sign(agent, chain, plan)
    assert await budget(agent) == ("1500", "0", "100")


async def test_a_move_out_of_a_dropped_pool_counts_whole_and_once(under, chain):
    stake_by_hand(chain, chain.addresses.usd_rewarder, 100 * USDC)
    hold_shares(chain, 900 * USDC)
    drop(chain)
    agent = await under("daily_budget_usd = 950")
    await assert_halted(agent, await move(agent, amount="max"), "policy_daily_budget")
    await sign(agent, chain, await move(agent, amount="940"))
    assert round(float((await budget(agent))[0])) == 940
