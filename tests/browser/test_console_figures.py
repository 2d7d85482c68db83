"""The console's pages of plans, its APY and charts, and a change of wallet."""

from playwright.async_api import expect

from tests.browser.test_console import open_console
from tests.planner.products.vaults.reads.stories import USDC, hold_staked, omit_rewards
from tests.planner.venues.autopools.envelopes import hold_shares
from tests.support.portfolio import sign
from tests.support.proxy import rpc_error
from webapp import console_plans


async def test_the_apy_follows_the_stake_and_a_chart_is_read_by_touch(
    agent, person, chain, monkeypatch
):
    hold_shares(chain, 1_234_560_000)
    page = await open_console(agent, person)
    await expect(page.locator("#total .number")).to_have_text("$1,234.56")
    apy = page.locator(".charts h4 b")
    await expect(apy).to_have_text("6.1% APY")
    await expect(page.locator(".apy-note")).to_contain_text("would add 1.2%")

    chart, readout = page.locator("#positions .line svg"), page.locator("#positions .line output b")
    first, last = await page.locator("#positions .line p b").all_inner_texts()
    await chart.scroll_into_view_if_needed()
    box = await chart.bounding_box()
    screen = await page.context.new_cdp_session(page)
    finger = [{"x": box["x"] + 1, "y": box["y"] + 20}]
    await screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": finger})
    await screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    await expect(readout).to_have_text(first)
    await chart.press("End")
    await expect(readout).to_have_text(last)

    hold_staked(chain, USDC)
    await page.click("#reload")
    await expect(apy).to_have_text("7.3% APY")
    await sign(agent, chain, await agent.withdraw(amount="100"))
    await expect(apy).to_have_text("6.1% to 7.3% APY")
    await expect(page.locator("#wallet")).to_contain_text("you need do nothing")
    await expect(page.locator("#allowances")).to_have_count(0)
    omit_rewards(monkeypatch)
    await page.click("#reload")
    await expect(apy).to_have_text("At least 6.1% APY")


async def test_lists_page_back_and_no_money_shows_under_another_wallet(
    start_agent, new_proxy, person, chain, owner, monkeypatch
):
    for size in ("WAITING_PAGE", "SIGNED_PAGE"):
        monkeypatch.setattr(console_plans, size, 1)
    proxy = new_proxy()
    agent = await start_agent(WETINK_OWNER="", WETINK_RPC_31337=proxy.url)
    connections = agent.tool_context.context.connections
    await connections.link(owner)
    signed = [await sign(agent, chain, await agent.deposit(amount)) for amount in ("100", "200")]
    waiting = [await agent.deposit(amount) for amount in ("1", "2", "3")]
    page = await open_console(agent, person)
    for section, plans in (("#waiting", waiting), ("#signed", signed)):
        row = page.locator(f"{section} [data-plan]")
        for button, order in (("Older", plans[-2::-1]), ("Newer", plans[1:])):
            for plan in order:
                await page.locator(section).get_by_role("button", name=button).click()
                await expect(row).to_have_attribute("data-plan", plan["plan_id"])
            await expect(page.locator(section).get_by_role("button", name=button)).to_have_count(0)

    await expect(page.locator("#total")).to_contain_text("$300.00")
    proxy.overrides["*"] = lambda _: rpc_error(-32000, "down")
    await connections.link(chain.stranger)
    await expect(page.locator("#owner")).to_have_text(chain.stranger)
    await expect(page.locator("#total")).to_have_count(0)
    await expect(page.locator("#positions-problem")).to_contain_text("This could not be read")
    for section in ("#positions", "#wallet", "#history"):
        await expect(page.locator(section)).not_to_contain_text("USDC")
