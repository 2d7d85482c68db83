"""Solana: linking a wallet, and a payment through each state that it can be in."""

from playwright.async_api import Page

from sandbox.solana.addresses import PLAY_ADDRESS
from scripts.scenes.studio import WIDE, Studio
from tests.support.person import Person
from tests.support.portfolio import console_url
from tests.support.solana import SolanaWallet
from tests.support.standard_wallet import StandardWallet


async def solana_wallets(studio: Studio) -> None:
    agent, keys = studio.agent, SolanaWallet(studio.solana)
    await agent.tool_context.context.connections.link(studio.chain.owner)
    person = await studio.person(demo_wallet=True)
    await StandardWallet.install(person, keys)
    page = await person.open((await agent.call("wallet_connect"))["url"])
    await studio.shoot(page, "solana-connect-any", "text=Test wallet (Solana)")

    url = (await agent.call("wallet_connect", name="solana"))["url"]
    page = await (await studio.person()).open(url)
    await studio.shoot(page, "solana-connect-no-wallet", "#typed")
    page = await person.open(url)
    await studio.shoot(page, "solana-connect", "text=Solana wallet's address")
    await page.click("#share")
    await page.wait_for_selector("text=has your address")
    page = await person.open(await console_url(agent))
    await studio.shoot(page, "solana-console", "text=Default for Solana", WIDE)


async def solana_payment(studio: Studio) -> None:
    agent, solana = studio.agent, studio.solana
    await agent.tool_context.context.connections.link(PLAY_ADDRESS)

    async def opened(person: Person, token: str, amount: str) -> Page:
        asked = {"token": token, "amount": amount, "receiver": SolanaWallet(solana, 2).address}
        page = await studio.open(person, await agent.call("prepare_send", chain="solana", **asked))
        await page.wait_for_selector("#plan")
        for box in await page.locator("#warnings input").all():
            await box.check()
        return page

    person = await studio.person()
    wallet = await StandardWallet.install(person, SolanaWallet(solana))
    prompts, page = wallet.hold(), await opened(person, "USDC", "25")
    await page.click("#details summary")
    await studio.shoot(page, "solana-ready", "#sign:enabled")
    await page.click("#details summary")
    await page.click("#sign")
    (await prompts.get()).set_result(wallet.send_nowhere)
    await page.click("#stuck summary")
    await studio.shoot(page, "solana-sent", "text=probably dropped")
    solana.pass_time(130)
    agent.clock.ahead += 130
    await studio.shoot(page, "solana-dropped", "text=never went through")
    await page.click("#sign")
    prompt = await prompts.get()
    await studio.shoot(page, "solana-asking", "text=Confirm in your wallet")
    solana.pass_time(70)
    agent.clock.ahead += 70
    prompt.set_result(wallet.send)
    await studio.shoot(page, "solana-too-slow", "text=may have run out")
    await page.click("#release")
    await page.click("#sign")
    (await prompts.get()).set_result(wallet.send)
    await studio.shoot(page, "solana-done", "text=The chain confirms it")

    wallet.edits = {"guard_fails": True, "skip_preflight": True}
    page = await opened(person, "SOL", "2")
    await page.click("#sign")
    (await prompts.get()).set_result(wallet.send)
    await studio.shoot(page, "solana-failed", "text=It failed")

    page = await opened(await studio.person(test_wallet=False, demo_wallet=True), "SOL", "1.5")
    await page.click("#sign")
    await studio.shoot(page, "solana-demo-wallet", "#demo-wallet")
