"""Staked shares and rewards come out of a dropped pool, a replaced rewarder and past a lock."""

import pytest

from planner.venues.autopools import abi
from sandbox.chain import ETHER
from tests.planner.config.editing import edited_config, with_vault
from tests.planner.products.vaults.test_moves import move
from tests.planner.venues.autopools.envelopes import (
    USDC,
    assert_halted,
    changes,
    hold_shares,
    inner,
    levels,
    promised,
    sign,
)
from tests.support.accounts.safe import Safe
from tests.support.agent import in_process_agent
from tests.support.stories import APPROVE, pass_time, staked

POOL = {"chain": 31337, "vault": "sbUSD"}
DROPPED = {"vault_unlisted": "warn"}
LOCK = ("setTokeLockDuration(uint256)", 86_400)


def drop(chain):
    chain.send(chain.addresses.pool_registry, "removeVault(address)", chain.addresses.usd_pool)


def stake_by_hand(chain, rewarder, assets):
    owner, shares = chain.owner, hold_shares(chain, assets)
    chain.send(chain.addresses.usd_pool, APPROVE, rewarder, shares, sender=owner)
    chain.send(rewarder, "stake(address,uint256)", owner, shares, sender=owner)
    return shares


def item(checkup, code):
    (found,) = [each for each in checkup["items"] if each["code"] == code]
    return found


async def follow(agent, found):
    return await agent.call(found["next_action"]["tool"], **found["next_action"]["arguments"])


async def test_staked_shares_leave_a_dropped_pool(agent, chain):
    at = chain.addresses
    shares = stake_by_hand(chain, at.usd_rewarder, 1000 * USDC)
    drop(chain)
    plan = await agent.call("prepare_unstake", **POOL, shares="100")
    assert (levels(plan), [step["to"] for step in plan["steps"]]) == (DROPPED, [at.usd_rewarder])
    await sign(agent, chain, plan)
    assert staked(chain) == shares - 100 * ETHER

    moved = await changes(agent, chain, await agent.withdraw(amount="300"))
    assert moved[at.usdc] == 300 * USDC
    plan = await follow(agent, item(await agent.call("checkup"), "vault_unlisted"))
    assert levels(plan) == DROPPED
    assert (await changes(agent, chain, plan))[at.usdc] == pytest.approx(700 * USDC, abs=3)
    assert staked(chain) == chain.balance(at.usd_pool, chain.owner) == 0


async def test_an_exit_that_stops_after_unstaking_says_so_and_never_unstakes_twice(agent, chain):
    shares = stake_by_hand(chain, chain.addresses.usd_rewarder, 1000 * USDC)
    drop(chain)
    plan = await agent.withdraw(shares="100")
    caller = await agent.caller(plan)
    for _ in range(2):
        await caller.sign_next(chain)
    assert (await caller.view())["next_step"] == "withdraw"
    cancelled = await agent.call("cancel_plan", plan_id=plan["plan_id"])
    assert "has unstaked 100 sbUSD" in cancelled["warnings"][-1]["message"]
    await sign(agent, chain, await agent.withdraw(shares="100"))
    assert staked(chain) == shares - 100 * ETHER


async def test_a_move_leaves_a_dropped_pool(start_agent, world, chain, tmp_path):
    at = chain.addresses
    pool, rewarder = chain.add_pool(at.usdc, "two")
    agent = await start_agent(WETINK_CONFIG=edited_config(world, tmp_path, with_vault("two", pool)))
    stake_by_hand(chain, at.usd_rewarder, 1000 * USDC)
    drop(chain)
    await sign(agent, chain, await move(agent, target="two", amount="50%"))
    assert at.usdc not in await changes(agent, chain, await move(agent, amount="max"))
    assert staked(chain) == 0
    assert chain.balance(rewarder, chain.owner) == pytest.approx(
        chain.balance(at.vault, chain.owner) * 10 ** (18 - chain.call(at.vault, "decimals()"))
    )


