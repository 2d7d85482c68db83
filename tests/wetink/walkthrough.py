"""A newcomer who follows the links that `wetink demo` prints, with the demo wallet."""

import re

from playwright.async_api import expect


async def share_address(demo, person):
    """Returns the signing page that the demo offers next."""
    page = await person.open(await demo.until(r"http://\S+/connect#\S+"))
    await page.click("#share")
    return await person.open(await demo.until(r"http://\S+/sign#\S+"))


async def sign_to_the_end(demo, page):
    await expect(page.locator("#drift")).to_have_attribute("data-drift", "within", timeout=30_000)
    await _sign(page, "approval", "deposit")
    await _confirmed(page)

    link = await demo.until(r"http://\S+/sign#\S+")
    # Two signing links differ only in their fragment, which alone would not load the page again.
    await page.goto("about:blank")
    await page.goto(link)
    await _sign(page, "approval", "withdrawal", "approval", "burn")
    await expect(page.locator("#network")).to_contain_text("Sandbox 2", timeout=60_000)
    await _sign(page, "approval", "swap", "approval", "deposit")
    await _confirmed(page)
    assert (await demo.finish(), demo.stderr) == (0, "")
    assert re.search(r"paid 1,?000 USDC and received 956\.\d+ sbUSD", demo.stdout), demo.stdout
    assert "withdrawn > burned > attested > minted > swapped > deposited" in demo.stdout
    assert re.search(r"0\.1595\d* sbETH is now in your wallet on Sandbox 2", demo.stdout)


async def _sign(page, *prompts):
    await page.click("#sign")
    for _ in prompts:
        await page.click("#demo-confirm")


async def _confirmed(page):
    await expect(page.locator("#outcome")).to_contain_text("The chain confirms it", timeout=60_000)
