"""Payments on the page: to a friend, and to three people by each way that a wallet has."""

import re

import pytest
from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, look_again, open_plan
from tests.browser.test_safe import downloaded
from tests.planner.products.send.stories import THREE, got, held, pay, payees
from tests.support.accounts.delegated import Delegated
from tests.support.accounts.safe import Safe

ALICE, BOB, CAROL = THREE


async def tick_all(page):
    for box in await page.locator("#warnings input").all():
        await expect(page.locator("#sign")).to_be_disabled()
        await box.check()


async def test_a_friend_gets_a_tenth_of_an_eth(agent, person, chain, owner):
    start = held(chain, "ETH", owner)
    plan = await agent.call("prepare_send", chain=31337, token="ETH", amount="0.1", receiver=ALICE)
    page = await open_plan(agent, person, plan)
    await expect(page.locator("#payee-list")).to_contain_text(ALICE)
    await tick_all(page)
    await page.click("#sign")
    await expect_confirmed(page)
    await expect(page.locator("#figures")).to_contain_text("You paid0.1 ETH")
    gas = int((await agent.status(plan))["gas_paid"]["raw"])
    assert held(chain, "ETH", ALICE) == 10**17 == start - gas - held(chain, "ETH", owner)


@pytest.mark.parametrize(("token", "count"), [("ETH", 3), ("USDC", 50)])
async def test_a_list_is_one_confirmation(start_agent, person, chain, token, count):
    account, many = Delegated(chain), payees(count)
    person.wallet.act_for(account.address)
    person.wallet.offer_batches(lambda calls: [account.self_batch(calls)])
    agent = await start_agent(WETINK_OWNER=account.address)
    page = await open_plan(agent, person, await pay(agent, token, many))
    await tick_all(page)
    await expect(page.locator("#hint")).to_contain_text("One confirmation")
    await page.click("#sign")
    await expect_confirmed(page)
    await expect(page.locator("#payee-list [data-state=paid]")).to_have_count(count)
    assert (len(person.wallet.asked), got(chain, token, many)) == (1, list(range(1, count + 1)))


async def test_one_by_one_across_a_restart(spawn_agent, person, chain):
    wallet, prompts = person.wallet, person.wallet.hold()
    async with spawn_agent() as agent:
        plan = await pay(agent)
        page = await open_plan(agent, person, plan)
        await tick_all(page)
        await page.click("#sign")
        (await prompts.get()).set_result(wallet.send)
        second = await prompts.get()
        await expect(page.locator("#payee-list")).to_contain_text("Not confirmed yet")
        await page.close()
    # It is mined while Wetink is off, and no page is left to report it.
    wallet.send(wallet.asked[-1])
    second.set_result(wallet.reject)

    async with spawn_agent() as agent:
        page = await open_plan(agent, person, plan)
        await expect(page.locator("#whereabouts")).to_contain_text("2 of 3 payments are made")
        await expect(page.locator("#payee-list [data-state=unpaid]")).to_contain_text(CAROL)
        await expect(page.locator("main")).not_to_contain_text(re.compile("is in your wallet"))
        await tick_all(page)
        await page.click("#sign")
        (await prompts.get()).set_result(wallet.send)
        await expect_confirmed(page)
    assert (len(wallet.asked), got(chain, "ETH")) == (3, [1, 2, 3])


async def test_stopping_shows_who_is_left(agent, person, chain):
    plan = await pay(agent, "USDC")
    await (await agent.caller(plan)).sign_next(chain)
    page = await open_plan(agent, person, plan)
    await page.get_by_text("Stop here, and pay nobody else").click()
    await expect(page.locator("#outcome")).to_contain_text("1 of 3 payments is made")
    await expect(page.locator("#payee-list .standing")).to_have_text(["Paid", *["Not paid"] * 2])


async def test_a_safe_gets_one_file(start_agent, new_person, chain):
    safe = Safe(chain)
    agent, person = (
        await start_agent(WETINK_OWNER=safe.address),
        await new_person(test_wallet=False),
    )
    start, page = held(chain, "ETH", safe.address), await open_plan(agent, person, await pay(agent))
    await tick_all(page)
    await page.fill("#own-safe", safe.address)
    file = await downloaded(page, "#export")
    await expect(page.locator("#summary")).to_contain_text("0.06 ETH")
    safe.send([each | {"value": hex(int(each["value"]))} for each in file["transactions"]])
    await look_again(page)
    await expect_confirmed(page)
    assert (got(chain, "ETH"), start - held(chain, "ETH", safe.address)) == ([1, 2, 3], 6 * 10**16)
