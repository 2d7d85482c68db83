"""Bad requests, bad pools and bad tokens, and what the calldata itself refuses."""

from fractions import Fraction

import pytest

from sandbox.chain import ETHER
from tests.planner.config.editing import edited_config
from tests.planner.venues.uniswap.stories import (
    held,
    in_router,
    levels,
    new_token,
    raw,
    sign,
    swap,
    words,
)
from tests.support.caller import send, send_prepared
from tests.support.stories import pass_time

UNCHECKED = {"swap_price_unchecked": "review"}


def succeeded(chain, tx_hash):
    return chain.rpc("eth_getTransactionReceipt", tx_hash)["status"] == "0x1"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"buy": "usdc", "amount": "1"}, "invalid_argument"),
        ({"sell": "ETH", "buy": "native", "amount": "1"}, "invalid_argument"),
        ({}, "invalid_argument"),
        ({"amount": "1", "receive": "1"}, "invalid_argument"),
        ({"receive": "max"}, "invalid_amount"),
        ({"amount": "0"}, "invalid_amount"),
        ({"amount": "1 DAI"}, "invalid_amount"),
        ({"buy": "DIA", "amount": "1"}, "unknown_token"),
        ({"buy": "0x" + "12" * 20, "amount": "1"}, "unknown_token"),
        ({"sell": "USDC.e", "amount": "max"}, "insufficient_balance"),
        ({"amount": "1", "slippage_bps": 501}, "invalid_slippage"),
    ],
)
async def test_a_bad_request_makes_no_plan(agent, arguments, code):
    request = {"chain": 31337, "sell": "USDC", "buy": "DAI"} | arguments
    assert (await agent.refused("prepare_swap", **request))["code"] == code
    assert (await agent.call("list_plans"))["plans"] == []


async def test_a_config_that_lists_other_venues_cannot_swap(start_agent):
    agent = await start_agent(WETINK_VENUES="autopools,erc4626")
    refusal = await agent.refused("prepare_swap", chain=31337, sell="USDC", buy="DAI", amount="1")
    assert refusal["code"] == "venue_unavailable"


@pytest.mark.parametrize(
    ("sell", "size", "code"),
    [
        ("DAI", {"amount": "10001"}, "insufficient_balance"),
        ("ETH", {"amount": "101"}, "insufficient_balance"),
        ("DAI", {"amount": "0.000000000000000009"}, "amount_too_small"),
        ("DAI", {"amount": "9" * 59}, "pool_dry"),
        ("DAI", {"receive": "9" * 71}, "pool_dry"),
    ],
)
async def test_too_much_or_too_little_halts(agent, sell, size, code):
    found = levels(await swap(agent, sell, "USDC", **size))
    assert [each for each, level in found.items() if level == "halt"] == [code]


@pytest.mark.parametrize("side", ["amount", "receive"])
@pytest.mark.parametrize("leave_bps", [0, 10])
async def test_a_pool_that_is_dry_or_would_fill_only_a_part_halts(agent, chain, side, leave_bps):
    # With its few ticks, such a pool runs out before a quote's gas does.
    token = new_token(chain, fee=10_000)
    chain.uniswap.drain(token, chain.addresses.usdc, leave_bps)
    plan = await swap(agent, token, "USDC", **{side: "500"})
    assert (levels(plan), plan["steps"]) == ({"pool_dry": "halt"}, [])
    refusal = await agent.refused("request_signature", plan_id=plan["plan_id"])
    assert refusal["code"] == "plan_halted"


async def test_a_thin_pool_halts_and_offers_an_amount_that_passes(agent, chain):
    plan = await swap(agent, new_token(chain, usd=2_000), "USDC", amount="1000")
    assert levels(plan) == {"swap_price_poor": "halt"} | UNCHECKED
    smaller = await agent.call(plan["next_action"]["tool"], **plan["next_action"]["arguments"])
    assert levels(smaller) == UNCHECKED
    assert (await sign(agent, chain, smaller))["status"] == "confirmed"


