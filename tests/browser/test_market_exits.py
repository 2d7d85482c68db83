"""A stop-loss from the falling price to the signed sale, and the console's part in it."""

import asyncio

import pytest
from playwright.async_api import expect

from planner.tools import watcher
from planner.venues.polymarket import watchlist
from planner.venues.polymarket.watches import prices
from tests.browser.pages import expect_confirmed
from tests.browser.test_console import MARKUP, open_console
from tests.planner.products.watches.test_schedules import link_in
from tests.planner.venues.polymarket.stories import USD, order
from tests.planner.venues.polymarket.watching import holding, until
from tests.support.axe import violations


@pytest.fixture
def stream(market_world):
    market_world.stream.reset()
    yield market_world.stream
    market_world.stream.reset()


@pytest.mark.parametrize("websocket", ["up", "down"])
async def test_the_price_falls_through_a_stop_and_the_notices_link_sells(
    websocket, stream, polymarket, start_market_agent, market_person, inbox, monkeypatch
):
    levers, wallet, is_up = polymarket.levers, holding(polymarket, 40), websocket == "up"
    stream.mishap = None if is_up else "down"
    monkeypatch.setattr(watcher, "ROUND_SECONDS", 0.2)
    # Only one way of hearing of the fall is left open.
    monkeypatch.setattr(prices, "READING_SECONDS", 3600)
    monkeypatch.setattr(prices, "POLL_SECONDS", 3600 if is_up else 1)
    agent = await start_market_agent(WETINK_NOTIFY=inbox.url)
    made = await agent.call("set_watch", when="stop_loss", target="rain Yes", level="0.45")
    levers.requests.clear()
    await until(lambda: ("gamma", "GET", "/markets/501") in levers.requests)
    await asyncio.sleep(0.5)
    assert inbox.take() == []

    levers.set_book("rain", bids=[("0.40", 500)], asks=[("0.42", 500)])
    [notice] = await until(inbox.take)
    assert notice.startswith("Your stop-loss at $0.45 is reached: buyers offer $0.40 for Yes")
    for words in (made["note"], notice):
        assert "Nothing sells until you sign. The price can jump past your stop" in words
    assert (levers.posted, stream.connections) == ([], int(is_up))

    # Once, the price has moved on by the time that the link is opened.
    cents = 40 if is_up else 30
    levers.set_book("rain", bids=[(f"0.{cents}", 500)])
    page = await market_person.open(link_in(notice))
    if not is_up:
        await page.click("#accept")
    await expect(page.locator("#sign")).to_be_visible()
    for box in await page.locator("#warnings input").all():
        await box.check()
    await page.click("#sign")
    await expect_confirmed(page)
    fee = 40 * USD * 5 * cents * (100 - cents) // 100**3
    assert levers.cash(wallet) == 50 * USD + 40 * USD * cents // 100 - fee
    assert (levers.shares(wallet, "rain"), len(levers.posted), inbox.take()) == (0, 1, [])
    await until(lambda: not stream.clients)


async def test_the_console_shows_charts_exits_the_watchlist_and_paper(
    polymarket, market_agent, market_person
):
    agent, levers = market_agent, polymarket.levers
    holding(polymarket)
    await agent.call("set_watch", when="stop_loss", target="rain", level="0.4")
    await watchlist.watch(agent.tool_context.context, levers.trader("Marlow"), MARKUP)
    await agent.call("paper_order", **order("comet", amount="10"))
    page = await open_console(agent, market_person)
    await expect(page.locator("#market-exits")).to_contain_text("offer $0.40 or less for Yes")
    for place in ("#market-exits", "#watches"):
        await expect(page.locator(place)).to_contain_text("Nothing sells until you sign")
    await expect(page.locator("#market-watchlist")).to_contain_text(MARKUP)
    await expect(page.locator("#market-paper")).to_contain_text("Not real money")
    await expect(page.locator("#market-paper li")).to_contain_text("80 Yes sharesWould fetch $9.60")
    await expect(page.locator("#market-positions li")).to_have_count(1)
    await expect(page.locator("#market-positions .line")).to_contain_text("$0.51")
    assert await violations(page) == []
    async with page.expect_response("**/api/console/markets"):
        await page.click("#reload")
    assert levers.requests.count(("data", "GET", "/v2/prices-history")) == 1
