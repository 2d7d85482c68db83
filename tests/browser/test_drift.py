"""Nobody gets worse than they agreed without saying yes again."""

import pytest
from playwright.async_api import expect

from planner.text import rounded
from tests.browser.pages import (
    agreed_minimum,
    expect_confirmed,
    expect_drift,
    mined_minimum,
    open_plan,
    shown_minimum,
)


async def test_within_the_minimum_the_calldata_keeps_the_agreed_one(agent, person, chain, owner):
    plan = await agent.deposit()
    chain.move_price(chain.addresses.usd_pool, 30)
    page = await open_plan(agent, person, plan, "within")
    assert await shown_minimum(page) == rounded(agreed_minimum(plan), 18)
    await expect(page.locator("#accept")).to_be_hidden()
    await page.click("#sign")
    await expect_confirmed(page)

    assert mined_minimum(chain, person.wallet.sent[-1]) == agreed_minimum(plan)
    shares = chain.balance(chain.addresses.usd_rewarder, owner)
    assert agreed_minimum(plan) <= shares < int(plan["effects"][-1]["expected"]["raw"])


async def test_a_better_price_signs_with_no_lower_minimum(agent, person, chain, owner, approved):
    plan = await agent.deposit()
    chain.move_price(chain.addresses.usd_pool, -200)
    page = await open_plan(agent, person, plan, "better")
    shown = await shown_minimum(page)
    await page.click("#sign")
    await expect_confirmed(page)

    minimum = mined_minimum(chain, person.wallet.sent[-1])
    assert rounded(minimum, 18) == shown
    assert chain.balance(chain.addresses.usd_rewarder, owner) >= minimum >= agreed_minimum(plan)


async def test_beyond_the_minimum_each_browser_must_accept(agent, person, new_person, chain):
    plan = await agent.deposit()
    chain.move_price(chain.addresses.usd_pool, 200)
    page = await open_plan(agent, person, plan, "beyond")
    await expect(page.locator("#sign")).to_be_disabled()
    await page.evaluate("document.getElementById('sign').dispatchEvent(new Event('click'))")
    await page.click("#accept")
    await expect(page.locator("#sign")).to_be_enabled()
    accepted = await shown_minimum(page)

    other = await new_person()
    other_page = await open_plan(agent, other, plan, "beyond")
    await expect(other_page.locator("#accept")).to_be_visible()
    await expect(other_page.locator("#sign")).to_be_disabled()
    assert person.wallet.asked == other.wallet.asked == []

    # A further move inside the accepted bounds needs no second yes, and does not loosen them.
    chain.move_price(chain.addresses.usd_pool, 20)
    await page.click("#sign")
    await expect_confirmed(page)
    minimum = mined_minimum(chain, person.wallet.sent[-1])
    assert rounded(minimum, 18) == accepted
    assert minimum < agreed_minimum(plan)


async def test_a_move_between_the_view_and_the_click_asks_no_wallet(agent, person, chain):
    page = await open_plan(agent, person, await agent.deposit())

    async def move_first(route):
        chain.move_price(chain.addresses.usd_pool, 200)
        await route.continue_()

    await page.route("**/api/sign/open", move_first, times=1)
    await page.click("#sign")
    await expect(page.locator("#notice")).to_contain_text("Your wallet was not asked")
    await expect_drift(page, "beyond")
    assert person.wallet.asked == []

    await page.click("#accept")
    await page.click("#sign")
    await expect_confirmed(page)


async def test_a_move_during_the_approval_stops_before_the_deposit(agent, person, chain):
    prompts = person.wallet.hold()
    page = await open_plan(agent, person, await agent.deposit())
    await page.click("#sign")
    approval = await prompts.get()
    chain.move_price(chain.addresses.usd_pool, 200)
    approval.set_result(person.wallet.send)

    await expect(page.locator("#sign")).to_contain_text("Accept the new price")
    await expect(page.locator("#steps li").first).to_have_attribute("data-state", "confirmed")
    assert len(person.wallet.asked) == 1


@pytest.mark.parametrize("change", ["paused", "router"])
async def test_a_changed_plan_offers_nothing_to_sign(agent, person, chain, change):
    page = await open_plan(agent, person, await agent.deposit())

    async def change_first(route):
        if change == "paused":
            chain.send(chain.addresses.usd_pool, "setPaused(bool)", True)
        else:
            chain.replace_router()
        await route.continue_()

    await page.route("**/api/sign/open", change_first, times=1)
    await page.click("#sign")
    await expect_drift(page, "changed")
    advice = "This page keeps checking" if change == "paused" else "Ask your agent for a new plan"
    await expect(page.locator("#drift")).to_contain_text(advice)
    await expect(page.locator("#sign")).to_be_hidden()
    await expect(page.locator("#accept")).to_be_hidden()
    assert person.wallet.asked == []
