"""Which pools a swap goes through, and what it costs to find out."""

import pytest

from planner.core.build import Terms
from planner.lifecycle.handlers import take_snapshot
from planner.products.swaps.intents import SwapIntent
from planner.products.swaps.interface import swap_venue
from sandbox.chain import ETH_USD, ETHER
from tests.planner.venues.uniswap.stories import (
    USDC,
    held,
    in_router,
    levels,
    new_token,
    raw,
    sign,
    swap,
)
from tests.support.caller import send


def way(plan):
    return plan["steps"][-1]["description"]


def intent_for(context, chain, **changes):
    listed, at = context.node(31337).chain, chain.addresses
    sell, buy = (listed.token(it).as_token() for it in (at.bridged_usdc, at.weth))
    usual = {"owner": chain.owner, "receiver": chain.owner, "sell": sell, "buy": buy}
    usual |= {"venue": swap_venue(context, 31337), "amount": 3000 * USDC, "slippage_bps": 50}
    return SwapIntent(chain_id=31337, **usual | changes)


@pytest.mark.parametrize(("side", "per_ether"), [("amount", ETH_USD), ("receive", 1)])
async def test_the_best_fee_tier_depends_on_the_size(agent, chain, side, per_ether):
    at = chain.addresses
    chain.uniswap.add_pool({at.usdc: 1, at.weth: ETH_USD}, fee=100, usd=300_000)
    assert "0.01% pool" in way(await swap(agent, "USDC", "WETH", **{side: per_ether / 100}))
    assert "0.05% pool" in way(await swap(agent, "USDC", "WETH", **{side: per_ether * 3}))


async def test_a_plan_follows_the_best_path_without_asking_again(agent, chain):
    at = chain.addresses
    direct = chain.uniswap.add_pool({at.dai: 1, at.weth: ETH_USD}, fee=500, usd=30_000_000)
    plan = await swap(agent, "DAI", "WETH", amount="3000")
    assert "0.05% pool," in way(plan)
    chain.uniswap.move_price(at.weth, at.dai, 200)
    in_direct, before = held(chain, "DAI", direct), held(chain, "WETH")

    assert (await (await agent.caller(plan)).view())["terms"]
    assert (await sign(agent, chain, plan))["status"] == "confirmed"

    assert held(chain, "DAI", direct) == in_direct
    assert held(chain, "WETH") - before >= raw(plan["effects"][-1], "at_least")
    assert in_router(chain) == {}


async def test_a_quote_that_burns_all_its_gas_spoils_no_other(agent, chain):
    at = chain.addresses
    for token, price in ((at.usdc, 1), (at.dai, 1), (at.bridged_usdc, 1)):
        chain.uniswap.add_pool({token: price, at.weth: ETH_USD}, fee=100, usd=10)
    plan = await swap(agent, "USDC", "WETH", amount="3000")
    assert (plan["warnings"], "0.05% pool" in way(plan)) == ([], True)


async def test_no_hop_goes_through_an_unlisted_token(agent, chain):
    between = new_token(chain)
    beyond = new_token(chain, against=between)
    assert levels(await swap(agent, beyond, "USDC", amount="10")) == {"no_route": "halt"}


async def test_a_warm_swap_is_quoted_in_one_request(start_agent, new_proxy, chain):
    proxy = new_proxy()
    context = (await start_agent(WETINK_RPC_31337=proxy.url)).tool_context.context
    await take_snapshot(context, intent_for(context, chain))
    chain.uniswap.move_price(chain.addresses.weth, chain.addresses.usdc, 20)
    proxy.seen.clear()
    await take_snapshot(context, intent_for(context, chain, amount=7 * USDC))
    assert [each.method for each in proxy.seen] == ["eth_call"]


async def test_it_builds_before_the_owner_holds_the_input_and_pays_a_receiver(agent, chain):
    context = agent.tool_context.context
    coin = context.node(31337).chain.native
    intent = intent_for(context, chain, receiver=chain.stranger, buy=coin)
    snapshot = await take_snapshot(context, intent)
    build = snapshot.build(Terms(snapshot.head.now + 60))
    spend, receipt = build.actions[0].effects
    assert (build.warnings, spend.available, receipt.party) == ((), 0, chain.stranger)

    chain.send(intent.sell.address, "mint(address,uint256)", chain.owner, intent.amount)
    before = held(chain, "ETH", chain.stranger)
    for step in build.steps:
        send(chain, step.call.as_rpc(chain.owner))
    assert held(chain, "ETH", chain.stranger) - before == receipt.expected > ETHER * 99 // 100


async def test_a_receiver_that_the_router_would_misread_halts(agent, chain):
    context = agent.tool_context.context
    intent = intent_for(context, chain, receiver=f"0x{2:040x}")
    build = (await take_snapshot(context, intent)).build(Terms(chain.now() + 60))
    assert [each.code for each in build.warnings] == ["receiver_unsafe"]