async def test_a_cash_out_leaves_a_dropped_pool(agent, chain):
    at = chain.addresses
    stake_by_hand(chain, at.usd_rewarder, 1000 * USDC)
    drop(chain)
    before = chain.balance(at.usdc, chain.stranger)
    asked = {"chain": 31337, "to_chain": 31337, "from_vault": "sbUSD", "receiver": chain.stranger}
    plan = await agent.call("prepare_cash_out", **asked, amount="max")
    assert at.usdc not in await changes(agent, chain, plan)
    assert chain.balance(at.usdc, chain.stranger) - before == pytest.approx(1000 * USDC, abs=2)


async def test_a_safe_leaves_a_dropped_pool_in_one_batch(start_agent, chain):
    at, safe = chain.addresses, Safe(chain)
    agent = await start_agent(WETINK_OWNER=safe.address)
    cash = chain.balance(at.usdc, safe.address)

    async def execute(plan):
        safe.send((await (await agent.caller(plan)).open(form="batch"))["batch"]["calls"])
        return await agent.outcome(plan)

    await execute(await agent.deposit())
    drop(chain)
    outcome = await execute(await agent.withdraw(amount="max"))
    assert (outcome["status"], outcome["warnings"]) == ("confirmed", [])
    assert chain.balance(at.usdc, safe.address) == pytest.approx(cash, abs=2)


async def test_a_dropped_pool_is_left_without_routes_which_the_router_would_refuse(agent, chain):
    pool = chain.addresses.usd_pool
    hold_shares(chain, 9000 * USDC)
    chain.deploy_capital(pool, idle_bps=10, routed_cost_bps=10)
    chain.send(pool, "setExitCostBps(uint256)", 40)
    drop(chain)
    plan = await agent.withdraw(amount="max")
    assert levels(plan) == DROPPED
    assert await changes(agent, chain, plan) == promised(plan)


@pytest.fixture
async def owed_by_both(agent, chain):
    """Returns the token of the USD pool's extra reward."""
    extra = chain.add_extra_reward(chain.addresses.usd_rewarder)
    await sign(agent, chain, await agent.deposit())
    await sign(agent, chain, await agent.deposit("5", vault="sbETH", token="ETH"))
    pass_time(chain, 600)
    return extra


async def test_a_dropped_pool_does_not_block_a_claim_of_all(agent, chain, owner, owed_by_both):
    at = chain.addresses
    drop(chain)
    plan = await agent.call("prepare_claim", chain=31337)
    assert [step["to"] for step in plan["steps"]] == [at.router, at.usd_rewarder]
    assert plan["warnings"] == []
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    pass_time(chain, 60)
    view = await caller.view()
    assert (view["status"], view["drift"]["kind"]) == ("partial", "better")
    await caller.sign_next(chain)
    assert (await agent.outcome(plan))["status"] == "confirmed"
    for token in (at.reward_token, owed_by_both):
        assert chain.balance(token, owner) >= promised(plan)[token] > 0


async def test_a_lock_holds_back_toke_and_nothing_else(agent, chain, owner, owed_by_both):
    at = chain.addresses
    (extra_rewarder,) = chain.call(at.usd_rewarder, "extraRewards()", returns="address[]")
    for rewarder in (at.usd_rewarder, extra_rewarder):
        chain.send(rewarder, *LOCK)
    position = (await agent.call("get_positions"))["positions"][0]
    assert {each["symbol"]: each["locked"] for each in position["rewards"]} == {
        "sbRWD": True,
        "sbXTRA": False,
    }
    assert "sbXTRA" in item(await agent.call("checkup"), "rewards_unpriced")["message"]

    toke = chain.call(at.usd_rewarder, "earned(address)", owner)
    plan = await agent.call("prepare_claim", **POOL)
    assert levels(plan) == {"rewards_locked": "warn"}
    await sign(agent, chain, plan)
    assert chain.balance(owed_by_both, owner) >= promised(plan)[owed_by_both] > 0
    assert chain.call(at.usd_rewarder, "earned(address)", owner) >= toke > 0


