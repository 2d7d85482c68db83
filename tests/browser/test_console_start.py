"""What the console suggests, and how its link is revoked."""

from playwright.async_api import expect

from tests.support.portfolio import build_portfolio, console_url

PLANS = {"Claim my rewards", "Revoke my leftover allowances"}


async def test_read_mode_suggests_no_plan(start_agent, new_person, chain):
    writer, person = await start_agent(), await new_person()
    await build_portfolio(writer, chain)
    state = writer.tool_context.context.settings.state_dir
    reader = await start_agent(WETINK_MODE="read", WETINK_STATE_DIR=f"{state}-reader")
    for agent, expected in [(writer, PLANS), (reader, set())]:
        page = await person.open(await console_url(agent))
        await expect(page.locator("#allowances")).to_be_visible()
        suggested = await page.locator("q:visible").all_inner_texts()
        assert {it for it in suggested if it in PLANS or it.startswith("Deposit")} == expected


async def test_revoking_locks_every_browser_out(agent, new_person):
    url = await console_url(agent)
    page, other = [await (await new_person()).open(url) for _ in range(2)]
    await expect(other.locator("#wallet")).to_contain_text("USDC")
    await page.get_by_text("Has someone else got").click()
    await page.get_by_role("button", name="Revoke the link").click()
    await expect(page.locator("#refusal")).to_contain_text("The old link is revoked")
    await expect(other.locator("#locked")).to_be_visible()
    await expect(other.locator("#console")).to_have_count(0)

    await page.goto(await console_url(agent))
    await expect(page.locator("#wallet")).to_contain_text("USDC")
