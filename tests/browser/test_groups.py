"""One link, from the overview through each plan and back."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, look_again
from tests.planner.venues.polymarket.stories import USD, funded, order
from tests.support import axe
from tests.support.groups import grouped, page_of, statuses
from tests.support.stories import spending, staked


async def sign_here(page, place):
    await expect(page.locator("#trail")).to_contain_text(place)
    await expect(page.locator("#drift")).to_be_visible()
    await expect(page.locator("#onward")).to_be_hidden()
    for box in await page.locator("#warnings input").all():
        assert not await box.is_checked()
        await box.check()
    await page.click("#sign")


async def until_over(agent, group):
    while (report := await agent.outcome(group, 40))["outcome"] == "pending":
        pass
    return report


@pytest.mark.timeout(240)
async def test_two_moves_on_two_chains(bridge, bridge_agent, bridge_person):
    agent, chains, plans = bridge_agent, (bridge.source, bridge.destination), []
    for chain, amount in zip(chains, ("300", "200"), strict=True):
        here = {"chain": chain.chain_id}
        await page_of(agent, await agent.deposit(amount, **here, vault="sbVault")).sign_all(chain)
        move = {"from_vault": "sbVault", "to_vault": "sbUSD", "amount": "max"}
        plans.append(await agent.call("prepare_move", **here, **move))
    spent, group = [spending(chain) for chain in chains], await grouped(agent, *plans)
    waiting = asyncio.create_task(until_over(agent, group))

    page, second_tab = [await bridge_person.open(group["url"]) for _ in range(2)]
    await expect(page.locator("#totals")).to_have_text("Left to signabout $500.00")
    assert await axe.violations(page) == []
    await page.click("#next")
    await sign_here(page, "Plan 1 of 2")
    await expect_confirmed(page)
    await page.reload()
    await expect(second_tab.locator("#next")).to_have_text("Go on with plan 2 of 2")
    await expect(page.locator("#onward")).to_have_text("Next: Move from sbVault to sbUSD")
    assert await axe.violations(page) == []
    await page.click("#onward")
    await sign_here(page, "Plan 2 of 2 · 1 done")
    await expect(page.locator("#onward")).to_have_text("See all plans")
    await page.click("#onward")
    for tab in (page, second_tab):
        await expect(tab.locator("#outcome")).to_contain_text("All done")

    assert (await waiting)["status"] == "confirmed"
    for chain, plan, left_wallet in zip(chains, plans, spent, strict=True):
        got = int((await agent.status(plan))["moved"][-1]["actual"]["raw"])
        assert (chain.balance(chain.addresses.vault, chain.owner), left_wallet()) == (0, 0)
        assert staked(chain) == got >= int(plan["effects"][-1]["at_least"]["raw"])


@pytest.mark.timeout(240)
async def test_closing_every_position(polymarket, market_agent, market_person):
    agent, levers, wallet = market_agent, polymarket.levers, funded(polymarket, 1)
    held = [("rain", "Yes"), ("rain", "No"), ("cup", "Yes")]
    plans = []
    for market, outcome in held:
        levers.give_shares(wallet, market, outcome, 40)
        sale = order(market, outcome, "sell", shares="max")
        plans.append(await agent.call("prepare_order", **sale))
    group = await grouped(agent, *plans)

    page = await market_person.open(group["url"])
    await page.click("#next")
    for number in (1, 2, 3):
        await sign_here(page, f"Plan {number} of 3")
        await page.click("#onward")
    await expect(page.locator("#outcome")).to_contain_text("All done")

    assert statuses(await until_over(agent, group)) == ["confirmed"] * 3
    assert [levers.shares(wallet, *position) for position in held] == [0, 0, 0]
    proceeds = [int((await agent.status(it))["moved"][-1]["actual"]["raw"]) for it in plans]
    assert (levers.cash(wallet), len(levers.posted)) == (USD + sum(proceeds), 3)
    await expect(page.locator("#totals")).to_have_text(f"Doneabout ${sum(proceeds) / USD:.2f}")


async def test_a_tick_is_for_one_plan_and_the_rest_can_be_declined(agent, person, chain):
    spent = spending(chain)
    plans = [await agent.deposit(amount, slippage_bps=200) for amount in ("10", "20", "30")]
    group = await grouped(agent, *plans)
    page = await person.open(group["url"])
    await page.click("#next")
    await page.check("#warnings input")
    await page.click("text=Skip for now")
    await expect(page.locator("#trail")).to_contain_text("Plan 2 of 3")
    await expect(page.locator("#sign")).to_be_disabled()
    await sign_here(page, "Plan 2 of 3")
    await page.click("#onward")
    await expect(page.locator("#trail")).to_contain_text("Plan 3 of 3")
    await page.click("#decline")
    await page.click("#onward")
    await expect(page.locator("#trail")).to_contain_text("Plan 1 of 3")

    await page.click("text=All plans")
    await page.click("text=Decline all that are left")
    await expect(page.locator(".state")).to_have_text(["Cancelled", "Done", "Cancelled"])
    await expect(page.locator("#outcome")).to_contain_text("1 of 3 done")
    assert ((await agent.outcome(group))["outcome"], spent()) == ("partial", 20 * USD)


async def test_a_plan_that_halts_leads_on_to_the_next(agent, person, chain):
    plans = [await agent.deposit("100"), await agent.deposit("1", vault="sbETH")]
    page = await person.open((await grouped(agent, *plans))["url"])
    await page.click("#next")
    await expect(page.locator("#sign")).to_be_enabled()
    usdc = chain.addresses.usdc
    everything = chain.balance(usdc, chain.owner)
    chain.send(usdc, "transfer(address,uint256)", chain.stranger, everything, sender=chain.owner)
    await look_again(page)
    await expect(page.locator("#onward")).to_have_text("Next: Deposit into sbETH")
    await page.click("text=All plans")
    await expect(page.locator(".state")).to_have_text(["Cannot be signed now", "To sign"])
    await expect(page.locator("#next")).to_have_text("Go on with plan 2 of 2")


@pytest.mark.timeout(240)
async def test_a_cash_out_and_a_deposit(bridge, bridge_agent, bridge_person):
    agent, there = bridge_agent, bridge.destination
    spent, arrived = spending(bridge.source), spending(there)
    route = {"chain": 31337, "to_chain": there.chain_id, "amount": "100"}
    plans = [await agent.call("prepare_cash_out", **route), await agent.deposit("50")]
    group = await grouped(agent, *plans)
    page = await bridge_person.open(group["url"])
    await page.click("#next")
    for number in (1, 2):
        await sign_here(page, f"Plan {number} of 2")
        await page.click("#onward")
    await expect(page.locator("#outcome")).to_contain_text("All done")
    assert ((await until_over(agent, group))["status"], spent()) == ("confirmed", 150 * USD)
    assert -arrived() >= int(plans[0]["breakdown"]["least_received"]["raw"])


async def test_a_damaged_link_says_so(agent, person):
    page = await person.open((await grouped(agent, await agent.deposit()))["url"][:-2])
    await expect(page.locator("#title")).to_have_text("This link does not work")
