"""Paper orders fill as real ones would, and are never taken for real."""

import asyncio
import json
from decimal import Decimal

from tests.planner.venues.polymarket.stories import order


def fee(*fills):
    return sum(size * Decimal("0.05") * Decimal(at) * (1 - Decimal(at)) for size, at in fills)


async def test_it_walks_the_book_with_fees_in_read_mode_with_no_wallet(
    start_market_agent, polymarket
):
    levers = polymarket.levers
    agent = await start_market_agent(WETINK_MODE="read", WETINK_OWNER="")
    bought = await agent.call("paper_order", **order(amount="78.5"))
    cost = Decimal("78.5") + fee((100, "0.52"), (50, "0.53"))
    fetches = Decimal("74.5") - fee((100, "0.5"), (50, "0.49"))
    [held] = bought["paper_positions"]
    assert (bought["paper"], held["shares"]) == (True, "150")
    assert [Decimal(held[it]) for it in ("paper_cost", "paper_value")] == [cost, fetches]
    assert not any(word in json.dumps(bought) for word in ("plan_id", "http", "0x"))

    sold = await agent.call("paper_order", **order(side="sell", shares="50"))
    cash = 1000 - cost + 25 - fee((50, "0.5"))
    assert Decimal(sold["paper_cash"]) == cash
    levers.down.add("clob")
    unknown = await agent.call("paper_order")
    assert (unknown["paper_total"], unknown["paper_positions"][0]["paper_value"]) == (None, None)
    levers.down.clear()

    assert "No paper position" in (await agent.call("paper_order", action="settle"))["message"]
    levers.resolve("rain", "Yes")
    settled = await agent.call("paper_order", action="settle")
    assert (Decimal(settled["paper_total"]), settled["paper_positions"]) == (cash + 100, [])
    assert Decimal(settled["paper_realized_profit"]) == cash + 100 - 1000
    assert levers.posted == []

    # The first wallet to be linked keeps it, and another starts afresh.
    for owner, expected in (
        (polymarket.chain.owner, cash + 100),
        (polymarket.chain.stranger, 1000),
    ):
        linked = await start_market_agent(WETINK_OWNER=owner)
        assert Decimal((await linked.call("paper_order"))["paper_cash"]) == expected


async def test_calls_at_once_spend_the_cash_once_and_nothing_is_real(market_agent):
    agent = market_agent
    await agent.call("paper_order", action="reset", amount="25")
    buys = [agent.call("paper_order", **order("comet", amount="10")) for _ in range(5)]
    results = await asyncio.gather(*buys, return_exceptions=True)
    assert sum(isinstance(each, dict) for each in results) == 2
    ledger = await agent.call("paper_order")
    assert (ledger["paper_cash"], ledger["paper_positions"][0]["shares"]) == ("5", "160")

    for arguments, code in (
        (order("comet", side="sell", shares="161"), "insufficient_balance"),
        (order("comet", side="sell", shares="max", price="0.5"), "book_too_thin"),
        (order("comet", amount="0.5"), "amount_too_small"),
        (order("frost", amount="2"), "market_closed"),
        (order("comet"), "invalid_argument"),
        ({"action": "reset", "market": "comet"}, "invalid_argument"),
    ):
        assert (await agent.refused("paper_order", **arguments))["code"] == code
    assert await agent.call("paper_order") == ledger
    assert (await agent.call("get_market_account"))["positions"] == []
    assert (await agent.call("list_plans"))["plans"] == []
