"""A step is sent once, whatever tabs, reloads and retries happen."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.browser.pages import DEPOSITED, expect_confirmed, look_again, open_plan, release
from tests.support.person import WalletError
from tests.support.stories import spending


@pytest.fixture
def spent(chain):
    return spending(chain)


async def test_a_double_click_sends_once(agent, person, spent):
    page = await open_plan(agent, person, await agent.deposit())
    await page.dblclick("#sign")
    await expect_confirmed(page)
    assert (len(person.wallet.asked), spent()) == (2, DEPOSITED)


async def test_two_tabs_that_click_together_send_once(agent, person, spent, approved):
    plan, prompts = await agent.deposit(), person.wallet.hold()
    tabs = [await open_plan(agent, person, plan) for _ in range(2)]
    both = asyncio.Barrier(2)

    async def together(route):
        await both.wait()
        await route.continue_()

    await person.profile.route("**/api/sign/open", together)
    for tab in tabs:
        await tab.click("#sign")
    prompt = await prompts.get()
    for tab in tabs:
        await expect(tab.locator("#sign")).to_contain_text("your wallet…")
        await expect(tab.locator("#stuck")).to_be_visible()
    prompt.set_result(person.wallet.send)
    for tab in tabs:
        await expect_confirmed(tab)
    assert (len(person.wallet.asked), spent()) == (1, DEPOSITED)


async def test_a_reload_in_mid_prompt_waits_for_the_chain(agent, person, spent, approved):
    prompts = person.wallet.hold()
    page = await open_plan(agent, person, await agent.deposit())
    await page.click("#sign")
    prompt = await prompts.get()
    await page.reload()
    await expect(page.locator("#notice")).to_contain_text("already been asked")
    await expect(page.locator("#sign")).to_be_disabled()
    await expect(page.locator("#decline")).to_be_hidden()

    # The page that asked is gone, so nobody reports this hash.
    prompt.set_result(person.wallet.send)
    await expect_confirmed(page)
    assert (len(person.wallet.asked), spent()) == (1, DEPOSITED)


async def test_a_release_frees_only_the_browser_that_made_it(
    agent, person, new_person, spent, approved
):
    plan, prompts = await agent.deposit(), person.wallet.hold()
    page = await open_plan(agent, person, plan)
    await page.click("#sign")
    await prompts.get()
    await page.reload()

    other_page = await (await new_person()).open(await agent.link(plan))
    await release(other_page)
    await expect(other_page.locator("#sign")).to_be_enabled()
    await page.reload()
    await expect(page.locator("#notice")).to_contain_text("already been asked")
    await expect(page.locator("#sign")).to_be_disabled()

    await release(page)
    await page.click("#sign")
    (await prompts.get()).set_result(person.wallet.send)
    await expect_confirmed(page)
    await expect(page.locator("#outstanding")).to_be_visible()
    assert (len(person.wallet.sent), spent()) == (1, DEPOSITED)


async def test_a_release_is_taken_back_when_the_wallet_sends_after_all(
    agent, person, chain, spent, approved
):
    prompts = person.wallet.hold()
    page = await open_plan(agent, person, await agent.deposit())
    await page.click("#sign")
    prompt = await prompts.get()
    await release(page)
    await expect(page.locator("#sign")).to_be_enabled()

    chain.rpc("evm_setAutomine", False)
    prompt.set_result(person.wallet.send)
    await expect(page.locator("#sign")).to_have_text("Waiting for the chain…")
    await expect(page.locator("#sign")).to_be_disabled()
    chain.rpc("evm_mine")
    await expect_confirmed(page)
    assert spent() == DEPOSITED


async def test_a_rejection_can_be_retried_without_a_second_approval(agent, person, spent):
    plan, prompts = await agent.deposit(), person.wallet.hold()
    page = await open_plan(agent, person, plan)
    await page.click("#sign")
    (await prompts.get()).set_result(person.wallet.send)
    (await prompts.get()).set_result(person.wallet.reject)
    await expect(page.locator("#notice")).to_contain_text("You rejected it")
    assert ((await agent.status(plan))["status"], spent()) == ("rejected", 0)

    await page.click("#sign")
    (await prompts.get()).set_result(person.wallet.send)
    await expect_confirmed(page)
    assert (len(person.wallet.sent), spent()) == (2, DEPOSITED)


async def test_a_wallet_error_is_no_proof_that_nothing_was_sent(agent, person, chain, spent):
    def send_then_fail(transaction):
        person.wallet.send(transaction)
        raise WalletError({"code": -32603, "message": "Timed out"})

    page = await open_plan(agent, person, await agent.deposit())
    person.wallet.handlers["eth_sendTransaction"] = send_then_fail
    chain.rpc("evm_setAutomine", False)
    await page.click("#sign")
    await expect(page.locator("#notice")).to_contain_text("Timed out")
    await expect(page.locator("#sign")).to_be_disabled()

    chain.rpc("evm_mine")
    await expect(page.locator("#sign")).to_have_text("Sign and deposit")
    await expect(page.locator("#notice")).to_be_hidden()
    assert (len(person.wallet.asked), spent()) == (1, 0)


async def test_a_view_from_before_the_click_cannot_end_it(agent, person, spent):
    prompts, late = person.wallet.hold(), asyncio.Queue()
    page = await open_plan(agent, person, await agent.deposit())

    async def delay(route):
        await late.put((route, await route.fetch()))

    await page.route("**/api/sign/view", delay, times=1)
    await look_again(page)
    route, stale = await late.get()
    await page.click("#sign")
    approval = await prompts.get()
    await route.fulfill(response=stale)
    await expect(page.locator("#stuck")).to_be_visible()

    approval.set_result(person.wallet.send)
    (await prompts.get()).set_result(person.wallet.send)
    await expect_confirmed(page)
    assert (len(person.wallet.asked), spent()) == (2, DEPOSITED)
