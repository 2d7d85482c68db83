"""The console's earnings and its statement."""

import csv
import io
from datetime import UTC, datetime, timedelta

from playwright.async_api import expect

from tests.planner.venues.autopools.envelopes import USDC, hold_shares
from tests.support.portfolio import console_url
from tests.support.stories import wait


async def test_it_shows_a_period_and_downloads_its_statement(agent, chain, person):
    if (datetime.now(UTC) + timedelta(days=2)).year != datetime.now(UTC).year:
        # Or the deposit would come to be last year's.
        wait(agent, chain, 3 * 86_400)
    hold_shares(chain, 1000 * USDC, chain.addresses.vault)
    wait(agent, chain, 86_400)
    chain.move_price(chain.addresses.vault, 200)
    page = await person.open(await console_url(agent))
    section = page.locator("#earnings")
    await expect(section.locator(".pairs").first).to_contain_text("Growth in the vaults+$20.00")
    await expect(section.get_by_role("img")).to_have_count(2)
    async with page.expect_download() as started:
        await section.get_by_role("button", name="Download for Koinly").click()
    file = await started.value
    (row,) = csv.DictReader(io.StringIO((await file.path()).read_text("utf-8")))
    assert (file.suggested_filename, row["Sent Amount"]) == ("wetink-koinly-30d.csv", "1000")

    await section.get_by_label("Period").select_option("last year")
    await expect(section).to_contain_text("nothing in a vault in this period")
