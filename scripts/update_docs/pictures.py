"""The docs' pictures: the tutorial's steps, a price move, a cash-out and a group."""

import shutil
import subprocess
from pathlib import Path

from playwright.async_api import Page, async_playwright

from sandbox.world import start_sandbox
from scripts.update_docs.stories import FIRST_DEPOSIT, HERE, THERE
from tests.support import chromium
from tests.support.agent import in_process_agent
from tests.support.groups import grouped
from tests.support.person import Person
from tests.support.worlds import keep_services_on_loopback, variables_for

PATIENCE_MS = 90_000


async def photograph(folder: Path, scratch: Path) -> None:
    async def shoot(page: Page, name: str, once: str, width: int = 620, height: int = 0) -> None:
        """`once` is a selector that shows that the page has reached the state."""
        await page.set_viewport_size({"width": width, "height": height or 300})
        await page.locator(once).first.wait_for(timeout=PATIENCE_MS)
        await page.mouse.move(0, 0)
        path = folder / f"{name}.png"
        await page.screenshot(path=path, full_page=not height, animations="disabled")
        _shrink(path)

    with start_sandbox(scratch, stage_seconds=0, markets=False) as sandbox:
        keep_services_on_loopback(sandbox)
        chain, variables = sandbox.chains[0], variables_for(sandbox, scratch)
        async with (
            async_playwright() as playwright,
            in_process_agent(variables | {"WETINK_OWNER": ""}, {}) as agent,
        ):
            browser = await chromium.launch(playwright)
            person = await Person.create(browser, chain, test_wallet=False, demo_wallet=True)
            status = await agent.call("wallet_status")
            page = await person.open(status["url"])
            await shoot(page, "connect", "#share:enabled")
            await page.click("#share")
            await agent.call("wallet_await_connection", nonce=status["nonce"])

            plan = await agent.call("prepare_deposit", **FIRST_DEPOSIT)
            page = await person.open(await agent.link(plan))
            await shoot(page, "ready", "#sign:enabled")
            await page.click("#sign")
            await shoot(page, "wallet", "#demo-confirm", height=760)
            await page.click("#demo-confirm")
            await page.click("#demo-confirm")
            await shoot(page, "confirmed", "main[data-status=confirmed]")
            page = await person.open(status["console_url"])
            await shoot(page, "console", "#console:not(:has(.loading))", width=1000, height=720)

            plan = await agent.call("prepare_cash_out", chain=HERE, to_chain=THERE, amount="500")
            await shoot(await person.open(await agent.link(plan)), "cash-out", "#sign:enabled")

            across = {"from_vault": "sbUSD", "to_chain": THERE, "to_vault": "sbETH"}
            plan = await agent.call("prepare_move", chain=HERE, **across, amount="max")
            await shoot(await person.open(plan["url"]), "route", "#sign:enabled")

            plans = [
                await agent.deposit("300"),
                await agent.deposit("200", chain=THERE, vault="sbVault"),
            ]
            await shoot(await person.open((await grouped(agent, *plans))["url"]), "group", "#next")

            link = await agent.link(await agent.deposit("1000"))
            for name, drift, bps in [("sign", "within", 20), ("price-moved", "beyond", 100)]:
                chain.move_price(chain.addresses.usd_pool, bps)
                await shoot(await person.open(link), name, f"[data-drift={drift}]")
            await person.leave()


def _shrink(path: Path) -> None:
    """A palette makes a picture a third of the size. It takes pngquant, which is optional."""
    if shutil.which("pngquant"):
        subprocess.run(["pngquant", "--force", "--strip", "--ext", ".png", str(path)], check=True)
