"""Signing in from an app on another site, and disconnecting it in the console."""

import httpx
from playwright.async_api import expect

from tests.support.axe import violations
from tests.support.hosting import hosted_node
from tests.support.members import ACCOUNTS, Key
from tests.support.oauth import REDIRECT, App, query_of, signed_in_agent
from tests.webapp.oauth.server import error

NAME = "Helper &amp; <img src=x onerror=alert(1)"


async def arrive(person, app):
    """By a link on the app's own site, since a browser treats cookies differently then."""
    link = f'<a href="{app.authorize_url()}">Connect</a>'
    await person.profile.route(
        "https://app.example/**", lambda route: route.fulfill(content_type="text/html", body=link)
    )
    page = await person.open("https://app.example/")
    await page.click("a")
    await expect(page.locator("#host")).to_have_text("app.example")
    return page


async def answer_at(page):
    await page.wait_for_url(f"{REDIRECT}?*")
    return query_of(page.url)


async def test_a_person_declines_signs_in_and_disconnects(environment, person, new_person, chain):
    wallet = person.wallet
    async with hosted_node(environment | ACCOUNTS) as node, httpx.AsyncClient() as http:
        app = await App(http, node.origin).register(client_name=NAME)
        page = await arrive(person, app)
        await expect(page.locator("#client")).to_have_text("“Helper amp img src x onerror alert 1”")
        assert await violations(page) == []
        link = page.url
        forwarded = await (await new_person()).open(link)
        await expect(forwarded.locator("#ending")).to_contain_text("begun in another browser")
        await expect(forwarded.locator("#sign-in")).to_be_hidden()
        await page.click("#decline")
        assert (await answer_at(page))["error"] == "access_denied"
        await page.goto(link)
        await expect(page.locator("h1")).to_have_text("This sign-in is over")

        page = await arrive(person, app)
        assert "eth_requestAccounts" not in wallet.methods
        sign, wallet.handlers["personal_sign"] = wallet.handlers["personal_sign"], wallet.reject
        await page.click("#sign-in")
        await expect(page.locator("#notice")).to_contain_text("You are not signed in")
        assert wallet.methods.count("personal_sign") == 1
        await expect(page.locator("#signer")).to_contain_text(chain.owner, ignore_case=True)
        wallet.handlers["personal_sign"] = sign
        await page.click("#sign-in")
        tokens = (await app.exchange((await answer_at(page))["code"])).json()
        tokens = (await app.refresh(tokens)).raise_for_status().json()

        await page.goto(node.origin)
        row = page.locator("[data-app]")
        for shown in ("app.example", "“Helper amp img", chain.owner):
            await expect(row).to_contain_text(shown)
        assert await violations(page) == []
        page.on("dialog", lambda dialog: dialog.accept())
        await row.get_by_role("button", name="Disconnect").click()
        await expect(page.locator("#apps")).to_contain_text("No app is connected")
        assert error(await app.refresh(tokens)) == "invalid_grant"


async def test_a_browser_that_came_by_the_link_is_told_why_it_is_locked_out(environment, person):
    elsewhere = Key()
    async with hosted_node(environment | ACCOUNTS) as node:
        async with signed_in_agent(node.origin, elsewhere.address, elsewhere.sign_text) as agent:
            page = await person.open((await agent.call("wallet_status"))["console_url"])
        page.on("dialog", lambda dialog: dialog.accept())
        await page.locator("[data-app]").get_by_role("button", name="Disconnect").click()
        await expect(page.locator("#refusal")).to_contain_text("The app is disconnected")
        await expect(page.locator("#console")).to_have_count(0)
