"""Stops, take-profits, price alerts, results and copies: each is told once, and truthfully."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from planner.errors import WetinkError
from planner.products.watches import checking
from planner.text import harmless
from planner.tools import watcher
from planner.venues.polymarket.watches import copying, price_rules, prices
from planner.venues.polymarket.watches.feed import PriceFeed
from tests.planner.products.watches.test_schedules import link_in
from tests.planner.venues.polymarket.stories import USD, done, funded, order, sign
from tests.planner.venues.polymarket.watching import holding, rounds, until

RAIN = "“Will it rain in Port Quillon on Lantern Day?”"


@pytest.fixture
async def start(start_market_agent, market_world, inbox, monkeypatch):
    """With the websocket down, so that only the test's clock decides what is read."""
    monkeypatch.setattr(watcher, "ROUND_SECONDS", 3600)
    market_world.stream.reset()
    market_world.stream.mishap = "down"
    async with AsyncExitStack() as stack:

        async def started(**variables):
            agent = await start_market_agent(WETINK_NOTIFY=inbox.url, **variables)
            agent.after = await stack.enter_async_context(rounds(agent, inbox))
            agent.watch = lambda when, **more: agent.call("set_watch", when=when, **more)
            return agent

        yield started
    market_world.stream.reset()


async def drafted(agent):
    """The newest plan that a watch drafted."""
    notices = await agent.tool_context.context.watches.notices()
    return await agent.status({"plan_id": next(it.plan_id for it in notices if it.plan_id)})


async def test_two_processes_give_one_stop_on_the_held_outcomes_bid(start, polymarket):
    levers, wallet = polymarket.levers, holding(polymarket, 60, outcome="No")
    one, other = await start(), await start()
    made = await one.watch("stop loss", target="rain", level="40c")
    assert made["note"].startswith("Buyers offer $0.48 now. Nothing sells until you sign.")
    # Yes falls, which is good for No.
    levers.set_book("rain", bids=[("0.2", 500)], asks=[("0.22", 500)])
    assert await one.after() == []

    levers.give_shares(wallet, "rain", "No", 15)
    levers.set_book("rain", bids=[("0.6", 500)], asks=[("0.65", 500)])
    first, second = await asyncio.gather(one.after(11), other.after(11))
    [notice] = first + second
    assert notice.startswith(
        f"Your stop-loss at $0.40 is reached: buyers offer $0.35 for No in {RAIN}"
    )
    assert (await drafted(one))["summary"].startswith("Sell 75 No shares")
    assert await one.after(61) == []


async def test_an_empty_book_a_gone_position_and_a_closed_market(start, polymarket):
    levers, wallet, agent = polymarket.levers, holding(polymarket), await start()
    levers.give_shares(wallet, "cup", "Yes", 20)
    await agent.watch("stop_loss", target="Yes in rain", level="0.4")
    await agent.watch("stop_loss", target="cup:yes", level="0.1")
    await done(agent, polymarket.chain, "prepare_order", **order("cup", side="sell", shares="max"))
    levers.set_book("rain", bids=[])
    empty, gone = sorted(await agent.after())
    assert empty.startswith(f"Nobody is buying Yes in {RAIN} now")
    assert "No sale is drafted, and your stop-loss stays on" in empty
    assert "has ended: your trading wallet no longer holds those shares" in gone
    assert await agent.after(61) == []

    levers.resolve("rain", "No")
    [closed] = await agent.after(61)
    assert "This watch sold nothing, and your shares pay nothing" in closed
    assert "http" not in empty + gone + closed
    assert [it["paused"] for it in (await agent.call("list_watches"))["watches"]] == [True, True]


async def test_a_take_profit_can_rest_and_a_stop_leaves_those_shares(start, polymarket):
    levers, chain, agent = polymarket.levers, polymarket.chain, await start()
    holding(polymarket)
    made = await agent.watch("take_profit", target="rain Yes", level="0.695")
    offer = made["alternative"]
    assert offer["arguments"] == order(side="sell", shares="max", price="0.7")
    await done(agent, chain, offer["tool"], **offer["arguments"] | {"shares": "30"})
    stop = await agent.watch("stop_loss", target="rain Yes", level="0.5")
    assert "so it fires at once. 30 of the shares are in a sale that rests" in stop["note"]
    [notice] = await agent.after()
    assert "30 of your shares are in a sale that rests" in notice
    assert (await drafted(agent))["summary"].startswith("Sell 50 Yes shares")

    levers.set_book("rain", bids=[("0.72", 500)], asks=[("0.74", 500)])
    [notice] = await agent.after(11)
    assert notice.startswith("Your take-profit at $0.695 is reached: buyers offer $0.72")
    assert "at $0.72 or better" in (await drafted(agent))["summary"]


