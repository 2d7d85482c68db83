"""A swap on the signing page."""

from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, open_plan
from tests.planner.venues.uniswap.stories import held, in_router, raw, sign, swap
from tests.support.stories import wait


async def test_rewards_are_claimed_and_then_sold_for_usdc(agent, person, chain):
    reward = chain.addresses.reward_token
    await sign(agent, chain, await agent.deposit("5000"))
    wait(agent, chain, 30 * 24 * 60 * 60)
    page = await person.open(await agent.link(await agent.call("prepare_claim", chain=31337)))
    await page.click("#sign")
    await expect_confirmed(page)
    claimed, before = held(chain, reward), held(chain, "USDC")

    plan = await swap(agent, "sbRWD", "USDC", amount="max")
    page = await open_plan(agent, person, plan)
    await expect(page.locator("h1")).to_have_text("Swap sbRWD for USDC")
    await expect(page.locator("#sign")).to_be_disabled()
    await page.get_by_role("checkbox").check()
    await page.click("#sign")
    await expect_confirmed(page)

    paid, got = (await agent.status(plan))["moved"][-2:]
    assert (raw(paid, "actual"), held(chain, reward)) == (claimed, 0)
    assert raw(got, "actual") == held(chain, "USDC") - before >= raw(got, "at_least") > 0
    shown = await page.inner_text("[data-kind=receive] .number")
    assert shown.replace(",", "") == got["actual"]["decimal"]
    assert in_router(chain) == {}


async def test_a_price_that_has_moved_needs_a_new_yes(agent, person, chain):
    plan = await swap(agent, "ETH", "USDC", amount="1")
    chain.uniswap.move_price(chain.addresses.weth, chain.addresses.usdc, -70)
    page = await open_plan(agent, person, plan, "beyond")
    await expect(page.locator("#sign")).to_be_disabled()
    before = held(chain, "USDC")
    await page.click("#accept")
    await page.click("#sign")
    await expect_confirmed(page)
    got = (await agent.status(plan))["moved"][-1]
    assert held(chain, "USDC") - before == raw(got, "actual") < raw(plan["effects"][-1], "at_least")
