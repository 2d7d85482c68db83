"""Zaps, whose quote runs out while the page is open, and a move in two legs."""

import asyncio
import re

from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, look_again, open_plan
from tests.support.stories import staked

SECONDS_LEFT = 8


def quotes_asked(chain):
    return sum(name == "swap_quote" for name, _ in chain.services.requests)


async def nearly_over(route):
    """The view as it is when the five minutes of its quote are nearly up."""
    response = await route.fetch()
    view = await response.json()
    assert 200 < view["quote_seconds"] <= 300
    await route.fulfill(response=response, json=view | {"quote_seconds": SECONDS_LEFT})


def assert_router_is_empty(chain):
    at = chain.addresses
    assert [chain.balance(t, at.router) for t in (at.dai, at.usdc, at.usd_pool)] == [0, 0, 0]


async def test_zaps_in_and_out_never_sign_a_quote_that_ran_out(agent, person, chain, owner):
    at = chain.addresses
    dai = chain.balance(at.dai, owner)
    await (await agent.caller(await agent.deposit("300"))).sign_all(chain)
    before = staked(chain)

    zap_in = await agent.deposit("500", token="DAI")
    zap_out = await agent.withdraw(shares="100", token="DAI")
    pages = [await open_plan(agent, person, plan) for plan in (zap_in, zap_out)]
    for page in pages:
        await expect(page.locator("#quote")).to_contain_text("The swap quote holds for")
        await page.route("**/api/sign/view", nearly_over, times=1)
        await look_again(page)
        await expect(page.locator("#quote")).to_contain_text(re.compile(r"holds for \d s"))
        # As if the laptop slept: no renewal gets through until the quote on the screen is over.
        await page.route("**/api/sign/view", lambda route: None)
    for page in pages:
        await expect(page.locator("#quote")).to_contain_text("has run out")
        await expect(page.locator("#sign")).to_be_disabled()
    assert person.wallet.asked == []

    asked = quotes_asked(chain)
    for page in pages:
        await page.unroute("**/api/sign/view")
        await look_again(page)
        await expect(page.locator("#quote")).to_contain_text("The swap quote holds for")
        await page.click("#sign")
        await expect_confirmed(page)
    assert quotes_asked(chain) > asked

    entered, left = [(await agent.status(plan))["moved"] for plan in (zap_in, zap_out)]
    shares, paid_out = int(entered[2]["actual"]["raw"]), int(left[2]["actual"]["raw"])
    assert shares >= int(zap_in["effects"][2]["at_least"]["raw"])
    assert paid_out >= int(zap_out["effects"][2]["at_least"]["raw"])
    assert staked(chain) == before + shares - 100 * 10**18
    assert chain.balance(at.dai, owner) == dai - 500 * 10**18 + paid_out
    assert_router_is_empty(chain)


async def test_a_quote_that_runs_out_in_the_wallet_says_to_reject_it(agent, person, chain, owner):
    at = chain.addresses
    chain.send(at.dai, "approve(address,uint256)", at.router, 10**24, sender=owner)
    prompts = person.wallet.hold()
    page = await open_plan(agent, person, await agent.deposit("500", token="DAI"))
    await page.click("#sign")
    prompt = await prompts.get()
    await expect(page.locator("#quote")).to_contain_text("Confirm within")
    agent.clock.ahead = 360 + chain.now() - int(agent.clock())
    await expect(page.locator("#quote")).to_contain_text("Reject it in your wallet")
    agent.clock.ahead = 0
    prompt.set_result(person.wallet.reject)
    await expect(page.locator("#sign")).to_be_enabled()


async def test_an_eth_deposit_stops_after_its_wrap_and_finishes(agent, person, chain, owner):
    weth, wallet = chain.balance(chain.addresses.weth, owner), person.wallet
    plan = await agent.deposit("0.5", token="ETH")
    prompts = wallet.hold()
    page = await open_plan(agent, person, plan)
    await expect(page.locator("[data-kind=carried]")).to_contain_text("it is wrapped into")
    await page.click("#sign")
    for answer in (wallet.send, wallet.reject):
        (await asyncio.wait_for(prompts.get(), 30)).set_result(answer)
    await expect(page.locator("#whereabouts")).to_contain_text("0.5 WETH, now in the wallet")

    await page.click("#sign")
    for _ in range(2):
        (await asyncio.wait_for(prompts.get(), 30)).set_result(wallet.send)
    await expect_confirmed(page)
    assert chain.balance(chain.addresses.weth, owner) == weth
    assert staked(chain) == int(plan["effects"][-2]["expected"]["raw"])


async def test_a_move_stops_half_way_and_the_same_link_finishes_it(agent, person, chain, owner):
    at = chain.addresses
    await (await agent.caller(await agent.deposit("1000"))).sign_all(chain)
    usdc = chain.balance(at.usdc, owner)
    move = await agent.call(
        "prepare_move", chain=31337, from_vault="sbUSD", to_vault="sbVault", amount="max"
    )
    prompts = person.wallet.hold()
    page = await open_plan(agent, person, move)
    await expect(page.locator("[data-code=move_payback]")).to_be_visible()
    await expect(page.locator("[data-kind=carried]")).to_contain_text("On the way")
    await expect(page.locator("#sign")).to_have_text("Approve and move")
    await page.click("#sign")
    wallet = person.wallet
    for answer in (wallet.send, wallet.send, wallet.send, wallet.reject):
        (await asyncio.wait_for(prompts.get(), 30)).set_result(answer)
    await expect(page.locator("#notice")).to_contain_text("One part is left")
    assert (await agent.outcome(move))["outcome"] == "partial"

    await expect(page.locator("#sign")).to_have_text("Sign and finish")
    await page.click("#sign")
    prompt = await asyncio.wait_for(prompts.get(), 30)
    await page.click("text=Stop here")
    await expect(page.locator("#notice")).to_contain_text("Reject it there, then stop here")
    await expect(page.locator("#whereabouts")).to_contain_text("USDC, now in the wallet")
    await expect(page.locator(".figure")).to_have_count(2)
    prompt.set_result(wallet.send)
    await expect_confirmed(page)
    assert (staked(chain), chain.balance(at.usdc, owner)) == (0, usdc)
    assert chain.balance(at.vault, owner) >= int(move["effects"][-1]["at_least"]["raw"])
