"""Adding a wallet to an account, from the console, with one extension that changes account."""

from playwright.async_api import expect

from tests.support.hosting import hosted_node
from tests.support.members import ACCOUNTS, Key
from tests.support.oauth import signed_in_agent
from tests.support.portfolio import console_url


async def test_the_new_wallet_signs_and_then_one_of_the_account(environment, person, chain):
    first, wallet = Key(chain, chain.owner), person.wallet
    wallet.handlers["personal_sign"] = lambda *params: chain.rpc("personal_sign", *params)
    async with (
        hosted_node(environment | ACCOUNTS) as node,
        signed_in_agent(node.origin, first.address, first.sign_text) as agent,
    ):
        page = await person.open(await console_url(agent))
        await page.get_by_text("Link another wallet").click()
        await page.fill("#wallet-name", "Savings")
        await page.get_by_role("button", name="Continue").click()
        await expect(page.locator("#members")).to_have_text(chain.owner)
        await page.click("#sign")
        await expect(page.locator("#notice")).to_contain_text("is in this account already")
        await expect(page.locator("#hint")).to_contain_text("First switch account")

        wallet.act_for(chain.stranger)
        await page.click("#sign")
        await page.get_by_role("button", name="Approve").click()
        await expect(page.locator("#notice")).to_contain_text(f"Switch to {chain.owner}")
        assert len((await agent.call("wallet_status"))["wallets"]) == 1

        wallet.act_for(chain.owner)
        await page.get_by_role("button", name="Approve").click()
        await expect(page.locator("h1")).to_have_text("“Savings” is in the account")
        assert wallet.methods.count("personal_sign") == 2
        assert (await agent.deposit(wallet="Savings"))["owner"] == chain.stranger
        await page.get_by_text("Go to your console").click()
        await expect(page.locator("[data-wallet=Savings]")).to_contain_text(chain.stranger)

        # Removing it ends the console's old key, and this browser came only by the link.
        page.once("dialog", lambda dialog: dialog.accept())
        await page.get_by_role("button", name="Remove: Savings").click()
        await expect(page.locator("#refusal")).to_contain_text("The wallet is removed")
        page = await person.open(await console_url(agent))
        await expect(page.locator("#linked")).to_contain_text("One wallet is linked")