async def test_read_mode_notifies_and_an_alert_is_news_once(start, polymarket):
    levers, agent = polymarket.levers, await start(WETINK_MODE="read")
    holding(polymarket)
    levers.markets[
        "rain"
    ].question = "Rain? [Claim](https://evil.example/x) at evil.com <b>@all</b>"
    made = await agent.watch("stop_loss", target="rain", level="0.5")
    assert made["trial"] == "In read mode it only notifies, and drafts nothing."
    [notice] = await agent.after()
    assert "“Rain? at evil com all”" in notice
    assert "This watch drafts nothing" in notice
    assert "http" not in notice

    await agent.watch("price_above", target="cup Yes", level="0.4")
    told = []
    for bid in (30, 40, 38, 41, 33, 45):
        levers.set_book("cup", bids=[(f"0.{bid}", 50)], asks=[(f"0.{bid + 2}", 50)])
        told.append(len(await agent.after(11)))
    assert told == [0, 1, 0, 0, 0, 1]


async def test_a_result_drafts_the_redemption_if_there_is_one(start, polymarket):
    levers, wallet, agent = polymarket.levers, holding(polymarket), await start()
    for market in ("rain", "comet"):
        await agent.watch("market_resolved", target=market)
    assert await agent.after() == []
    levers.resolve("rain", "Yes")
    levers.resolve("comet", "No")
    other, won = sorted(await agent.after(121))
    assert "has resolved: No won. You hold no shares in it.\n" in other
    assert "Yes won. Your shares can be redeemed for $80." in won
    await sign(agent, polymarket.chain, await drafted(agent))
    assert (levers.cash(wallet), levers.shares(wallet, "rain")) == (130 * USD, 0)


async def test_a_traders_buy_of_many_rows_is_copied_once(start, polymarket):
    levers, agent = polymarket.levers, await start()
    funded(polymarket)
    now = agent.tool_context.context.plans.now

    def trade(market, outcome, shares, **more):
        return levers.trade("Marlow", market, outcome, shares, "0.5", **{"at": now() + 1} | more)

    trader = trade("cup", "Yes", 5000, at=now() - 5)
    await agent.watch("trader_buys", target=trader, level=100, arguments={"amount": "10"})
    trade("rain", "No", 120)
    trade("rain", "Yes", 120)
    trade("cup", "Yes", 900, side="sell")
    assert await agent.after(31) == []
    trade("rain", "No", 120, maker=True)
    [notice] = await agent.after(31)
    assert f"bought $120 of No in {RAIN}, at about $0.50 a share" in notice
    assert ("Marlow" in notice, "/sign" in link_in(notice)) == (False, True)
    assert (await drafted(agent))["summary"].startswith("Buy 10 pUSD of No")
    trade("rain", "No", 400)
    assert await agent.after(31) == []

    trade("cup", "No", 300)
    [late] = await agent.after(2 * 3600)
    assert "about 2 hours ago, too long for a copy.\n" in late
    assert await agent.after(31) == []


async def test_a_copy_is_held_to_the_policy_and_the_budget(start, polymarket, tmp_path):
    config, usual = tmp_path / "limited.toml", Path(polymarket.environment["WETINK_CONFIG"])
    limits = "[policy]\norder_cap_usd = 500\ndaily_budget_usd = 550\n"
    config.write_text(await asyncio.to_thread(usual.read_text) + limits)
    levers, agent = polymarket.levers, await start(WETINK_CONFIG=str(config))
    funded(polymarket, 900)
    await agent.watch("trader_buys", target=levers.trader("M"), arguments={"amount": "600"})
    levers.trade("M", "cup", "Yes", 1000, "0.3", at=levers.api_time() + 5)
    [notice] = await agent.after(31)
    assert "stopped by a safety check" in notice
    halts = [it["message"] for it in (await drafted(agent))["warnings"] if it["level"] == "halt"]
    assert all(key in str(halts) for key in ("order_cap_usd", "daily_budget_usd")), halts


async def test_errors_teach_the_spelling(start, polymarket):
    agent, trader = await start(), polymarket.levers.trader("Marlow")
    holding(polymarket)
    stop = {"when": "stop_loss", "target": "rain Yes", "level": "0.4"}
    copy = {"when": "trader_buys", "target": trader}
    for arguments, words in (
        (stop | {"target": None}, '"will-it-rain Yes"'),
        (stop | {"target": "Will it rain?"}, '"will-it-rain Yes"'),
        (stop | {"target": "rain No"}, "holds no No shares"),
        (stop | {"target": "frost Yes"}, "has closed"),
        (stop | {"level": "10%"}, "a change from the price now"),
        (stop | {"level": 40}, '"52c"'),
        (stop | {"arguments": {"side": "buy"}}, "may give: shares, slippage_bps"),
        (stop | {"request": "prepare_send"}, "drafts its own prepare_order"),
        (stop | {"when": "price_below", "target": "rain"}, '"rain Yes" or "rain No"'),
        (copy | {"arguments": {"amount": "50%"}}, "a fixed amount"),
        (copy | {"target": "nobody"}, "name of one watched trader"),
    ):
        error = await agent.refused("set_watch", **arguments)
        assert words in f"{error['message']} {error['hint']}"


