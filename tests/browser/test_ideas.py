"""PNL on the pages, from linking a wallet to the balances."""

import pytest
from playwright.async_api import expect

from sandbox.solana.chain import SOL
from tests.browser.pages import expect_confirmed, open_plan
from tests.planner.venues.pnl.stories import PITCH, claim, moved, vote, worked_market
from tests.support.standard_wallet import StandardWallet

FEE = 5_000 + 2_000


@pytest.fixture
async def wallet(person, solana_wallet):
    return await StandardWallet.install(person, solana_wallet)


@pytest.fixture
async def agent(start_agent, pnl, person, wallet):
    started = await start_agent(WETINK_OWNER="")
    link = await started.call("wallet_connect", name="solana")
    await (await person.open(link["url"])).click("#share")
    linked = await started.call("wallet_await_connection", nonce=link["nonce"])
    assert linked["owner"] == wallet.keys.address
    return started


async def test_a_vote_and_its_claim_pay_what_the_worked_example_says(
    agent, person, wallet, pnl, solana
):
    market, me = worked_market(pnl), wallet.keys.address
    rent = solana.rent(136)
    pnl.vote(market, solana.stranger("a"), "yes", SOL)
    plan = await vote(agent, market, "no", "0.5")
    page = await open_plan(agent, person, plan)
    await expect(page.locator("#figures")).to_contain_text("expected 0.631233 NO shares")
    await expect(page.locator("#fees")).to_contain_text("0.0075 SOL")
    await expect(page.locator("#warnings")).to_contain_text("One admin key")
    await expect(page.locator("#facts")).to_contain_text("Signed byYou")
    await page.click("#sign")
    await expect_confirmed(page)
    assert moved(await agent.status(plan)) == [500_000_000, 631_233_198]
    assert solana.balance(me) == 100 * SOL - 500_000_000 - rent - FEE

    pnl.vote(market, solana.stranger("c"), "no", 10 * SOL)
    assert pnl.resolve(market) == "NoWins"
    plan = await claim(agent, market)
    page = await open_plan(agent, person, plan)
    await expect(page.locator("#figures")).to_contain_text("You get1.022367 SOL")
    await page.click("#sign")
    await expect_confirmed(page)
    assert moved(await agent.status(plan)) == [1_022_367_078, rent]
    assert solana.balance(me) == 100 * SOL - 500_000_000 + 1_022_367_078 - 2 * FEE


async def test_a_pitch_is_read_signed_and_handed_over(agent, person, wallet, pnl):
    description = f"{PITCH['description']} <b>Bold</b> " + "More words. " * 30 + "The end."
    plan = await agent.call("prepare_pitch", **PITCH | {"description": description})
    page = await open_plan(agent, person, plan)
    assert description in await page.inner_text("#facts")
    assert pnl.requests == []
    await page.click("#sign")
    await expect(page.locator("#outcome")).to_contain_text("PNL has your draft")
    [draft], [signed] = pnl.drafts, wallet.signed
    assert description in signed
    link = page.get_by_role("link", name="Open the draft on PNL")
    await expect(link).to_have_attribute("href", f"{pnl.url}/create?draft={draft}")

    market = pnl.finish_draft(draft, wallet.keys.address)
    await expect(page.locator("#outcome")).to_contain_text(market, timeout=20_000)
    await expect(link).to_be_hidden()
