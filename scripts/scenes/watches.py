"""Watches and their notices in the console."""

from planner.tools.watcher import Watcher
from scripts.scenes.studio import WIDE, Studio
from tests.support.portfolio import console_url
from tests.support.stories import wait


async def watches(studio: Studio) -> None:
    agent, arguments = studio.agent, {"chain": "Sandbox", "vault": "sbUSD", "amount": "200"}
    await agent.call("set_watch", schedule="weekly", request="prepare_deposit", arguments=arguments)
    await agent.call("set_watch", when="apy_below", chain=31337, target="sbUSD", level=9)
    await agent.call("set_watch", when="peg_falls", chain=31337, target="USDC", paused=True)
    wait(agent, studio.chain, 7 * 24 * 3600)
    await Watcher(agent.tool_context, "wetink").round()
    page = await (await studio.person()).open(await console_url(agent))
    await page.locator("#news a").wait_for()
    await studio.shoot(page, "console-watches", "#console:not(:has(.loading))", WIDE)
