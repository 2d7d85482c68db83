"""From a vault on an EVM chain to a wallet on Solana, which is saved on the way."""

from playwright.async_api import expect

from sandbox.solana.addresses import named, token_address
from tests.planner.products.cash_out.stories import USDC, invest, raw
from tests.support.portfolio import console_url

ANN = named("Ann")


async def test_a_cash_out_from_a_vault_arrives_on_solana(agent, person, chain, solana):
    iris = chain.services.bridge
    iris.stage_seconds, iris.forwarding = 0, "fails"
    invest(chain, chain.addresses.vault, 1_000 * USDC)
    asked = {"chain": 31337, "to_chain": "solana", "from_vault": "sbVault", "amount": "500"}
    halted = await agent.call("prepare_cash_out", **asked, receiver=ANN)
    assert halted["status"] == "halted"
    page = await person.open(await console_url(agent))
    await page.locator("#receivers").get_by_text("Look at it").click()
    await page.fill("#save-label", "Ann")
    await page.click("#save-sign")
    await expect(page.locator("#receiver-saved")).to_contain_text("Saved as “Ann”")

    plan = await agent.call("prepare_cash_out", **asked, receiver="Ann")
    page = await person.open(await agent.link(plan))
    await expect(page.locator("main")).to_contain_text(f"{token_address(ANN)}, the USDC account")
    await expect(page.locator("main")).to_contain_text("opening the receiver's USDC account")
    await page.get_by_role("checkbox").check()
    await page.click("#sign")
    await expect(page.locator("#outcome")).to_contain_text("It has not arrived", timeout=30_000)
    await expect(page.locator("#steps")).to_contain_text("held up")

    iris.forward()
    await expect(page.locator("#outcome")).to_contain_text("The chain confirms it", timeout=30_000)
    assert solana.token_balance(ANN) == raw(plan["breakdown"]["least_received"])
