"""Into and out of the privacy pool in the browser, with the EVM side on anvil."""

import pytest
from playwright.async_api import expect

from planner.chains.starknet import CHAIN_ID
from sandbox.starknet.chain import ANONYMIZER
from tests.browser.pages import look_again, open_plan
from tests.browser.test_send import tick_all
from tests.planner.products.cash_out.stories import usdc_of
from tests.planner.venues.strk20.stories import (
    EVM,
    FRESH,
    OUT,
    UNIT,
    UNTRIED,
    agent,
    burn,
    fees_of,
    from_vault,
    in_pool,
    save,
)
from tests.support.starknet import POOL_FEE, StarknetWallet

__all__ = ["agent"]
pytestmark = pytest.mark.timeout(300)
SLOW = {"timeout": 60_000}


async def expect_status(page, status):
    await expect(page.locator("main")).to_have_attribute("data-status", status, **SLOW)


async def test_from_a_vault_to_the_pool(agent, person, chain, starknet):
    wallet = await StarknetWallet(starknet, "empty", strk=10**19).install(person)
    await save(agent, "Empty", wallet.address, CHAIN_ID)
    plan, held = await from_vault(agent, chain, receiver="Empty"), usdc_of(chain)
    page = await open_plan(agent, person, plan)
    await expect(page.locator("#caution")).to_contain_text(UNTRIED)
    await expect(page.locator("main")).to_contain_text("waits about 10 blocks")
    await expect(page.locator("main")).to_contain_text("and 2 on Starknet sandbox")
    await page.click("#sign")
    await expect(page.locator("#network")).to_contain_text("Starknet sandbox", **SLOW)
    await expect(page.locator("#sign")).to_be_enabled(**SLOW)
    await expect(page.locator("#steps")).to_contain_text("Shield")
    await page.click("#sign", **SLOW)
    await expect(page.locator("main")).to_contain_text("only just reached", **SLOW)
    arrived = starknet.balance(wallet.address)
    starknet.age()
    await look_again(page)
    await page.click("#sign", **SLOW)
    await expect_status(page, "confirmed")
    await expect(page.locator("#figures")).not_to_contain_text("got at least")

    fees = fees_of(await agent.status(plan))
    assert (usdc_of(chain), starknet.balance(wallet.address)) == (held, 0)
    assert arrived + fees["bridge_fee"] == 60 * UNIT
    assert starknet.shielded(wallet.address) + fees["pool_fee"] == arrived


async def test_from_the_pool_to_a_fresh_evm_address(
    agent, person, chain, starknet, starknet_wallet
):
    await starknet_wallet.install(person)
    plan, before = await agent.call("prepare_unshield", **OUT), in_pool(starknet)
    page = await open_plan(agent, person, plan)
    await expect(page.locator("#caution")).to_contain_text(UNTRIED)
    await expect(page.locator("#warnings")).to_contain_text("no plan can cap it")
    await tick_all(page)
    await page.click("#sign")
    await expect_status(page, "confirmed")
    await expect(page.locator("#figures")).not_to_contain_text("You paid")

    circles = sum(fees_of(plan).values())
    assert fees_of(await agent.status(plan)) == {"pool_fee": POOL_FEE, "bridge_fee": circles}
    assert (usdc_of(chain, FRESH), starknet.balance(ANONYMIZER)) == (40 * UNIT - circles, 0)
    assert before - in_pool(starknet) == 40 * UNIT + POOL_FEE


async def test_without_privacy_calls_nothing_leaves_the_vault(
    agent, person, chain, starknet_wallet
):
    starknet_wallet.has_privacy = False
    await starknet_wallet.install(person)
    plan = await from_vault(agent, chain)
    page = await open_plan(agent, person, plan)
    await expect(page.locator("#notice")).to_contain_text("does not offer the privacy pool")
    await expect(page.locator("#sign")).to_be_disabled()
    assert (await agent.status(plan))["status"] == "awaiting_signature"
    assert starknet_wallet.asked == []

    # Money that has left by other means can still be collected, and then stays unshielded.
    plan = await agent.call("prepare_shield", amount="20", chain=EVM)
    await burn(agent, chain, plan)
    page = await person.open(await agent.link(plan))
    await page.click("#sign")
    await expect_status(page, "partial")
    arrived = starknet_wallet.starknet.balance(starknet_wallet.address) - 1_000 * UNIT
    assert arrived + fees_of(await agent.status(plan))["bridge_fee"] == 20 * UNIT
