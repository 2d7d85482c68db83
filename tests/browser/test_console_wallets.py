"""Several wallets in the console."""

from decimal import Decimal

from playwright.async_api import expect

from tests.browser.test_console import open_console
from tests.support.wallets import three_wallets


async def test_it_shows_each_wallet_and_the_total_and_links_another(start_agent, person, chain):
    agent = await start_agent(WETINK_OWNER="")
    addresses = await three_wallets(agent, chain)
    found = await agent.call("get_positions")
    page = await open_console(agent, person)
    card = {name: page.locator(f'[data-wallet="{name}"]') for name in (*addresses, "Kid's")}
    total = Decimal(found["all_wallets"]["usd"])
    await expect(page.locator("#all-wallets")).to_contain_text(f"${total:,.2f}")
    for each in (found, *found["other_wallets"]):
        usd = Decimal(each["total"]["usd"])
        await expect(card[each["wallet"]]).to_contain_text(f"${usd:,.2f}")
    await expect(page.locator("#total")).to_contain_text("$1,000")
    await expect(page.locator("#signed li").first).to_contain_text("Wallet “Family Safe”")

    await page.get_by_label("Show: Phone").click()
    await expect(page.locator("#positions-title")).to_have_text("Positions of “Phone”")
    await expect(page.locator("#total")).to_contain_text("$250.50")
    # The wallet on show is removed, so the default's figures come back under the default's name.
    page.once("dialog", lambda dialog: dialog.accept())
    await page.get_by_label("Remove: Phone").click()
    await expect(page.locator("#positions-title")).to_have_text("Positions of “main”")
    await expect(page.locator("#total")).to_contain_text("$1,000")
    await page.get_by_label("Make default: Family Safe").click()
    await expect(page.locator("#total")).to_contain_text("$4,000")
    assert (await agent.deposit())["owner"] == addresses["Family Safe"]

    await page.click("text=Link another wallet")
    await page.fill("#wallet-name", "MAIN")
    await page.click("#link-another button")
    await expect(page.locator("#linked-problem")).to_contain_text("already called")
    await page.fill("#wallet-name", "Kid's")
    await page.click("#link-another button")
    await expect(page.locator("#naming")).to_have_text("It will be linked as “Kid's”.")
    person.wallet.account = chain.stranger
    await page.click("#share")
    await page.click("#to-console a")
    await expect(card["Kid's"]).to_contain_text(chain.stranger)

    page = await person.open((await agent.deposit(wallet="kid's"))["url"])
    await expect(page.locator("#facts")).to_contain_text("Your wallet “Kid's”, which signs")

    # A link that would make Wetink forget a wallet says so first.
    page = await person.open((await agent.call("wallet_connect", name="main"))["url"])
    await expect(page.locator("#naming")).to_contain_text(f"now called “main”: {chain.owner}")

    page = await person.open((await agent.call("wallet_connect", name="Ledger"))["url"])
    await page.click("#share")
    await expect(page.locator("#naming")).to_contain_text("linked already, as “Kid's”")
