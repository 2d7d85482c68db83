"""Nothing is shared until the person says so, and there is always a way by hand."""

import asyncio
import os

import pytest
from playwright.async_api import expect

from tests.support.portfolio import console_url
from tests.wetink.command import started


@pytest.fixture
async def agent(start_agent):
    return await start_agent(WETINK_OWNER="")


async def link(agent):
    return (await agent.call("wallet_connect"))["url"]


async def linked_owner(agent):
    return (await agent.call("wallet_status"))["owner"]


async def test_the_picked_wallet_is_shared_on_a_click_and_once(agent, person, new_person, chain):
    person.wallet.connected = True
    second = await person.add_wallet("<b>Second</b>")
    second.account = chain.stranger
    url = await link(agent)
    page = await person.open(url)
    await expect(page.locator("#address")).to_have_text(chain.owner.lower())
    await page.get_by_label("<b>Second</b>").check()
    assert (await linked_owner(agent), second.connected) == (None, False)

    rival = await (await new_person()).open(await link(agent))
    await expect(rival.locator("#share")).to_be_enabled()
    await page.click("#share")
    await expect(page.locator("h1")).to_have_text("Wetink has your address")
    assert await linked_owner(agent) == chain.stranger

    # Every tab follows the wallet that is linked now, and claims only what it shared itself.
    await expect(rival.locator("h1")).to_have_text("This link has been used")
    await expect(rival.locator("#address")).to_have_text(chain.stranger)
    await expect(rival.locator("#share")).to_be_hidden()
    await agent.tool_context.context.connections.link(chain.owner)
    await expect(page.locator("h1")).to_have_text("This link has been used")
    await expect(page.locator("#address")).to_have_text(chain.owner)


async def test_a_silent_wallet_gets_a_hint_and_the_address_can_be_typed(agent, person, chain):
    answer = asyncio.Event()

    async def late():
        await answer.wait()
        return person.wallet.connect()

    person.wallet.handlers["eth_requestAccounts"] = late
    page = await person.open(await link(agent))
    await page.click("#share")
    await expect(page.locator("#hint")).to_contain_text("Open your wallet and answer it")
    for typed, words in [
        ("0x1234…abcd; rm", "An Ethereum address is 0x and 40"),
        ("0x" + chain.stranger[2:].swapcase(), "probably mistyped"),
        ("0x" + "0" * 40, "no one's wallet"),
    ]:
        await page.fill("#typed", typed)
        await page.press("#typed", "Enter")
        await expect(page.locator("#notice")).to_contain_text(words)
        await expect(page.locator("#by-hand")).to_be_hidden()
    await page.fill("#typed", f" {chain.stranger.lower()} ")
    await page.get_by_role("button", name="Use this address").click()
    await expect(page.locator("h1")).to_have_text("Wetink has your address")

    answer.set()
    await expect(page.locator("#share")).to_have_text("Share my address")
    await expect(page.locator("h1")).to_have_text("Wetink has your address")
    assert await linked_owner(agent) == chain.stranger


async def test_with_no_link_it_needs_the_console_and_replaces_no_wallet(agent, person, owner):
    url = await console_url(agent)
    page = await person.open(url.partition("#")[0] + "connect")
    await expect(page.locator("h1")).to_have_text("This page opens with a link")
    await expect(page.locator("#lede code")).to_contain_text("WETINK_CONFIG=")

    await agent.tool_context.context.connections.link(owner)
    await expect((await person.open(url)).locator("#owner")).to_have_text(owner)
    await page.reload()
    await expect(page.locator("h1")).to_have_text("A wallet is already linked")
    await expect(page.locator("#controls")).to_be_hidden()


async def test_an_expired_or_damaged_link_shares_nothing(agent, person):
    url = await link(agent)
    agent.clock.ahead = 601
    for address, title in [(url, "This link has expired"), (url[:-1], "This link does not work")]:
        page = await person.open(address)
        await expect(page.locator("h1")).to_have_text(title)
        await expect(page.locator("#share")).to_be_hidden()
    assert await linked_owner(agent) is None


async def test_when_sharing_fails_the_command_can_be_pasted(start_agent, new_person, owner):
    # A database's URL may hold a password, so no command carries one.
    agent = await start_agent(WETINK_OWNER="", WETINK_DATABASE_URL="")
    person = await new_person(permissions=["clipboard-read", "clipboard-write"])
    wallet = person.wallet
    page = await person.open(await link(agent))
    for answer, words in [
        (wallet.reject, "You declined"),
        (lambda: wallet.handlers.update(eth_accounts=lambda: ["hello"]), "no Ethereum address"),
    ]:
        wallet.handlers["eth_requestAccounts"] = answer
        await page.click("#share")
        await expect(page.locator("#notice")).to_contain_text(words)
        await expect(page.locator("#by-hand")).to_be_hidden()

    wallet.handlers["eth_accounts"] = lambda: [owner]
    await page.route("**/api/connect/share", lambda route: route.abort())
    await page.click("#share")
    await page.click("#copy")
    await expect(page.locator("#copy")).to_have_text("Copied")
    assert await linked_owner(agent) is None
    command = await page.evaluate("navigator.clipboard.readText()")
    async with started("sh", "-c", command, environment={"PATH": os.defpath}, cwd="/") as shell:
        assert (await shell.finish(), shell.stdout) == (0, f"Linked {owner}\n")
    assert await linked_owner(agent) == owner
    await expect(page.locator("h1")).to_have_text("Wetink has your address")


async def test_without_a_wallet_the_page_says_what_to_do(agent, new_person):
    page = await (await new_person(test_wallet=False)).open(await link(agent))
    await expect(page.locator("#notice")).to_contain_text("No wallet found")
    await expect(page.locator("#typed")).to_be_visible()
    await expect(page.locator("#share")).to_be_disabled()
