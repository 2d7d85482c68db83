"""ETH and other tokens in and out of Autopools, with a swap service that cannot be trusted."""

import time

import pytest

from planner.values import ZERO_ADDRESS
from planner.venues.autopools import abi
from sandbox.chain import ETHER, PLAY_ETH
from tests.planner.venues.autopools.envelopes import (
    USDC,
    assert_as_promised,
    assert_halted,
    balances,
    changes,
    hold_shares,
    inner,
    levels,
    promised,
)
from tests.support.caller import send
from tests.support.fixtures import block_time
from tests.support.stories import pass_time

ZAP = {"chain": 31337, "vault": "sbUSD", "amount": "100", "token": "DAI"}


def least(plan):
    """Of the last receipt that has a minimum: a wrap comes before it, and change after."""
    minimums = [int(e["at_least"]["raw"]) for e in plan["effects"] if e["kind"] == "receive"]
    return [each for each in minimums if each][-1]


async def test_eth_in_and_out_needs_no_swap_and_max_keeps_gas(agent, chain):
    plan = await agent.deposit("max", vault="sbETH", token="eth")
    assert len(plan["steps"]) == 1
    assert PLAY_ETH * 0.999 < -promised(plan)[ZERO_ADDRESS] < PLAY_ETH
    await assert_as_promised(agent, chain, plan)
    for size in ({"amount": "1 ETH"}, {"shares": "2"}, {"amount": "max"}):
        plan = await agent.withdraw(vault="sbETH", token="ETH", **size)
        await assert_as_promised(agent, chain, plan)
    assert balances(chain, chain.owner)[chain.addresses.eth_pool] == 0
    assert chain.services.requests == []
    plan = await agent.deposit("101", vault="sbETH", token="ETH")
    await assert_halted(agent, plan, "insufficient_balance")


@pytest.mark.parametrize(("token", "amount"), [("DAI", "max"), ("ETH", "0.5")])
async def test_zaps_in_and_out_pay_what_they_say(agent, chain, token, amount):
    plan = await agent.deposit(amount, token=token)
    assert least(plan) == promised(plan)[chain.addresses.usd_pool] * 9950 // 10_000
    await assert_as_promised(agent, chain, plan)
    for size in ({"amount": "100"}, {"shares": "100"}, {"amount": "max"}):
        await assert_as_promised(agent, chain, await agent.withdraw(token=token, **size))
    assert balances(chain, chain.owner)[chain.addresses.usd_pool] == 0


async def test_a_zap_out_pays_another_receiver_and_the_change_to_the_owner(agent, chain):
    hold_shares(chain, 1000 * USDC)
    before = balances(chain, chain.stranger)
    plan = await agent.withdraw(shares="300", token="ETH", receiver=chain.stranger)
    await assert_as_promised(agent, chain, plan, {"receiver_not_owner": "review"})
    (paid,) = [each["expected"] for each in plan["effects"] if each["party"] == chain.stranger]
    assert balances(chain, chain.stranger) - before == {ZERO_ADDRESS: int(paid["raw"])}


@pytest.mark.parametrize(("bps", "wei"), [(100, 0), (0, -1)])
async def test_a_redemption_off_its_preview_strands_nothing(agent, chain, bps, wei):
    at = chain.addresses
    hold_shares(chain, 1000 * USDC)
    preview = chain.call(at.usd_pool, "previewRedeem(uint256)", 500 * ETHER)
    plan = await agent.withdraw(shares="500", token="DAI")
    chain.skew_redemption(at.usd_pool, bps=bps, wei=wei)
    expected = promised(plan)
    expected[at.usdc] += preview * bps // 10_000 + wei
    assert await changes(agent, chain, plan) == expected


async def test_drift_keeps_the_agreed_minimum_and_the_call_outlasts_its_quote(agent, chain):
    plan = await agent.deposit("1000", token="DAI")
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    chain.move_price(chain.addresses.usd_pool, 20)

    consent = await caller.consent()
    chain.services.quote_seconds = 5
    assert "quote_expired" in (await caller.post("open", **consent)).text
    assert (await agent.refused("prepare_deposit", **ZAP))["code"] == "quote_expired"

    chain.services.quote_seconds = 60
    earliest = block_time(chain) + 300
    opened = await caller.ok("open", **consent)
    data = opened["transaction"]["data"]
    assert inner(data, abi.DEPOSIT_BALANCE)[0][2] == least(plan)
    assert earliest - 2 <= inner(data, abi.EXPIRATION)[0][0] <= chain.now() + 300
    # A hardware wallet takes its time.
    pass_time(chain, 200)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    assert (await agent.outcome(plan))["status"] == "confirmed"


