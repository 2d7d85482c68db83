"""Every action, for both kinds of wallet and all three systems, following the money."""

import json
from pathlib import Path

import pytest

from planner.errors import WetinkError
from planner.lifecycle.rebuild import rebuild
from tests.planner.venues.polymarket.stories import USD, actual, done, funded, order, rest, sign
from tests.support.stories import codes


@pytest.mark.parametrize(
    ("kind", "market"),
    [("deposit", "cup"), ("deposit", "comet"), ("safe", "rain"), ("safe", "comet")],
)
async def test_fund_trade_split_merge_redeem_and_cash_out(polymarket, market_agent, kind, market):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    usdc, owner = chain.addresses.bridged_usdc, chain.owner
    start = chain.balance(usdc, owner)
    wallet = (
        polymarket.deploy_real_safe(owner) if kind == "safe" else levers.contracts.wallet_of(owner)
    )

    def holdings():
        return [levers.cash(wallet), *(levers.shares(wallet, market, it) for it in ("Yes", "No"))]

    async def act(tool, **arguments):
        before, report = holdings(), await done(agent, chain, tool, **arguments)
        assert (report["status"], report["warnings"]) == ("confirmed", []), report["message"]
        changes = [
            abs(now - was) for was, now in zip(before, holdings(), strict=True) if now != was
        ]
        return report, changes

    report, changes = await act("prepare_market_transfer", direction="fund", amount="100")
    assert (actual(report), changes) == ([100 * USD] * 2, [100 * USD])
    report, changes = await act("prepare_order", **order(market, amount="10"))
    assert actual(report) == changes
    assert changes[0] == 10 * USD + sum(int(each["amount"]["raw"]) for each in report["fees"])
    report, changes = await act("prepare_order", **order(market, side="sell", shares="6"))
    assert actual(report) == changes[::-1]
    assert (report["order"]["filled_shares"], report["order"]["open"]) == ("6", False)
    for action, amount in (("split", 20), ("merge", 5)):
        report, changes = await act(
            "prepare_outcome_action", market=market, action=action, amount=amount
        )
        assert actual(report) == changes == [amount * USD] * 3

    early = await agent.call("prepare_outcome_action", market=market, action="redeem")
    assert codes(early) == ["nothing_to_redeem"]
    levers.resolve(market, "No")
    report, changes = await act("prepare_outcome_action", market=market, action="Redeem")
    assert actual(report)[-1] == changes[0] == 15 * USD

    left = levers.cash(wallet)
    report, _ = await act("prepare_market_transfer", direction="cash out", amount="max")
    assert (levers.cash(wallet), chain.balance(usdc, owner)) == (0, start - 100 * USD + left)
    assert len(levers.posted) == 2


async def test_the_envelope_and_the_store_give_no_secret_away(polymarket, market_agent):
    agent, levers = market_agent, polymarket.levers
    funded(polymarket)
    plan = await agent.call("prepare_order", **order(shares="10.129", price="52c"))
    assert [(step["kind"], step["data"]) for step in plan["steps"]] == [("typed_data", None)] * 3
    assert not any("typed_data" in step for step in plan["steps"])
    assert codes(plan) == ["unlimited_approval", "rests_on_operator", "signs_in", "size_rounded"]
    assert plan["order"]["worst_price"] == "0.52"
    # 10.12 shares at 0.52, and the fee at even odds: 10.12 x 0.05 x 0.25.
    assert plan["effects"][-2]["at_most"]["decimal"] == "5.3889"
    assert (plan["simulation"]["status"], plan["network_fee"]["raw"]) == ("skipped", "0")
    caller = await sign(agent, polymarket.chain, plan)

    second = await agent.call("prepare_order", **order(amount="2"))
    assert second["steps"][0]["typed_data"]["primaryType"] == "TypedDataSign"
    assert codes(second) == ["rests_on_operator"]
    seen = json.dumps(
        [await agent.status(plan), await caller.view(), await agent.call("get_market_account")]
    )
    folder = Path(polymarket.environment["WETINK_STATE_DIR"])
    stored = b"".join(each.read_bytes() for each in folder.glob("wetink.db*")).decode("latin-1")  # noqa: ASYNC240
    secrets = [it for key in levers.credentials for it in (key.key, key.secret, key.passphrase)]
    secrets.append(levers.posted[0]["order"]["signature"][2:130])
    assert len(secrets) == 7
    assert [each for each in secrets if each in seen + stored] == []


