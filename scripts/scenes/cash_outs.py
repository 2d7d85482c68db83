"""A cash-out from a vault to another chain: as it should go, and finished by hand."""

from typing import Any

from scripts.scenes.studio import WIDE, Studio
from tests.browser.pages import look_again
from tests.planner.products.cash_out.stories import ROUTE, USDC, invest
from tests.support.portfolio import console_url


async def cash_out(studio: Studio) -> None:
    person, iris = await studio.person(), studio.chain.services.bridge
    iris.hold_attestation = True
    page = await studio.open(person, await _from_the_vault(studio))
    await studio.shoot(page, "cash-out-ready", "#sign:enabled")
    everything = await studio.agent.call(
        "prepare_cash_out", **ROUTE, amount="max", from_vault="sbUSD"
    )
    whole = await studio.open(person, everything)
    await studio.shoot(whole, "cash-out-everything", "#sign:enabled")
    await whole.close()
    iris.forward_fee += 150_000
    await page.reload()
    await studio.shoot(page, "cash-out-fee-drifted", "[data-drift=beyond]")
    await page.click("#accept")
    prompts = person.wallet.hold()
    await page.click("#sign")
    for answer in (person.wallet.send, person.wallet.send, person.wallet.reject):
        (await prompts.get()).set_result(answer)
    await studio.shoot(page, "cash-out-partial", "text=One part is left")
    studio.destination.send(studio.destination.addresses.usdc, "setPaused(bool)", True)
    await look_again(page)
    await studio.shoot(page, "cash-out-partial-paused", "[data-code=bridge_closed]")
    studio.destination.send(studio.destination.addresses.usdc, "setPaused(bool)", False)
    await look_again(page)
    person.wallet.handlers["eth_sendTransaction"] = person.wallet.send
    await page.click("#sign")
    await studio.shoot(page, "cash-out-settling", "[data-status=settling]")
    iris.hold_attestation = False
    await studio.shoot(page, "cash-out-done", "[data-status=confirmed]")


async def mint_by_hand(studio: Studio) -> None:
    person = await studio.person()
    studio.chain.services.bridge.forwarding = "fails"
    page = await studio.open(person, await _from_the_vault(studio))
    await page.click("#sign")
    await studio.shoot(page, "cash-out-by-hand", "[data-status=settling] #sign:enabled")
    console = await person.open(await console_url(studio.agent))
    await studio.shoot(console, "console-mint-waiting", "#console:not(:has(.loading))", WIDE)
    await console.close()
    prompts = person.wallet.hold()
    await page.click("#sign")
    prompt = await prompts.get()
    await studio.shoot(page, "cash-out-minting", "[data-state=asked]")
    prompt.set_result(person.wallet.send)
    await studio.shoot(page, "cash-out-done-by-hand", "[data-status=confirmed]")


async def _from_the_vault(studio: Studio) -> Any:
    invest(studio.chain, studio.chain.addresses.usd_pool, 2_000 * USDC)
    return await studio.agent.call("prepare_cash_out", **ROUTE, amount="500", from_vault="sbUSD")
