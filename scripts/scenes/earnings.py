"""The console's earnings after some weeks of saving, and with a figure that has no price."""

from scripts.scenes.studio import WIDE, Studio
from tests.support.portfolio import console_url, sign
from tests.support.stories import wait

DAY = 86_400


async def console_earnings(studio: Studio) -> None:
    agent, chain, at = studio.agent, studio.chain, studio.chain.addresses
    await sign(agent, chain, await agent.deposit("4000"))
    for week, bps in enumerate((14, 11, -6, 17)):
        wait(agent, chain, 6 * DAY)
        for vault in (at.usd_pool, at.vault):
            chain.move_price(vault, bps)
        await agent.call("get_positions")
        if week == 1:
            await sign(agent, chain, await agent.deposit("1500", vault="sbVault"))
    await sign(agent, chain, await agent.withdraw(amount="600"))
    page = await (await studio.person()).open(await console_url(agent))
    await studio.shoot(page, "console-earnings", "#earnings .line", WIDE)

    extra = chain.add_extra_reward(at.usd_rewarder)
    await sign(agent, chain, await agent.deposit("10"))
    wait(agent, chain, DAY)
    await sign(agent, chain, await agent.call("prepare_claim", chain=31337))
    assert chain.balance(extra, chain.owner)
    await page.locator("#waiting .empty").wait_for()
    await page.locator("#earnings-period").select_option("all")
    await studio.shoot(page, "console-earnings-gap", "#earnings .gap", WIDE)
