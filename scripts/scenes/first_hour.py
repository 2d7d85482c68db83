"""A newcomer's pages: the console with no wallet, linking one, the set-up, and real wallets."""

import asyncio
from pathlib import Path

from scripts.scenes.markets import READY, trading
from scripts.scenes.studio import WIDE, Studio
from tests.planner.venues.polymarket.stories import order
from tests.support.agent import in_process_agent
from tests.support.extensions import Rivet, install
from tests.support.portfolio import console_url


async def connecting(studio: Studio) -> None:
    agent, url = studio.agent, (await studio.agent.call("wallet_connect"))["url"]
    page = await (await studio.person(test_wallet=False)).open(url)
    await studio.shoot(page, "connect-no-wallet", "#typed")
    await page.fill("#typed", "0x" + studio.chain.owner[2:].swapcase())
    await page.press("#typed", "Enter")
    await studio.shoot(page, "connect-mistyped", "text=mistyped")
    agent.clock.ahead = 601
    await studio.shoot(page, "connect-expired", "text=has expired")

    person, url = await studio.person(demo_wallet=True), (await agent.call("wallet_connect"))["url"]
    await studio.shoot(await person.open(url[:-2]), "connect-damaged", "text=does not work")
    bare = await person.open(url.partition("#")[0])
    await studio.shoot(bare, "connect-no-link", "text=opens with a link")
    console = await person.open(await console_url(agent))
    await studio.shoot(console, "console-start", "#start", WIDE)

    page, answer = await person.open(url), asyncio.Event()
    await studio.shoot(page, "connect", "#share:enabled")

    async def late() -> object:
        await answer.wait()
        return person.wallet.connect()

    person.wallet.handlers["eth_requestAccounts"] = late
    await page.route("**/api/connect/share", lambda route: route.abort(), times=1)
    await page.click("#share")
    await studio.shoot(page, "connect-waiting", "#hint")
    answer.set()
    await studio.shoot(page, "connect-failed", "#by-hand")
    await page.click("#share")
    await studio.shoot(page, "connect-done", "text=has your address")
    await page.reload()
    await studio.shoot(page, "connect-used", "text=has been used")
    await bare.reload()
    await studio.shoot(bare, "connect-already", "text=already linked")


async def setting_up(studio: Studio) -> None:
    """In read mode, as `wetink open` is by default."""
    settings = studio.agent.tool_context.context.settings
    config = Path(f"{settings.state_dir}.toml")
    await asyncio.to_thread(config.write_bytes, settings.sources.content)
    changes = {"CONFIG": str(config), "MODE": "read", "STATE_DIR": f"{settings.state_dir}-read"}
    variables = settings.sources.variables | {f"WETINK_{key}": it for key, it in changes.items()}
    async with in_process_agent(variables, {}) as agent:
        page = await (await studio.person()).open(await console_url(agent))
        await page.click("#access summary")
        await studio.shoot(page, "console-read-mode", "#console:not(:has(.loading))", WIDE)
        await page.click("#revoke-access")
        await studio.shoot(page, "console-revoked", "#refusal")
        await page.click("text=Set one up")
        await studio.shoot(page, "setup", "#cap")
        capped = settings.sources.content + b"[policy]\nplan_cap_usd = 500\n"
        await asyncio.to_thread(config.write_bytes, capped)
        await page.reload()
        await page.check("[name=mode][value=write]")
        await studio.shoot(page, "setup-capped", "text=capped at")
        await page.close()


async def extensions(studio: Studio) -> None:
    plan = await studio.agent.deposit()
    page = await studio.open(await studio.person(test_wallet=False), plan)
    await studio.shoot(page, "other-host", "#other-host")
    person = await studio.person(test_wallet=False)
    rivet = await install(Rivet, person)
    rivet.chain_id = 1
    page = await studio.open(person, plan)
    await page.click("#sign")
    await studio.shoot(page, "choose-chain", "text=cannot be switched")
    rivet.chain_id = studio.chain.chain_id
    await studio.shoot(page, "chain-chosen", "text=You can go on")


async def comparing(outer: Studio) -> None:
    async with trading(outer) as (studio, _levers):
        agent, person = studio.agent, await studio.person()
        fund = await agent.call("prepare_market_transfer", direction="fund", amount="50")
        page = await studio.open(person, fund)
        await page.click(READY)
        await page.locator("main[data-status=confirmed]").wait_for()
        prompts = person.wallet.hold()
        page = await studio.open(person, await agent.call("prepare_order", **order(amount="20")))
        await page.check("[data-code=unlimited_approval] input")
        await page.click(READY)
        while prompt := await prompts.get():
            if person.wallet.signed[-1]["primaryType"] == "TypedDataSign":
                break
            prompt.set_result(person.wallet.sign)
        await studio.shoot(page, "market-compare", "#compare:has-text('TypedDataSign')")
        await person.profile.close()
