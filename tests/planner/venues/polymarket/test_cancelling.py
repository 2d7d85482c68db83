"""A cancellation says what became of each order, before it is signed and after."""

import pytest

from planner.lifecycle.rebuild import rebuild
from planner.venues.polymarket.build import tally
from sandbox.polymarket import trading
from tests.planner.venues.polymarket.accounts import sign_in
from tests.planner.venues.polymarket.stories import (
    done,
    funded,
    hand_in,
    order,
    rest,
    sign,
    signature,
)
from tests.support.stories import codes

RAIN = 'buy 20 Yes shares at $0.10 in "Will it rain in Port Quillon on Lantern Day?"'
COMET = 'buy 20 Yes shares at $0.10 in "Will Comet Vesper be visible to the naked eye?"'


async def changes(agent, plan):
    """Which parts of the draft a rebuild gives differently, and the rebuilt draft."""
    context = agent.tool_context.context
    stored = await context.plans.get(plan["plan_id"])
    fresh = (await rebuild(context, stored, [stored.baseline.bounds])).draft
    parts = ("summary", "facts", "warnings")
    return {it for it in parts if getattr(fresh, it) != getattr(stored.baseline, it)}, fresh


@pytest.mark.parametrize(("nex", "mishap"), [(False, None), (True, "unmined")])
async def test_an_order_that_filled_instead_is_named(polymarket, market_agent, nex, mishap):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    funded(polymarket)
    rain, comet = await rest(agent, chain), await rest(agent, chain, "comet")
    levers.nex = nex
    plan = await agent.call("prepare_cancel_orders", all=True)
    only_comet = await agent.call("prepare_cancel_orders", order_ids=comet)
    assert plan["summary"] == f"Cancel all orders on Polymarket: {COMET}; {RAIN}."
    levers.down.add("gamma")
    assert (await changes(agent, plan))[0] == set()

    levers.fill(rain, 5)
    assert (await changes(agent, plan))[0] == {"summary", "facts"}
    caller = await agent.caller(only_comet)
    opened = await caller.open()
    levers.fill(comet, 20, mishap)
    changed, fresh = await changes(agent, plan)
    assert changed == {"summary", "facts", "warnings"}
    assert [name for name, _ in fresh.facts] == ["Order", "Already filled"]
    (halt,) = (await changes(agent, only_comet))[1].warnings
    assert (halt.code, f"Already filled: {COMET}" in halt.message) == ("nothing_to_cancel", True)

    await hand_in(caller, opened, signature(chain, opened["typed_data"]))
    report = await agent.status(only_comet)
    assert (report["status"], codes(report)) == ("failed", ["order_filled"])
    assert report["message"] == f"1 had filled: {COMET}."

    caller = await sign(agent, chain, plan)
    assert (await caller.view())["verdict"] == "Not every order was cancelled"
    report = await agent.status(plan)
    assert (report["status"], codes(report)) == ("confirmed", ["order_filled"])
    assert report["message"].startswith(
        f"1 cancelled, 1 had filled. Cancelled: {RAIN} (5 filled). Already filled: {COMET}."
    )


async def test_orders_of_another_api_key(polymarket, market_agent, monkeypatch):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    funded(polymarket)
    ours, theirs, filled = [await rest(agent, chain, shares=20 + n) for n in range(3)]
    for each in (theirs, filled):
        levers.place_elsewhere(each)
    levers.page_size = 1
    account = await agent.call("get_market_account")
    assert [it["order_id"] for it in account["open_orders"]] == [filled, theirs, ours]
    assert (account["committed_to_buys"]["decimal"], account["open_orders_note"]) == ("6.3", None)

    # A fill shows even in an order that is counted and not named.
    monkeypatch.setattr(tally, "MOST_LISTED", 1)
    plan = await agent.call("prepare_cancel_orders", all=True)
    levers.fill(theirs, 1)
    assert "2 more (1 shares filled)" in (await changes(agent, plan))[1].summary

    levers.fill(filled, 22)
    levers.wallet_cancels = False
    await sign(agent, chain, plan)
    assert (await agent.status(plan))["status"] == "settling"
    agent.clock.ahead += 40
    report = await agent.status(plan)
    assert report["status"] == "failed"
    assert report["message"].startswith("1 cancelled, 1 had filled, 1 still open.")

    levers.wallet_cancels = True
    report = await done(agent, chain, "prepare_cancel_orders", market="rain")
    assert (report["status"], levers.orders[theirs].status) == ("confirmed", "CANCELED")


async def test_what_cannot_be_listed_is_said(polymarket, market_agent, monkeypatch):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    funded(polymarket, kind="safe")
    plain, odd = [await rest(agent, chain, shares=20 + n) for n in range(2)]
    plan = await agent.call("prepare_cancel_orders", all=True)
    assert "orders_unlisted" in codes(plan)
    assert "another app" in (await agent.call("get_market_account"))["open_orders_note"]

    row, oddities = trading._order_row, {plain: {"expiration": None}, odd: {"price": "soon"}}
    monkeypatch.setattr(trading, "_order_row", lambda state, it: row(state, it) | oddities[it.id])
    account = await agent.call("get_market_account")
    assert [(it["order_id"], it["expires_at"]) for it in account["open_orders"]] == [(plain, None)]
    assert account["committed_to_buys"] is None
    assert "cannot read them: 1" in account["gaps"][0]["reason"]

    await sign(agent, chain, plan)
    assert (await agent.status(plan))["message"].startswith("2 cancelled:")
    assert {each.status for each in levers.orders.values()} == {"CANCELED"}


@pytest.mark.parametrize(
    ("kind", "words"), [("deposit", "on the book"), ("safe", "cannot be asked")]
)
async def test_new_credentials_do_not_write_an_order_off(polymarket, market_agent, kind, words):
    agent, levers = market_agent, polymarket.levers
    funded(polymarket, kind=kind)
    plan = await done(agent, polymarket.chain, "prepare_order", **order(shares=20, price="0.1"))
    for each in levers.credentials:
        each.revoked = True
    await sign_in(agent, polymarket.chain)

    async def later():
        await agent.status(plan)
        agent.clock.ahead += 30
        return await agent.status(plan)

    report = await later()
    assert (report["status"], words in report["message"]) == ("settling", True)
    levers.resolve("rain", "Yes")
    assert (await later())["status"] == "cancelled"


async def test_a_named_order_that_was_never_seen_is_not_done(polymarket, market_agent):
    agent, chain = market_agent, polymarket.chain
    funded(polymarket, kind="safe")
    ours, elsewhere = [await rest(agent, chain, shares=20 + n) for n in range(2)]
    polymarket.levers.place_elsewhere(elsewhere)
    plan = await agent.call("prepare_cancel_orders", order_ids=[ours, elsewhere])
    assert "orders_unlisted" in codes(plan)
    await sign(agent, chain, plan)
    report = await agent.status(plan)
    assert report["status"] != "confirmed"
    assert "1 cancelled" in report["message"]
    assert "may stay open" in report["message"]
