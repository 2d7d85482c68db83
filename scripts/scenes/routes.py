"""A route from a vault on one chain to a vault on the other: finished, and stopped on the way."""

from typing import Any

from scripts.scenes.studio import PATIENCE_MS, Studio
from tests.browser.pages import look_again
from tests.planner.products.cash_out.stories import USDC, invest
from tests.planner.products.routes.stories import ACROSS
from tests.planner.products.routes.test_payments import PAYMENTS, sending


async def route(studio: Studio) -> None:
    person, iris, there = await studio.person(), studio.chain.services.bridge, studio.destination
    iris.hold_attestation = True
    page = await studio.open(person, await _moving(studio))
    await studio.shoot(page, "route-ready", "#sign:enabled")
    await page.click("#sign")
    await studio.shoot(page, "route-settling", "[data-status=settling]")
    iris.hold_attestation = False
    await studio.shoot(page, "route-arrived", "[data-status=partial] #sign:enabled")
    there.uniswap.move_price(there.addresses.weth, there.addresses.usdc, 80)
    await look_again(page)
    await studio.shoot(page, "route-price-fell", "[data-drift=beyond]")
    await page.click("#accept")
    await page.click("#sign")
    await studio.shoot(page, "route-done", "[data-status=confirmed]")


async def route_stopped(studio: Studio) -> None:
    studio.destination.rpc("anvil_setBalance", studio.destination.owner, "0x0")
    page = await studio.open(await studio.person(), await _moving(studio))
    await studio.shoot(page, "route-no-gas", "[data-code=low_gas]")
    await page.check("#warnings input")
    await page.click("#sign")
    await page.locator("#network", has_text="Sandbox 2").wait_for(timeout=PATIENCE_MS)
    await page.click("#decline")
    await studio.shoot(page, "route-stopped", "[data-status=cancelled]")


async def route_payments(studio: Studio) -> None:
    invest(studio.chain, studio.chain.addresses.usd_pool, 100 * USDC)
    plan = await sending(studio.agent, payments=PAYMENTS, from_vault="sbUSD")
    page = await studio.open(await studio.person(), plan)
    await studio.shoot(page, "route-payments-ready", "#warnings input")
    for box in await page.locator("#warnings input").all():
        await box.check()
    await page.click("#sign")
    await studio.shoot(page, "route-payments-done", "[data-status=confirmed]")


async def _moving(studio: Studio) -> Any:
    invest(studio.chain, studio.chain.addresses.usd_pool, 2_000 * USDC)
    ask = ACROSS | {"from_vault": "sbUSD", "amount": "max"}
    return await studio.agent.call("prepare_move", **ask)
