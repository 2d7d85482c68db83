"""A vault's risks on the signing page."""

from playwright.async_api import expect

from scripts.scenes.studio import JARGON
from tests.browser.pages import open_plan
from tests.planner.venues.erc4626.makers import listing, troubled_vault


async def test_what_is_grave_is_not_in_the_fold(start_agent, world, tmp_path, chain, person):
    vault = troubled_vault(chain)
    vault.warnings.append(("<b>markup</b>", "RED"))
    agent = await start_agent(WETINK_CONFIG=listing(world, tmp_path, vault))
    page = await open_plan(agent, person, await agent.deposit(vault="bold"))
    alerts = page.locator("#risk-alerts .notice")
    await expect(alerts).to_contain_text(["“oracle unusable”, “<b>markup</b>”", "25,000 USDC"])
    await expect(page.locator("#risk-lines")).to_be_hidden()
    await page.click("#risk-title")
    lines = await page.inner_text("#risk-lines")
    for words in ("A single key", "3 days", "15% of gains", "2.5% in the last 60 days"):
        assert words in lines
    assert not JARGON.search(lines)

    chain.services.down |= {"morpho"}
    agent.clock.ahead += 301
    await page.reload()
    await expect(page.locator("#risk-title")).to_contain_text("Some facts could not be read")
    await expect(alerts).to_contain_text(["25,000 USDC"])
    assert "HTTP" not in await page.text_content("#risk-lines")
    await expect(page.locator("#sign")).to_be_enabled()


async def test_an_ordinary_deposit_raises_no_alert_and_an_exit_has_no_risks(agent, chain):
    caller = await agent.caller(await agent.deposit())

    async def risk(of):
        return (await of.ok("risk"))["risk"]

    words = await risk(caller)
    assert (words["title"], words["alerts"]) == ("What are the risks of sbUSD?", [])
    await caller.sign_all(chain)
    assert await risk(await agent.caller(await agent.withdraw(amount="5"))) is None
    move = {"chain": 31337, "from_vault": "sbUSD", "to_vault": "sbVault", "amount": "5"}
    words = await risk(await agent.caller(await agent.call("prepare_move", **move)))
    assert words["title"] == "What are the risks of sbVault?"