async def test_what_cannot_be_placed_says_why(polymarket, market_agent):
    agent, levers = market_agent, polymarket.levers
    wallet = funded(polymarket, 50)
    levers.give_shares(wallet, "rain", "Yes", 8)
    halts = {
        "price_off_tick": order(shares="10", price="0.525"),
        "book_too_thin": order(amount="5000"),
        "order_would_take": order(shares="10", price="0.53", post_only=True),
        "amount_too_small": order(shares="4", price="0.4"),
        "insufficient_balance": order(amount="50"),
        "market_closed": order("frost", amount="5"),
    }
    for code, request in halts.items():
        plan = await agent.call("prepare_order", **request)
        assert (plan["status"], codes(plan)[0]) == ("halted", code)
    errors = [
        ("price_unreachable", order(amount="5", price="0.51", order_type="market")),
        ("invalid_price", order(shares="10", price="52")),
        ("unknown_outcome", order(outcome="Maybe", amount="5")),
        ("unknown_market", order("../order", amount="5")),
        ("invalid_argument", order(shares="10")),
        ("invalid_argument", order(side="sell", amount="10")),
        ("insufficient_balance", order(outcome="no", side="sell", shares="max")),
    ]
    for code, request in errors:
        assert (await agent.refused("prepare_order", **request))["code"] == code
    everything = await agent.call(
        "prepare_order",
        **order("https://polymarket.com/event/x/rain?tid=1", "yes", "BUY", amount="max"),
    )
    assert 49 * USD < int(everything["effects"][-2]["at_most"]["raw"]) <= 50 * USD
    assert "remainder_too_small" in codes(
        await agent.call("prepare_order", **order(side="sell", shares="6"))
    )

    levers.geoblocked = True
    fund = {"direction": "fund", "amount": "5"}
    assert codes(await agent.call("prepare_market_transfer", **fund)) == ["geoblocked"]
    assert (await agent.call("prepare_order", **order(amount="5")))["status"] == "halted"
    assert (await agent.call("prepare_order", **order(side="sell", shares="8")))[
        "status"
    ] == "prepared"
    levers.geoblocked = False
    levers.transfer_wallet(wallet, polymarket.chain.stranger)
    assert codes(await agent.call("prepare_market_transfer", **fund)) == ["wallet_not_yours"]


async def test_money_leaves_on_a_relayer_key_while_all_else_is_down(polymarket, start_market_agent):
    levers, chain = polymarket.levers, polymarket.chain
    wallet = funded(polymarket, 30)
    agent = await start_market_agent(
        WETINK_POLYMARKET_RELAYER_KEY=levers.issue_relayer_key(chain.owner)
    )
    levers.down |= {"clob", "gamma", "data", "geoblock"}
    plan = await agent.call(
        "prepare_market_transfer", direction="cash_out", amount="30", receiver=chain.stranger
    )
    assert codes(plan) == ["receiver_not_owner", "paid_in_bridged_usdc"]
    assert (len(plan["steps"]), plan["simulation"]["effects_checked"]) == (1, True)
    before = chain.balance(chain.addresses.bridged_usdc, chain.stranger)
    await sign(agent, chain, plan)
    assert (await agent.status(plan))["status"] == "confirmed"
    assert chain.balance(chain.addresses.bridged_usdc, chain.stranger) - before == 30 * USD
    assert levers.cash(wallet) == 0


async def test_it_is_off_unless_named_and_never_on_for_strangers(start_market_agent):
    agent = await start_market_agent(WETINK_VENUES="")
    names = {tool.name for tool in (await agent.client.list_tools()).tools}
    assert not {name for name in names if "market" in name or "order" in name}
    named = (await start_market_agent()).tool_context.context.settings
    assert (named.is_on("polymarket"), named.for_hosting().is_on("polymarket")) == (True, False)


