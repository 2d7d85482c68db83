"""Every page says when the config file is broken or a restart is due, and stops when it is not."""

from playwright.async_api import expect

from tests.planner.config.editing import ConfigFile


async def test_each_page_says_what_is_wrong(start_agent, person, world, tmp_path):
    config = ConfigFile(world, tmp_path / "<b>.toml").write()
    agent = await start_agent(**config.variables)
    link, origin = (
        await agent.link(await agent.deposit()),
        (await agent.tool_context.page_origin()).origin,
    )
    config.write(top="allow_force = true")
    await agent.call("wallet_status")
    config.write("plan_cap_usd =")
    for url in (f"{origin}/", f"{origin}/setup", f"{origin}/connect", link):
        page = await person.open(url)
        notices = page.locator("#config-notices .notice")
        await expect(notices).to_contain_text(["<b>.toml is not TOML", "change to allow_force"])
    config.write()
    await expect(page.locator("#config-notices")).to_be_hidden(timeout=15_000)