async def test_a_token_that_takes_a_fee_halts_either_way(agent, chain):
    token = new_token(chain, "TaxedToken")
    chain.send(token, "setTax(uint256)", 200)
    sale = await swap(agent, token, "USDC", amount="100")
    assert levels(sale)["simulation_reverted"] == "halt"
    assert "takes a fee on each transfer" in words(sale)
    assert levels(await swap(agent, "USDC", token, amount="100"))["effect_mismatch"] == "halt"


async def test_buying_an_unlisted_token_needs_review_whatever_it_calls_itself(agent, chain):
    token = new_token(chain, symbol="DAI")
    plan = await swap(agent, "USDC", token, amount="100")
    assert levels(plan) == {"token_unlisted": "review"} | UNCHECKED
    assert token in words(plan)
    await sign(agent, chain, plan)
    assert held(chain, token) == 1_000 * ETHER + raw(plan["effects"][-1])


async def test_saved_receivers_only_halts_buying_one(start_agent, world, tmp_path, chain):
    config = edited_config(world, tmp_path, append="[policy]\nsaved_receivers_only = true")
    agent, token = await start_agent(WETINK_CONFIG=config), new_token(chain)
    assert levels(await swap(agent, "USDC", token, amount="1"))["token_unlisted"] == "halt"
    assert levels(await swap(agent, token, "USDC", amount="1"))["token_unlisted"] == "halt"
    assert levels(await swap(agent, "USDC", "DAI", amount="1")) == {}


async def test_the_cap_measures_what_is_sold(start_agent, world, tmp_path, chain):
    config = edited_config(world, tmp_path, append="[policy]\nplan_cap_usd = 2000")
    agent = await start_agent(WETINK_CONFIG=config)
    assert levels(await swap(agent, "ETH", "USDC", amount="1")) == {"policy_plan_cap": "halt"}
    assert levels(await swap(agent, "ETH", "USDC", amount="0.5")) == {}
    unpriced = await swap(agent, new_token(chain), "USDC", amount="1")
    assert levels(unpriced)["policy_unpriced"] == "halt"


@pytest.mark.parametrize("size", [{"amount": "3000"}, {"receive": "1"}])
@pytest.mark.parametrize("mishap", ["price", "deadline"])
async def test_the_router_itself_holds_the_limit_and_the_deadline(agent, chain, size, mishap):
    at, before = chain.addresses, held(chain, "USDC")
    plan = await swap(agent, "USDC", "WETH", **size)
    if mishap == "price":
        chain.uniswap.move_price(at.weth, at.usdc, 60)
    else:
        pass_time(chain, 21 * 60)
    assert [succeeded(chain, it) for it in send_prepared(chain, plan)] == [True, False]
    assert held(chain, "USDC") == before


async def test_a_second_pool_that_runs_out_leaves_nothing_in_the_router(agent, chain):
    token, usdc = new_token(chain, usd=1_000), chain.addresses.usdc
    plan = await swap(agent, "DAI", token, amount="10", slippage_bps=500)
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    opened = await caller.open()
    # Just enough is left in the pool for the minimum, at a far better price than was quoted.
    chain.uniswap.move_price(token, usdc, -4_000)
    chain.uniswap.drain(token, usdc)
    chain.uniswap.add_pool({token: Fraction(6, 10), usdc: 1}, 3_000, usd=6)
    before = held(chain, "USDC")
    assert succeeded(chain, send(chain, opened["transaction"], gas=hex(5_000_000)))
    assert held(chain, "USDC") > before
    assert in_router(chain) == {}


async def test_a_failed_swap_says_why(agent, chain):
    at = chain.addresses
    plan = await swap(agent, "ETH", "USDC", amount="1")
    caller = await agent.caller(plan)
    opened = await caller.open()
    chain.uniswap.move_price(at.weth, at.usdc, -60)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    assert "less than your minimum" in (await agent.status(plan))["message"]
