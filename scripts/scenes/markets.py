"""Polymarket on the signing page and in the console, on a sandbox with the venue switched on."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from sandbox.polymarket.levers import Levers
from sandbox.world import MARKETS_CHAIN_ID, start_sandbox
from scripts.scenes.studio import WIDE, Studio
from tests.planner.venues.polymarket.accounts import busy_account
from tests.planner.venues.polymarket.stories import done, order, rest
from tests.support.agent import in_process_agent
from tests.support.portfolio import console_url
from tests.support.worlds import keep_services_on_loopback, variables_for

READ = "#console:has(#markets):not(:has(.loading))"
READY, DONE = "#sign:enabled", "main[data-status=confirmed]"


@asynccontextmanager
async def trading(studio: Studio) -> AsyncIterator[tuple[Studio, Levers]]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        start_sandbox(Path(scratch), [MARKETS_CHAIN_ID]) as sandbox,
    ):
        keep_services_on_loopback(sandbox)
        environment = variables_for(sandbox, Path(scratch)) | {"WETINK_VENUES": "polymarket"}
        async with in_process_agent(environment, {}) as agent:
            chain = sandbox.chains[0]
            yield replace(studio, chain=chain, destination=chain, agent=agent), sandbox.markets


async def console_markets(outer: Studio) -> None:
    async with trading(outer) as (studio, levers):
        page = await (await studio.person()).open(await console_url(studio.agent))
        await studio.shoot(page, "console-markets-new", READ, WIDE)
        await busy_account(studio.agent, levers)
        await page.reload()
        await studio.shoot(page, "console-markets", READ, WIDE)
        await page.click("#revoke")
        await studio.shoot(page, "console-markets-revoked", "#markets .gap", WIDE)
        await page.close()


async def orders(outer: Studio) -> None:
    async with trading(outer) as (studio, levers):
        agent, person = studio.agent, await studio.person()
        fund = await agent.call("prepare_market_transfer", direction="fund", amount="200")
        page = await studio.open(person, fund)
        await studio.shoot(page, "market-fund", READY)
        await page.click("#sign")
        await page.locator(DONE).wait_for()

        buy = await agent.call("prepare_order", **order(amount="20"))
        levers.set_book("rain", asks=[("0.54", 500)])
        page = await studio.open(person, buy)
        await studio.shoot(page, "market-buy-beyond", "#accept")
        await page.click("#accept")
        await page.check("[data-code=unlimited_approval] input")
        await page.click("#sign")
        await studio.shoot(page, "market-buy-done", DONE)

        limit = await agent.call("prepare_order", **order(shares="40", price="0.45"))
        resting = await studio.open(person, limit)
        await resting.click("#details summary")
        await studio.shoot(resting, "market-limit", READY)
        await resting.click("#details summary")
        await resting.click("#sign")
        await resting.locator("main[data-status=settling]").wait_for()
        levers.fill((await agent.status(limit))["order"]["order_id"], 15)
        await studio.shoot(resting, "market-resting", "#outcome:has-text('So far')")

        page = await studio.open(person, await agent.call("prepare_cancel_orders", market="rain"))
        await studio.shoot(page, "market-cancel", READY)
        await page.click("#sign")
        await studio.shoot(page, "market-cancel-done", DONE)
        await studio.shoot(resting, "market-partly-filled", DONE)

        levers.next_order = "refused"
        page = await studio.open(person, await agent.call("prepare_order", **order(amount="5")))
        await page.click("#sign")
        await studio.shoot(page, "market-refused", "main[data-status=failed]")
        await person.profile.close()


async def market_surprises(outer: Studio) -> None:
    """Orders that do not do what their owner may expect."""
    async with trading(outer) as (studio, levers):
        agent, chain, person = studio.agent, studio.chain, await studio.person()
        levers.give_cash(levers.deploy_wallet(chain.owner), 200)
        page = await studio.open(person, await agent.call("prepare_order", **order(amount="20")))
        await page.check("[data-code=unlimited_approval] input")
        await studio.shoot(page, "market-first-buy", READY)
        honest = person.wallet.handlers["eth_signTypedData_v4"]

        def slowly(account: str, text: str) -> object:
            levers.clock_ahead += 120
            return honest(account, text)

        person.wallet.handlers["eth_signTypedData_v4"] = slowly
        await page.click("#sign")
        await studio.shoot(page, "market-signed-late", "#notice:has-text('sign again')")
        person.wallet.handlers["eth_signTypedData_v4"] = honest
        await page.click("#sign")
        await page.locator(DONE).wait_for()

        levers.positions_lag.add("cup")
        await done(agent, chain, "prepare_order", **order("cup", amount="10"))
        page = await person.open(await console_url(agent))
        await studio.shoot(page, "console-markets-lagging", READ, WIDE)
        await page.close()

        levers.set_book("rain", bids=[("0.49", 500)])
        sale = await agent.call("prepare_order", **order(side="sell", shares="max", price="47c"))
        page = await studio.open(person, sale)
        await studio.shoot(page, "market-no-stop-loss", "[data-code=fills_at_once]")

        _, comet = await rest(agent, chain), await rest(agent, chain, "comet")
        both = await agent.call("prepare_cancel_orders", all=True)
        one = await agent.call("prepare_cancel_orders", market="comet")
        levers.fill(comet, 20)
        page = await studio.open(person, one)
        await studio.shoot(page, "market-cancel-too-late", "[data-code=nothing_to_cancel]")
        page = await studio.open(person, both)
        await studio.shoot(page, "market-cancel-one-filled", "[data-code=order_filled]")
        await page.check("[data-code=policy_cancel_all] input")
        await page.click("#sign")
        await studio.shoot(page, "market-cancel-one-filled-done", DONE)

        levers.restriction = "cancel_only"
        page = await studio.open(person, await agent.call("prepare_order", **order(amount="5")))
        await page.click("#sign")
        await studio.shoot(page, "market-cancel-only", "main[data-status=failed]")
        await person.profile.close()