async def test_a_main_reward_that_is_not_toke_is_paid_despite_a_lock(agent, chain, owner):
    at = chain.addresses
    chain.send(chain.set_rewarder(at.usd_pool, at.dai), *LOCK)
    await sign(agent, chain, await agent.deposit())
    pass_time(chain, 600)
    plan = await agent.call("prepare_claim", chain=31337)
    assert plan["warnings"] == []
    assert (await changes(agent, chain, plan))[at.dai] >= promised(plan)[at.dai] > 0


async def test_a_locked_extra_reward_is_left_where_it_is(agent, chain, owner):
    at = chain.addresses
    rewarder = chain.set_rewarder(at.usd_pool, at.dai)
    extra = chain.deploy("ExtraRewarder", rewarder, at.reward_token)
    chain.send(rewarder, "addExtraReward(address)", extra)
    chain.send(extra, *LOCK)
    await sign(agent, chain, await agent.deposit())
    pass_time(chain, 600)
    toke = chain.call(extra, "earned(address)", owner)
    plan = await agent.call("prepare_claim", chain=31337)
    assert (await changes(agent, chain, plan)).keys() == {at.dai}
    assert chain.call(extra, "earned(address)", owner) >= toke > 0


async def test_shares_in_a_replaced_rewarder_are_counted_and_come_out(environment, chain, owner):
    at = chain.addresses
    shares = stake_by_hand(chain, at.usd_rewarder, 1000 * USDC)
    async with in_process_agent(environment, {}) as agent:
        await agent.call("checkup")
    chain.set_rewarder(at.usd_pool)
    pass_time(chain, 600)

    async with in_process_agent(environment, {}) as agent:
        held = await agent.call("get_positions")
        assert (held["positions"][0]["staked_shares"]["raw"], held["gaps"]) == (str(shares), [])
        checkup = await agent.call("checkup")
        assert "position_changed" not in [each["code"] for each in checkup["items"]]
        await sign(agent, chain, await agent.call("prepare_claim", chain=31337))
        assert chain.balance(at.reward_token, owner) > 0

        await sign(agent, chain, await agent.deposit("50"))
        await sign(agent, chain, await follow(agent, item(checkup, "rewarder_replaced")))
        assert (staked(chain), chain.balance(at.usd_pool, owner)) == (0, shares)


@pytest.mark.parametrize("dropped", [False, True])
@pytest.mark.parametrize("tool", ["prepare_unstake", "prepare_withdraw"])
async def test_an_exit_draws_on_every_rewarder_that_the_pool_lists(agent, chain, tool, dropped):
    at, owner = chain.addresses, chain.owner
    chain.send(at.usd_pool, "setListsPastRewarders(bool)", True)
    shares = stake_by_hand(chain, at.usd_rewarder, 100 * USDC)
    # It is no rewarder at all.
    chain.send(at.usd_pool, "setRewarder(address)", at.lens)
    successor = chain.set_rewarder(at.usd_pool)
    shares += stake_by_hand(chain, successor, 700 * USDC)
    if dropped:
        drop(chain)
    await assert_halted(agent, await agent.call(tool, **POOL, shares="900"), "insufficient_balance")

    plan = await agent.call(tool, **POOL, shares="500")
    caller = await agent.caller(plan)
    while (view := await caller.view())["signable"]:
        assert view["drift"]["kind"] == "none"
        await caller.sign_next(chain)
        assert "not_needed" not in [step["state"] for step in (await agent.status(plan))["steps"]]
    assert view["status"] == "confirmed"
    assert (staked(chain), chain.balance(successor, owner)) == (0, shares - 500 * ETHER)
    assert chain.balance(at.usd_pool, owner) == (500 * ETHER if tool == "prepare_unstake" else 0)
    if not dropped:
        assert inner(plan["steps"][-1]["data"], abi.UNSTAKE)
