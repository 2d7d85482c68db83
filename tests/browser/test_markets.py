"""Polymarket in the browser, from an account that has never traded back to the wallet."""

import json

import pytest
from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, expect_drift
from tests.planner.venues.polymarket.stories import USD, actual, funded, order, signature
from tests.support import axe
from tests.support.stories import codes


async def sign_on_page(agent, person, tool, *, check=False, **arguments):
    plan = await agent.call(tool, **arguments)
    page = await person.open(await agent.link(plan))
    await expect_drift(page, "none")
    for box in await page.locator("#warnings input").all():
        await box.check()
    if check:
        assert await axe.violations(page) == []
    await page.click("#sign")
    return plan, page


@pytest.mark.timeout(300)
async def test_fund_buy_fill_in_part_cancel_sell_redeem_and_cash_out(
    polymarket, market_agent, market_person
):
    agent, person, levers, chain = market_agent, market_person, polymarket.levers, polymarket.chain
    usdc, wallet = chain.addresses.bridged_usdc, levers.contracts.wallet_of(chain.owner)
    start = chain.balance(usdc, chain.owner)

    def held():
        return levers.cash(wallet), levers.shares(wallet, "rain")

    async def confirmed(tool, **arguments):
        plan, page = await sign_on_page(agent, person, tool, **arguments)
        report = await agent.outcome(plan, 40)
        assert report["status"] == "confirmed", report["message"]
        await expect(page.locator("main")).to_have_attribute("data-status", "confirmed")
        words = await page.inner_text("main")
        await page.close()
        return actual(report), words

    moved, _ = await confirmed("prepare_market_transfer", direction="fund", amount="100")
    assert (moved, held()) == ([100 * USD] * 2, (100 * USD, 0))

    (paid, got), words = await confirmed("prepare_order", check=True, **order(amount="26"))
    assert (got, held()) == (50 * USD, (100 * USD - paid, got))
    assert paid == 26_624_000
    assert "26.624" in words

    limit, resting = await sign_on_page(
        agent, person, "prepare_order", **order(shares="40", price="0.45")
    )
    await expect(resting.locator("#outcome")).to_contain_text("waiting for a seller")
    order_id = (await agent.status(limit))["order"]["order_id"]
    levers.fill(order_id, 15)
    await expect(resting.locator("#outcome")).to_contain_text("received 15 Yes shares")
    assert (await agent.status(limit))["status"] == "settling"

    moved, words = await confirmed("prepare_cancel_orders", order_ids=order_id)
    assert (moved, "The chain confirms" in words) == ([], False)
    report = await agent.outcome(limit, 40)
    assert (report["status"], codes(report)) == ("confirmed", ["partial_fill"])
    assert actual(report) == [6_750_000, 15 * USD]
    await expect(resting.locator("main")).to_have_attribute("data-status", "confirmed")
    assert report["message"].startswith("Only 15 of 40 shares filled.")
    await expect(resting.locator("#outcome")).to_contain_text("Only part of the order filled")
    await expect(resting.locator("[data-code=partial_fill]")).to_contain_text("Only 15 of 40")
    assert held() == (100 * USD - paid - 6_750_000, 65 * USD)

    cash = held()[0]
    (sold, proceeds), _ = await confirmed("prepare_order", **order(side="sell", shares="25"))
    assert (sold, proceeds, held()) == (25 * USD, 12_187_500, (cash + proceeds, 40 * USD))

    levers.resolve("rain", "Yes")
    moved, _ = await confirmed("prepare_outcome_action", market="rain", action="redeem")
    assert (moved, held()) == ([40 * USD] * 2, (cash + proceeds + 40 * USD, 0))

    moved, _ = await confirmed("prepare_market_transfer", direction="cash_out", amount="max")
    assert (moved, held()) == ([118_813_500] * 2, (0, 0))
    assert chain.balance(usdc, chain.owner) == start + 18_813_500
    assert len(levers.posted) == 3
    assert [each["primaryType"] for each in person.wallet.signed].count("ClobAuth") == 1


async def test_a_wallet_that_signs_as_someone_else_posts_nothing(
    polymarket, market_agent, market_person
):
    chain, wallet = polymarket.chain, market_person.wallet
    funded(polymarket)
    honest = wallet.handlers["eth_signTypedData_v4"]

    def wrong_on_orders(account, text):
        if "TypedDataSign" not in text:
            return honest(account, text)
        return signature(chain, json.loads(text), chain.stranger)

    wallet.handlers["eth_signTypedData_v4"] = wrong_on_orders
    plan, page = await sign_on_page(
        market_agent, market_person, "prepare_order", **order(amount="5")
    )
    await expect(page.locator("#notice")).to_contain_text("Nothing was posted")
    assert polymarket.levers.posted == []
    stored = await page.evaluate("JSON.stringify(localStorage)")
    assert not [each for each in wallet.signatures if each[2:66] in stored]

    wallet.handlers["eth_signTypedData_v4"] = honest
    await page.click("#sign")
    await expect_confirmed(page)
    assert (await market_agent.status(plan))["status"] == "confirmed"
    assert len(polymarket.levers.posted) == 1
