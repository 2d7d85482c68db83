"""axe-core finds nothing serious or critical on any page, in light or in dark."""

import pytest
from playwright.async_api import expect

from tests.support.accounts.safe import Safe
from tests.support.axe import violations
from tests.support.portfolio import build_portfolio, console_url

READ = "#console:not(:has(.loading))"


async def audit(page, once):
    """`once` is a selector that shows that the page has reached the state."""
    await expect(page.locator(once).first).to_be_visible()
    assert await violations(page) == [], once


async def test_the_console(agent, person, chain):
    url = await console_url(agent)
    await audit(await person.open(url[:-1]), "#refusal")
    page = await person.open(url)
    await audit(page, READ)
    await build_portfolio(agent, chain)
    await page.reload()
    await audit(page, READ)
    await page.set_viewport_size({"width": 360, "height": 700})
    await audit(page, ".ring")

    await page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    with pytest.raises(AssertionError, match="button-name"):
        await audit(page, READ)


async def test_the_signing_page(agent, person, chain):
    prompts = person.wallet.hold()
    await person.add_wallet("Another wallet")
    url = await agent.link(await agent.deposit())
    page = await person.open(url)
    await page.click("#details summary")
    await audit(page, "#sign:enabled")
    chain.move_price(chain.addresses.usd_pool, 200)
    await page.reload()
    await audit(page, "#accept")

    await page.click("#accept")
    await page.click("#sign")
    (await prompts.get()).set_result(person.wallet.send)
    prompt = await prompts.get()
    await audit(page, "[data-state=confirmed] + [data-state=asked]")
    await page.route("**/api/**", lambda route: route.abort())
    prompt.set_result(person.wallet.send)
    await audit(page, "#hashes")
    await page.unroute("**/api/**")
    await audit(page, "[data-status=confirmed]")

    review = await agent.withdraw(amount="250", receiver=chain.stranger)
    page = await person.open(await agent.link(review))
    await audit(page, "#warnings input")
    await page.click("#decline")
    await audit(page, "[data-status=cancelled]")
    await audit(await person.open(url[:-1]), "text=does not work")


async def test_the_signing_page_of_a_safe(start_agent, person, chain):
    safe = Safe(chain)
    agent = await start_agent(WETINK_OWNER=safe.address)
    page = await person.open(await agent.link(await agent.deposit()))
    await audit(page, "#own-safe")
    await page.fill("#own-safe", safe.address)
    await page.click("#export")
    await page.click("#stuck summary")
    await audit(page, "#summary")


async def test_the_connect_page(start_agent, new_person):
    agent = await start_agent(WETINK_OWNER="")
    url = (await agent.call("wallet_connect"))["url"]
    await audit(await (await new_person(test_wallet=False)).open(url), "#typed")
    page = await (await new_person()).open(url)
    await audit(page, "#share:enabled")
    await page.click("#share")
    await audit(page, "text=has your address")
