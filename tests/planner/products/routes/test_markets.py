"""Routes into a Polymarket position, and out of one."""

from decimal import Decimal

import pytest

from tests.planner.products.cash_out.stories import USDC, invest, raw, usdc_of
from tests.planner.products.routes.stories import WITH_MARKETS, sign, wallet
from tests.planner.venues.polymarket.stories import order

VAULT = {"chain": 31337, "vault": "sbVault"}


@pytest.fixture
async def agent(with_policy, bridge):
    invest(bridge.source, bridge.source.addresses.vault, 1_000 * USDC)
    return await with_policy("daily_budget_usd = 5000", **WITH_MARKETS)


async def test_from_a_vault_to_a_position_and_back(bridge, bridge_world, agent):
    levers, here = bridge_world.markets, bridge.source
    trading, before = levers.contracts.wallet_of(here.owner), wallet(bridge)
    plan = await agent.call("prepare_order", **order(amount="25"), **VAULT)
    await sign(agent, bridge, plan)
    report = await agent.status(plan)
    assert report["status"] == "confirmed", report["message"]
    shares = levers.shares(trading, "rain")
    assert shares >= raw(plan["effects"][-1]["at_least"])
    assert Decimal(report["order"]["filled_shares"]) * USDC == shares
    assert (wallet(bridge), levers.cash(trading) < USDC) == (before, True)
    assert round(Decimal((await agent.call("policy_status"))["budget"]["spent_usd"])) == 25

    cash, held = levers.cash(trading), here.balance(here.addresses.vault, here.owner)
    plan = await agent.call("prepare_order", **order(side="sell", shares="max"), **VAULT)
    await sign(agent, bridge, plan)
    report = await agent.status(plan)
    assert report["status"] == "confirmed", report["message"]
    assert (wallet(bridge), levers.cash(trading)) == (before, cash)
    assert here.balance(here.addresses.vault, here.owner) - held == raw(
        report["moved"][-1]["actual"]
    )


async def test_circles_usdc_funds_it_and_comes_back(bridge, bridge_world, agent):
    there, levers = bridge.destination, bridge_world.markets
    before = usdc_of(there), usdc_of(bridge.source)
    ask = {"direction": "fund", "amount": "100", "chain": 31338}
    await sign(agent, bridge, await agent.call("prepare_market_transfer", **ask))
    assert usdc_of(there) == before[0] - 100 * USDC
    assert 99 * USDC < levers.cash(levers.contracts.wallet_of(there.owner)) < 100 * USDC

    ask = {"direction": "cash_out", "amount": "max", "chain": 31337}
    plan = await agent.call("prepare_market_transfer", **ask)
    await sign(agent, bridge, plan)
    assert levers.cash(levers.contracts.wallet_of(there.owner)) == 0
    assert usdc_of(bridge.source) - before[1] >= raw(plan["effects"][-1]["at_least"]) > 98 * USDC


async def test_the_markets_own_limits_hold_before_the_first_signature(agent):
    plan = await agent.call("prepare_order", **order(amount="900"), **VAULT)
    assert plan["status"] == "halted"
    refusal = await agent.refused("prepare_order", **order(amount="9", price="0.4"), **VAULT)
    assert "cannot be part of a route" in refusal["message"]


async def test_a_buy_from_a_vault_keeps_its_price_when_it_is_put_right(agent):
    ask = order(amount="25", price="0.55") | VAULT
    assert 'order_type "market"' in (await agent.refused("prepare_order", **ask))["hint"]
    plan = await agent.call("prepare_order", **ask, order_type="market")
    assert (plan["status"], plan["order"]["worst_price"]) == ("prepared", "0.55")
    back = await agent.refused("prepare_market_transfer", direction="cash_out", to_chain=31337)
    assert back["hint"].startswith("`chain` is where a cash_out arrives.")
