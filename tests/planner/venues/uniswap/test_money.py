"""Swaps on Uniswap's own bytecode, with every balance held against the plan."""

import pytest

from sandbox.chain import ETHER
from tests.planner.venues.uniswap.stories import (
    USDC,
    gas_paid,
    height,
    held,
    in_router,
    raw,
    sign,
    swap,
)
from tests.support.caller import send


@pytest.mark.parametrize("side", ["amount", "receive"])
@pytest.mark.parametrize(
    ("sell", "buy", "amount", "receive"),
    [
        ("USDC", "WETH", "3000", "1"),
        ("USDC", "USDC.e", "250", "250"),
        ("DAI", "WETH", "3000", "1"),
        ("ETH", "USDC", "1", "3000"),
        ("ETH", "DAI", "1", "3000"),
        ("DAI", "ETH", "3000", "1"),
        ("ETH", "WETH", "2", "2"),
        ("WETH", "ETH", "2", "2"),
    ],
)
async def test_a_swap_moves_what_it_quoted(agent, chain, sell, buy, amount, receive, side):
    start, before = height(chain), {it: held(chain, it) for it in (sell, buy)}
    size = amount if side == "amount" else receive
    plan = await swap(agent, sell, buy, **{side: size})
    assert plan["warnings"] == []
    spend, receipt = plan["effects"][-2:]
    assert (spend if side == "amount" else receipt)["expected"]["decimal"] == size
    assert float(spend["expected"]["decimal"]) == pytest.approx(float(amount), rel=0.001)
    assert float(receipt["expected"]["decimal"]) == pytest.approx(float(receive), rel=0.001)

    report = await sign(agent, chain, plan)

    assert report["status"] == "confirmed"
    gas = {"ETH": gas_paid(chain, start)}
    changes = [held(chain, it) - before[it] + gas.get(it, 0) for it in (sell, buy)]
    assert changes == [-raw(spend), raw(receipt)]
    paid, got = report["moved"][-2:]
    assert raw(got, "actual") == raw(receipt)
    # No log shows the coin that a call carries, so an exact payment of it is known by its limit.
    assert raw(paid, "actual" if paid["actual"] else "at_most") == raw(spend)
    assert in_router(chain) == {}


async def test_max_of_the_coin_keeps_gas_money(agent, chain):
    plan = await swap(agent, "ETH", "USDC", amount="max")
    assert (await sign(agent, chain, plan))["status"] == "confirmed"
    assert 0 < held(chain, "ETH") < ETHER // 100


async def test_an_exact_output_never_asks_for_more_than_the_wallet_holds(agent, chain):
    plan = await swap(agent, "USDC", "DAI", receive="9990")
    assert raw(plan["effects"][-2], "at_most") == held(chain, "USDC") == 10_000 * USDC
    assert (await sign(agent, chain, plan))["status"] == "confirmed"


@pytest.mark.parametrize("side", ["amount", "receive"])
@pytest.mark.parametrize(("sell", "buy"), [("ETH", "WETH"), ("ETH", "DAI"), ("DAI", "ETH")])
async def test_a_swap_is_found_though_its_hash_was_never_reported(agent, chain, sell, buy, side):
    plan = await swap(agent, sell, buy, **{side: "1"})
    caller = await agent.caller(plan)
    if len(plan["steps"]) > 1:
        await caller.sign_next(chain)
    send(chain, (await caller.open())["transaction"])
    assert (await agent.outcome(plan))["status"] == "confirmed"
