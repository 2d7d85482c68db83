"""The console's Polymarket section, and revoking the credentials there."""

from playwright.async_api import expect

from tests.browser.test_console import MARKUP, open_console
from tests.planner.venues.polymarket.accounts import busy_account, leaks
from tests.support.axe import violations


async def test_it_shows_the_account_and_revokes_the_credentials(
    start_market_agent, market_person, polymarket
):
    levers = polymarket.levers
    agent = await start_market_agent(WETINK_OWNER=polymarket.chain.owner)
    safe, resting = await busy_account(agent, levers)
    levers.markets["rain"].question = MARKUP
    page = await open_console(agent, market_person)
    section = page.locator("#markets")
    await expect(section).to_contain_text(f"Cash{levers.cash(safe) // 10**6} pUSD")
    await expect(section).to_contain_text("Open buys commit 27 pUSD")
    await expect(section).to_contain_text("To redeem$30.00")
    await expect(section.locator("[data-status=lost]")).to_contain_text("8 No shares at $0.00$0.00")
    await expect(section.locator("[data-status=lost]")).to_contain_text("Cost $4.00")
    await expect(page.locator("#market-orders")).to_contain_text("another app may stay open")
    await expect(page.locator("#market-orders li")).to_have_text(
        f"{MARKUP}Buy 100 Yes shares at $0.4540 filled · until cancelled"
    )
    await expect(page.locator("#credentials-warning")).to_be_visible()
    assert await violations(page) == []
    async with page.expect_response("**/api/console/markets") as reply:
        await page.click("#reload")
    assert leaks(levers, await (await reply.value).text()) == []

    url = page.url + "api/console/revoke-credentials"
    keyless = await agent.http.post(url, json={"key": "x"}, headers={"origin": page.url[:-1]})
    assert keyless.json()["code"] == "no_access"
    levers.down.add("clob")
    await page.click("#revoke")
    await expect(page.locator("#revoked")).to_contain_text("The credentials may still work")
    await expect(page.locator("#credentials-state")).to_have_text("Held")
    assert [each.revoked for each in levers.credentials] == [False, False]

    levers.down.clear()
    await page.click("#revoke")
    await expect(page.locator("#revoked")).to_contain_text("Resting orders stay on the book")
    await expect(page.locator("#revoked")).to_be_focused()
    await expect(page.locator("#revoke")).to_be_hidden()
    await expect(section).to_contain_text("holds no Polymarket credentials")
    await expect(page.locator("#market-orders")).to_contain_text("Unknown")
    assert [each.revoked for each in levers.credentials] == [True, True]
    assert levers.orders[resting].status == "LIVE"
    await page.set_viewport_size({"width": 360, "height": 700})
    assert await violations(page) == []


async def test_it_is_absent_while_the_venue_is_off(start_market_agent, market_person, polymarket):
    page = await open_console(await start_market_agent(WETINK_VENUES=""), market_person)
    await expect(page.locator("#markets")).to_have_count(0)
    assert polymarket.levers.requests == []
