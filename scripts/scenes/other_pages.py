"""The console."""

from scripts.scenes.studio import WIDE, Studio
from tests.support.portfolio import build_portfolio, console_url
from tests.support.wallets import three_wallets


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


async def several_wallets(studio: Studio) -> None:
    await three_wallets(studio.agent, studio.chain)
    person = await studio.person()
    page = await person.open(await console_url(studio.agent))
    await page.click("text=Link another wallet")
    await studio.shoot(page, "console-wallets", "#console:not(:has(.loading))", WIDE)
    link = await studio.agent.call("wallet_connect", name="Phone")
    await studio.shoot(await person.open(link["url"]), "connect-named", "#naming")
    plan = await studio.agent.deposit(wallet="Phone")
    await studio.shoot(await studio.open(person, plan), "sign-named-wallet", "#figures dd")