async def test_a_stored_plan_is_not_built_once_the_venue_is_off(polymarket, start_market_agent):
    funded(polymarket)
    stored = await (await start_market_agent()).call("prepare_order", **order(amount="5"))
    context = (await start_market_agent(WETINK_VENUES="")).tool_context.context
    plan = await context.plans.get(stored["plan_id"])
    with pytest.raises(WetinkError, match="switched off"):
        await rebuild(context, plan, [plan.baseline.bounds])


async def test_a_limit_past_the_book_says_that_it_fills_now(polymarket, market_agent):
    polymarket.levers.give_shares(funded(polymarket), "rain", "Yes", 40)
    polymarket.levers.set_book("rain", bids=[("0.49", 30)])

    async def drafted(**request):
        plan = await market_agent.call("prepare_order", **order(**request))
        found = [it for it in plan["warnings"] if it["code"] == "fills_at_once"]
        return plan["summary"], [(it["level"], it["message"]) for it in found]

    summary, [(level, message)] = await drafted(side="sell", shares="20", price="47c")
    assert ("Fills now in full" in summary, level) == (True, "review")
    assert "offer $0.49 now, so this sells all 20 shares at once. It is not a stop-loss" in message
    summary, [(level, message)] = await drafted(side="sell", shares="40", price="0.47")
    assert ("Fills 30 shares now, and the rest waits" in summary, level) == (True, "review")
    summary, found = await drafted(side="sell", shares="20", price="0.49")
    assert ("Fills now in full" in summary, found) == (True, [])
    summary, found = await drafted(side="sell", shares="20", price="0.6")
    assert (summary.endswith("Waits until it is filled or cancelled."), found) == (True, [])
    assert (await drafted(shares="20", price="0.54"))[1][0][0] == "info"


async def test_only_the_same_request_is_similar(polymarket, market_agent):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    wallet = funded(polymarket)
    await rest(agent, chain, price="0.4")
    for price, similar in (("0.4", True), ("0.39", False)):
        plan = await agent.call("prepare_order", **order(shares=20, price=price))
        assert ("similar_plan" in codes(plan)) == similar

    for outcome in ("Yes", "No"):
        levers.give_shares(wallet, "comet", outcome, 10)
    levers.resolve("comet", None)
    redeem = {"market": "comet", "action": "redeem"}
    first = await agent.call("prepare_outcome_action", **redeem)
    assert "more_to_redeem" in codes(first)
    await sign(agent, chain, first)
    assert codes(await agent.call("prepare_outcome_action", **redeem)) == []


async def test_money_sent_straight_to_the_trading_wallet_halts(polymarket, start_market_agent):
    chain, wallet = polymarket.chain, funded(polymarket)
    on, off = await start_market_agent(), await start_market_agent(WETINK_VENUES="")
    send = {"chain": chain.chain_id, "to_chain": chain.chain_id, "amount": "5"}
    unused = polymarket.levers.contracts.safe_of(chain.owner)
    for plan in (
        await on.call("prepare_market_transfer", direction="cash_out", amount="5", receiver=wallet),
        await on.call("prepare_cash_out", receiver=wallet, **send),
        await off.call("prepare_cash_out", receiver=unused, **send),
    ):
        halt = plan["warnings"][0]
        assert (plan["status"], halt["code"]) == ("halted", "receiver_unsafe")
        assert "trading wallet" in halt["message"]
        assert "fund it" in halt["message"]


async def test_an_empty_trading_wallet_says_how_to_go_on(market_agent):
    agent = market_agent
    halted = await agent.call("prepare_order", **order(amount="20"))
    assert "With `chain` for USDC in their wallet" in halted["warnings"][0]["message"]
    sale = await agent.refused("prepare_order", **order(side="sell", shares="max"))
    assert sale["message"] == "The trading wallet has no Yes shares free to sell."
    out = await agent.refused("prepare_market_transfer", direction="cash_out", amount="max")
    assert "the balance is empty" in out["message"]
