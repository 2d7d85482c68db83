"""The signing page with what Taho and Rivet really do. `test_first_hour.py` has Taho's deposit."""

from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, open_plan
from tests.planner.venues.polymarket.stories import funded, order
from tests.support.axe import violations
from tests.support.extensions import Rivet, Taho, install


async def test_a_wallet_that_cannot_switch_is_told_which_chain(agent, new_person, approved):
    person = await new_person(test_wallet=False)
    rivet = await install(Rivet, person)
    rivet.chain_id = 1
    page = await open_plan(agent, person, await agent.deposit())
    await page.click("#sign")
    await expect(page.locator("#notice")).to_contain_text("choose Sandbox (chain 31337)")
    await expect(page.locator("#sign")).to_have_text("Choose Sandbox in your wallet first")
    await expect(page.locator("#other-host")).to_be_hidden()
    assert "RPC" not in await page.inner_text("main")

    # With no event, and by way of another wrong chain.
    rivet.chain_id = 10
    await expect(page.locator("#notice strong")).to_have_text("Your wallet is on another network")
    await expect(page.locator("#notice")).to_contain_text("choose Sandbox (chain 31337)")
    rivet.chain_id = 31337
    await expect(page.locator("#notice")).to_contain_text("Your wallet is on Sandbox now")
    assert rivet.asked == []
    await page.click("#sign")
    await expect_confirmed(page)


async def test_an_order_that_taho_cannot_show_says_what_to_compare(
    polymarket, market_agent, new_person
):
    funded(polymarket)
    person = await new_person(test_wallet=False)
    person.wallet.chain = polymarket.chain
    taho = await install(Taho, person)
    prompts = taho.hold()
    plan = await market_agent.call("prepare_order", **order(amount="5"))
    page = await open_plan(market_agent, person, plan)
    await page.get_by_role("link", name="Open this page on localhost").click()
    await expect(page.locator("#other-host")).to_be_hidden()
    await expect(page.locator("#drift")).to_have_attribute("data-drift", "none")
    for box in await page.locator("#warnings input").all():
        await box.check()
    await expect(page.locator("#compare")).to_be_hidden()
    await page.click("#sign")

    compared = []
    while "TypedDataSign" not in compared:
        prompt = await prompts.get()
        shown = taho.prompt_shows()
        if any("[object Object]" in value for value in shown.values()):
            await expect(page.locator("#compare")).to_contain_text(f"Type{shown['Type']}")
            names = await page.locator("#compare dt").all_inner_texts()
            *rows, _hash = zip(
                names, await page.locator("#compare dd").all_inner_texts(), strict=True
            )
            assert len(rows) == 3
            assert dict(rows).items() <= shown.items()
            compared.append(shown["Type"])
        if "TypedDataSign" in compared:
            assert await violations(page) == []
        prompt.set_result(taho.sign)
    await expect(page.locator("main")).to_have_attribute("data-status", "confirmed")
    await expect(page.locator("#compare")).to_be_hidden()