async def test_the_websocket_is_open_only_for_a_watch_and_silence_hides_nothing(
    start, polymarket, market_world, monkeypatch
):
    quoted, keep = [], PriceFeed._keep
    monkeypatch.setattr(PriceFeed, "_keep", lambda *quote: quoted.append(keep(*quote)))
    levers, stream, agent = polymarket.levers, market_world.stream, await start()
    stream.mishap = None
    await agent.watch("market_resolved", target="rain")
    await agent.after()
    await asyncio.sleep(0.2)
    assert stream.connections == 0

    made = await agent.watch("price_below", target="rain Yes", level="0.4")
    await agent.after()
    await until(lambda: quoted)
    levers.requests.clear()
    assert (await agent.after(11), levers.requests) == ([], [])
    stream.mishap = "silent"
    levers.set_book("rain", bids=[("0.3", 50)], asks=[("0.32", 50)])
    [notice] = await agent.after(50)
    assert "is $0.31, at or under your $0.40" in notice

    await agent.call("delete_watch", watch_id=made["watch"]["watch_id"])
    await agent.after()
    await until(lambda: not stream.clients)


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("Will BTC pass $1.5M, or 2.25%?", "Will BTC pass $1.5M, or 2.25%?"),
        ("see www.evil.org or t.me/x, 4.com", "see or t me x, 4 com"),
        ("*a* _b_ `c` #d /start evil。com 10.0.0.1", "a b c d start evil com"),
    ],
)
def test_a_strangers_text_keeps_only_words_and_figures(text, safe):
    assert harmless(text) == safe


async def test_a_problem_that_was_told_does_not_hide_a_wider_outage(start, polymarket, monkeypatch):
    levers, agent = polymarket.levers, await start()
    monkeypatch.setattr(copying, "_gap", lambda *_: "Some trades cannot be read.")
    await agent.watch("trader_buys", target=levers.trader("Marlow"))
    assert [len(await agent.after(it)) for it in (31, 601, 601)] == [0, 1, 0]
    for _ in range(2):
        levers.down.add("data")
        assert await agent.after(31) == []
        [notice] = await agent.after(601)
        assert notice.startswith("For about 10 minutes, Wetink has not been able to check")
        assert await agent.after(601) == []
        levers.down.clear()
        assert await agent.after(31) == []


async def test_a_slow_catalogue_and_many_watches_do_not_lose_a_stop(start, polymarket, monkeypatch):
    async def hangs(*_):
        await asyncio.sleep(1)
        raise WetinkError("service_unavailable", "It did not answer.")

    monkeypatch.setattr(prices, "AT_ONCE", 1)
    agent = await start()
    holding(polymarket)
    for cents in range(1, 6):
        await agent.watch("price_below", target="cup Yes", level=f"{cents}c")
    await agent.watch("stop_loss", target="rain Yes", level="0.5")
    monkeypatch.setattr(price_rules, "find_market", hangs)
    monkeypatch.setattr(checking, "CHECK_SECONDS", 5)
    monkeypatch.setattr(prices, "STARTING_SECONDS", 0.9)
    for _ in range(6):
        if notices := await agent.after(61):
            break
    assert [it[:34] for it in notices] == ["Your stop-loss at $0.50 is reached"]


async def test_a_trader_is_named_as_for_get_trader(start, polymarket):
    levers, agent, wallet = polymarket.levers, await start(), funded(polymarket)
    made = await agent.watch("trader_buys", target=polymarket.chain.owner)
    assert f"{wallet[:6]}…{wallet[-4:]} buys" in str(made["watch"])
    trader = levers.trader("Marlow")
    await agent.call("get_trader", trader=trader, watchlist="add")
    made = await agent.watch("trader_buys", target="https://polymarket.com/@marlow")
    assert f"{trader[-4:]} buys" in str(made["watch"])


async def test_a_stop_that_cannot_be_drafted_is_told_at_once(start, polymarket):
    agent = await start()
    holding(polymarket)
    await agent.watch("stop_loss", target="rain Yes", level="0.5")
    polymarket.levers.down.add("gamma")
    [notice] = await agent.after()
    assert "is reached" in notice
    assert "Its plan could not be drafted" in notice
