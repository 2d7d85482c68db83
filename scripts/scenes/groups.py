"""A group's overview in each of its states, and a plan's page within a group."""

from scripts.scenes.markets import READY, trading
from scripts.scenes.studio import Studio
from tests.planner.venues.polymarket.stories import order, sign
from tests.support.caller import send
from tests.support.groups import grouped, page_of
from tests.support.stories import pass_time, wait


async def group(studio: Studio) -> None:
    agent, chain, person = studio.agent, studio.chain, await studio.person()
    await page_of(agent, await agent.deposit("900", vault="sbVault")).sign_all(chain)
    here = {"chain": chain.chain_id}
    plans = [
        await agent.deposit("250"),
        await agent.call(
            "prepare_move", **here, from_vault="sbVault", to_vault="sbUSD", amount=300
        ),
        await agent.deposit("0.5", vault="sbETH", slippage_bps=200),
        await agent.deposit("40", chain=studio.destination.chain_id),
        await agent.deposit("75", vault="sbVault"),
        await agent.withdraw(vault="sbVault", amount="100"),
    ]
    done, half, rejected, asked, declined, blocked = (page_of(agent, plan) for plan in plans)
    url = (await grouped(agent, *plans))["url"]
    page = await person.open(url)
    await studio.shoot(page, "group-new", "#next")
    await page.click("#next")
    await studio.shoot(page, "group-plan", f"main:has(#trail a) {READY}")
    await page.click("#sign")
    await studio.shoot(page, "group-plan-done", "#onward")

    await half.sign_next(chain)
    await half.view()
    await rejected.answer(await rejected.open(), state="rejected")
    await asked.open()
    await declined.ok("cancel")
    vault = chain.addresses.vault
    shares = chain.balance(vault, chain.owner)
    chain.send(vault, "transfer(address,uint256)", chain.stranger, shares, sender=chain.owner)
    await blocked.view()
    await done.view()
    page = await person.open(url)
    await studio.shoot(page, "group-mixed", "[data-stage=blocked]")
    await page.route("**/api/group/view", lambda route: route.abort())
    await studio.shoot(page, "group-outage", "#problem")
    await page.unroute("**/api/group/view")

    await half.sign_next(chain)
    opened = await half.open()
    await half.answer(opened, hash=send(chain, opened["transaction"], gas=hex(60_000)))
    await half.ok("cancel")
    wait(agent, chain, 3 * 3600)
    pass_time(studio.destination, 3 * 3600)
    await studio.shoot(page, "group-over", "#outcome")
    await studio.shoot(await person.open(url[:-2]), "group-broken", "#outcome")


async def group_of_orders(outer: Studio) -> None:
    async with trading(outer) as (studio, levers):
        agent, chain = studio.agent, studio.chain
        wallet = levers.deploy_wallet(chain.owner)
        plans = []
        for market, terms in (("rain", {}), ("cup", {"price": "0.6"})):
            levers.give_shares(wallet, market, "Yes", 40)
            sale = order(market, side="sell", shares="max", **terms)
            plans.append(await agent.call("prepare_order", **sale))
        page = await (await studio.person()).open((await grouped(agent, *plans))["url"])
        await studio.shoot(page, "group-orders", "#next")
        for plan in plans:
            await sign(agent, chain, plan)
        await studio.shoot(page, "group-resting", "main:has([data-stage=done]) #outcome")
        levers.fill((await agent.status(plans[1]))["order"]["order_id"], 40)
        await studio.shoot(page, "group-done", "#outcome[data-tone=good]")
