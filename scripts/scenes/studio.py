"""What a scene is given, and how its pictures are taken and gathered."""

import re
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Page

from sandbox.chain import LocalChain
from tests.support.agent import Agent
from tests.support.person import Person

# Width and colour scheme.
LOOKS: dict[str, tuple[int, Any]] = {
    "desktop": (720, "light"),
    "phone": (360, "light"),
    "dark": (720, "dark"),
}
IN_DARK = {"drift-within", "drift-beyond", "review", "confirmed", "callback-down", "connect"}
IN_DARK |= {"safe-offer", "safe-cosigning", "console-empty", "console-full"}
IN_DARK |= {"cash-out-ready", "cash-out-settling", "cash-out-by-hand", "cash-out-done"}
IN_DARK |= {"console-markets", "market-buy-beyond", "market-resting", "group-mixed"}
# An ISO time, an RPC method or a tool's name.
JARGON = re.compile(r"\d\dT\d\d:|\b(eth|prepare|get|list|await|report)_\w+|\bplan_status")
WIDE = 1180
PER_SHEET = 10
PATIENCE_MS = 90_000


@dataclass
class Studio:
    folder: Path
    browser: Browser
    chain: LocalChain
    # Where a cash-out arrives.
    destination: LocalChain
    agent: Agent
    # A `Safe` or an `OddAccount`, in the scenes whose owner is one.
    account: Any
    # The sandbox's Solana, in the scenes that switch it on.
    solana: Any = None
    people: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def person(self, **options: Any) -> Person:
        person = await Person.create(self.browser, self.chain, **options)
        person.wallet.add_chain(self.destination)
        self.people.push_async_callback(person.leave)
        return person

    async def open(self, person: Person, plan: dict[str, Any]) -> Page:
        return await person.open(await self.agent.link(plan))

    async def shoot(self, page: Page, name: str, once: str, desk: int = 0) -> None:
        """`once` is a selector that shows that the page has reached the state, and `desk`
        is the desktop's width for a page that is wider than the usual one."""
        await page.locator(once).first.wait_for(timeout=PATIENCE_MS)
        await page.mouse.move(0, 0)
        signing = "/sign#" in page.url or "/group#" in page.url
        if signing and (jargon := JARGON.search(await page.inner_text("main"))):
            raise SystemExit(f"{name} shows {jargon[0]}")
        for look, (usual, scheme) in LOOKS.items():
            width = desk if desk and look != "phone" else usual
            if scheme == "dark" and name not in IN_DARK:
                continue
            await page.set_viewport_size({"width": width, "height": 400})
            await page.emulate_media(color_scheme=scheme)
            await page.screenshot(path=self.folder / look / f"{name}.png", full_page=True)
            if await page.evaluate("document.documentElement.scrollWidth") > width:
                raise SystemExit(f"{name} overflows at {width} px")
        print(name)


async def contact_sheets(browser: Browser, folder: Path) -> None:
    page = await browser.new_page(viewport={"width": 1900, "height": 400})
    for look in LOOKS:
        shots = sorted((folder / look).glob("*.png"))
        for number, first in enumerate(range(0, len(shots), PER_SHEET), 1):
            cells = "".join(
                f'<div>{shot.stem}<br><img width="360" src="{look}/{shot.name}"></div>'
                for shot in shots[first : first + PER_SHEET]
            )
            sheet = folder / f"{look}-{number}.html"
            sheet.write_text(f'<body style="display:flex;flex-wrap:wrap;gap:12px">{cells}')
            await page.goto(sheet.as_uri())
            await page.screenshot(path=sheet.with_suffix(".png"), full_page=True)
            sheet.unlink()
