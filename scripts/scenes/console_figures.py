"""The console with long lists, ETH, claimed rewards, and holdings that are not all staked."""

from playwright.async_api import Route

from scripts.scenes.studio import WIDE, Studio
from tests.support.portfolio import console_url, sign
from tests.support.stories import pass_time

READ = "#console:not(:has(.loading))"


async def console_figures(studio: Studio) -> None:
    agent, chain = studio.agent, studio.chain
    await sign(agent, chain, await agent.deposit("1234.56"))
    await sign(agent, chain, await agent.deposit("40", vault="sbVault"))
    pass_time(chain, 600)
    await sign(agent, chain, await agent.call("prepare_claim", chain=31337))
    await sign(agent, chain, await agent.withdraw(amount="777.12"))
    await sign(agent, chain, await agent.deposit("1.5", vault="sbETH", token="ETH", stake=False))
    await sign(agent, chain, await agent.withdraw(vault="sbETH", shares="0.5", token="ETH"))
    page = await (await studio.person()).open(await console_url(agent))
    await page.locator(".line svg").first.click()
    await studio.shoot(page, "console-figures", READ, WIDE)

    for amount in range(1, 13):
        await agent.deposit(str(amount))
    for section in ("#waiting", "#signed"):
        await page.locator(section).get_by_role("button", name="Older").click()
    await studio.shoot(page, "console-older", "#signed :text('Newer')", WIDE)

    async def relinked(route: Route) -> None:
        answer = await (await route.fetch()).json()
        await route.fulfill(json=answer | {"owner": chain.stranger})

    for section in ("positions", "history", "markets"):
        await page.route(f"**/api/console/{section}", lambda route: route.abort())
    await page.route("**/api/console/waiting", relinked)
    await studio.shoot(page, "console-relinked-outage", "#history-problem", WIDE)
    await page.unroute_all(behavior="ignoreErrors")
