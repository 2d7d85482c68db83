"""The console."""

from scripts.scenes.studio import WIDE, Studio
from tests.support.portfolio import build_portfolio, console_url


async def console(studio: Studio) -> None:
    person, url = await studio.person(), await console_url(studio.agent)
    read = "#console:not(:has(.loading))"
    await studio.shoot(await person.open(url[:-2]), "console-locked", "#refusal")
    page = await person.open(url)
    await studio.shoot(page, "console-empty", read, WIDE)
    await build_portfolio(studio.agent, studio.chain)
    await page.reload()
    await studio.shoot(page, "console-full", read, WIDE)
    studio.chain.services.down |= {"apr", "subgraph"}
    await page.reload()
    await studio.shoot(page, "console-gaps", read, WIDE)
    studio.chain.services.reset()