@pytest.mark.parametrize(("bps", "status"), [(30, "confirmed"), (60, "failed")])
async def test_a_swap_mined_after_its_quote_is_held_to_our_minimum(agent, chain, bps, status):
    plan = await agent.deposit("1000", token="DAI")
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    opened = await caller.open()
    pass_time(chain, 120)
    chain.send(chain.addresses.aggregator, "setSlippageBps(uint256)", bps)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    outcome = await agent.outcome(plan)
    assert outcome["status"] == status
    shares = balances(chain, chain.owner)[chain.addresses.usd_pool]
    if status == "failed":
        assert (shares, "would pay less than agreed" in outcome["message"]) == (0, True)
    else:
        assert least(plan) <= shares < promised(plan)[chain.addresses.usd_pool]


async def test_a_pool_with_three_valuations_pays_what_it_says(agent, chain):
    pool = chain.addresses.usd_pool
    chain.deploy_capital(pool, idle_bps=1000, routed_cost_bps=0)
    chain.send(pool, "setSpreadBps(uint256)", 30)
    await assert_as_promised(agent, chain, await agent.deposit("1000", token="DAI"))
    for size in ({"amount": "100"}, {"shares": "100", "token": "ETH"}):
        await assert_as_promised(agent, chain, await agent.withdraw(**size))
    chain.send(pool, "setSpreadBps(uint256)", 100)
    await assert_as_promised(
        agent, chain, await agent.withdraw(amount="max"), {"price_impact": "warn"}
    )


async def test_a_service_that_lies_or_fails_gets_nothing_signed(agent, chain):
    hold_shares(chain, 1000 * USDC)
    services = chain.services
    for services.lie, code in [
        ("recipient", "simulation_reverted"),
        ("price", "swap_price_poor"),
        ("swapper", "swapper_unregistered"),
    ]:
        await assert_halted(agent, await agent.deposit(token="DAI"), code)
        await assert_halted(agent, await agent.withdraw(shares="100", token="ETH"), code)
    for fault in ("down", "rubbish"):
        services.reset()
        getattr(services, fault).add("swap_quote")
        assert (await agent.refused("prepare_deposit", **ZAP))["code"] == "service_unavailable"


async def test_what_a_swap_leaves_unsold_comes_back(agent, chain):
    chain.services.lie = "amount"
    plan = await agent.deposit("1000", token="DAI")
    expected = promised(plan) | {chain.addresses.dai: -900 * ETHER}
    assert await changes(agent, chain, plan) == expected


async def test_without_a_fresh_feed_the_person_must_judge_the_price(agent, chain):
    feed = chain.addresses.price_feed
    chain.send(feed, "setAnswer(int256)", 3060 * 10**8)
    assert levels(await agent.deposit("1", token="ETH")) == {"swap_price_poor": "review"}
    chain.send(feed, "setUpdatedAt(uint256)", block_time(chain) - 26 * 3600)
    assert levels(await agent.deposit("1", token="ETH")) == {"swap_price_unchecked": "review"}
    assert levels(await agent.deposit("1", token="DAI")) == {}


async def test_routes_are_asked_for_beyond_idle_assets_and_taken_only_when_better(agent, chain):
    pool, services = chain.addresses.usd_pool, chain.services
    hold_shares(chain, 9000 * USDC)
    chain.deploy_capital(pool, idle_bps=10, routed_cost_bps=10)

    async def exit_of(shares):
        plan = await agent.withdraw(shares=shares)
        return plan, bool(inner(plan["steps"][-1]["data"], abi.REDEEM_WITH_ROUTES))

    assert ((await exit_of("100"))[1], services.requests) == (False, [])
    chain.send(pool, "setExitCostBps(uint256)", 5)
    assert ((await exit_of("5000"))[1], len(services.requests)) == (False, 1)

    chain.send(pool, "setExitCostBps(uint256)", 40)
    for fault in (services.down, services.rubbish):
        fault.add("swap_routes")
        plain, routed = await exit_of("5000")
        assert (routed, plain["warnings"]) == (False, [])
        fault.clear()
    # On a quiet chain the last block is old, and the deadline must not be.
    chain.rpc("evm_setTime", int(time.time()) - 1800)
    chain.rpc("evm_mine")
    assert block_time(chain) < time.time() - 1500
    plan, routed = await exit_of("5000")
    assert routed
    assert inner(plan["steps"][-1]["data"], abi.EXPIRATION)[0][0] > time.time()
    assert least(plan) > least(plain)
    await assert_as_promised(agent, chain, plan)


async def test_a_fast_clock_does_not_make_a_quote_look_old(agent):
    agent.clock.ahead = 600
    plan = await agent.deposit("100", token="DAI")
    assert levels(plan) == {}
