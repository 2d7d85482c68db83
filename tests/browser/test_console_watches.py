"""Watches and their notices in the console."""

from playwright.async_api import expect

from tests.browser.pages import expect_confirmed
from tests.browser.test_console import open_console
from tests.planner.products.watches.test_schedules import DEPOSIT
from tests.planner.venues.autopools.envelopes import USDC


async def test_a_missed_plan_is_drafted_again_and_a_watch_is_paused(watching, person, chain):
    await watching.watch(schedule="daily", **DEPOSIT)
    await watching.watch("apy_below", target="sbUSD", level=1)
    await watching.after(24 * 3600)
    await watching.after(3 * 3600)
    [first] = (await watching.call("list_plans"))["plans"]
    assert (await watching.status(first))["status"] == "expired"

    page = await open_console(watching, person)
    await expect(page.locator("#watches")).to_contain_text("Drafts: deposit · chain 31337")
    await page.locator("[data-watch]", has_text="APY").get_by_text("Pause").click()
    await expect(page.locator("#news")).to_contain_text("has been paused")
    page.once("dialog", lambda dialog: dialog.accept())
    await page.locator("[data-watch]", has_text="APY").get_by_text("Delete").click()
    await expect(page.locator("[data-watch]")).to_have_count(1)

    await page.get_by_text("Draft it again").click()
    await page.locator("#news").get_by_text("Review and sign").click()
    before = chain.balance(chain.addresses.usdc, chain.owner)
    await page.click("#sign")
    await expect_confirmed(page)
    assert before - chain.balance(chain.addresses.usdc, chain.owner) == 200 * USDC

    await page.click("#to-console a")
    await expect(page.locator("#news")).to_contain_text("Done: see it")
    await expect(page.get_by_text("Draft it again")).to_have_count(0)
    await page.get_by_text("Mark as read").click()
    await expect(page.locator("#news")).to_be_hidden()
