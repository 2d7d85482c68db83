"""Starknet on the pages, with a scripted wallet."""

import pytest
from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, look_again, open_plan, release
from tests.browser.test_send import tick_all
from tests.support.starknet import POOL_FEE, StarknetWallet
from tests.support.starknet_plans import UNIT, agent, prepare

__all__ = ["agent", "prepare"]

UNTRIED = "has not been tried on Starknet"


@pytest.fixture
async def wallet(person, starknet_wallet):
    return await starknet_wallet.install(person)


async def opened(agent, person, plan):
    page = await open_plan(agent, person, plan)
    await tick_all(page)
    return page


@pytest.mark.parametrize("arrival", ["injected", "both"])
async def test_a_wallet_is_found_once_and_linked(agent, person, starknet_wallet, arrival):
    starknet_wallet.padded = False
    await starknet_wallet.install(person, arrival)
    link = await agent.call("wallet_connect", name="starknet")
    page = await person.open(link["url"])
    await expect(page.locator("#title")).to_have_text("Share your Starknet wallet's address")
    await expect(page.locator("#wallet-list label")).to_have_text(["Test wallet"])
    await expect(page.locator("#caution")).to_contain_text(UNTRIED)
    assert "wallet_requestAccounts" not in starknet_wallet.methods
    await page.click("#share")
    await expect(page.locator("#title")).to_have_text("Wetink has your address")
    await expect(page.locator("#caution")).to_contain_text(UNTRIED)
    linked = await agent.call("wallet_await_connection", nonce=link["nonce"])
    assert (linked["owner"], linked["wallet"]) == (starknet_wallet.address, "starknet")


async def test_a_shield_after_a_switch_and_a_rejection(agent, person, wallet, prepare, starknet):
    wallet.network, wallet.rejects, wallet.padded = "SN_MAIN", True, False
    page = await opened(agent, person, await prepare())
    posted = []
    page.on("request", lambda request: posted.append(request.post_data or ""))
    await expect(page.locator("#hint")).to_contain_text("may ask twice")
    await page.click("#sign")
    await expect(page.locator("#notice")).to_contain_text("You rejected it")
    wallet.rejects = False
    await page.click("#sign")
    await expect_confirmed(page)
    await expect(page.locator("#caution")).to_contain_text(UNTRIED)
    assert (wallet.network, starknet.balance(wallet.address)) == ("localnet", 990 * UNIT)

    assert "wallet_strk20Balances" not in wallet.methods
    await page.click("#private-ask")
    await expect(page.locator("#private-answer")).to_have_text("Your wallet says: 109.75 USDC.")
    held = 110 * UNIT - POOL_FEE
    kept = str([posted, await page.evaluate("JSON.stringify([localStorage, sessionStorage])")])
    assert not any(each in kept for each in ("109.75", str(held), hex(held)))
    wallet.address = starknet.account("another")
    await page.evaluate("starknetChanged()")
    await expect(page.locator("#private-answer")).to_be_empty()


async def test_a_wallet_without_privacy_calls_is_refused_before_any_signature(
    agent, person, wallet, prepare, owner, chain
):
    wallet.has_privacy = False
    route = await prepare(owner, owner=owner, chain_id=chain.chain_id, signer=wallet.address)
    for plan in (await prepare(), route):
        page = await opened(agent, person, plan)
        await expect(page.locator("#notice")).to_contain_text("does not offer the privacy pool")
        await expect(page.locator("#sign")).to_be_disabled()
        await expect(page.locator("#caution")).to_contain_text(UNTRIED)
        assert (await agent.tool_context.context.plans.get(plan["plan_id"])).attempts == []


async def test_an_error_needs_a_release_and_a_lost_hash_ends_unproven(
    agent, person, prepare, starknet, starknet_wallet
):
    wallet = StarknetWallet(starknet, "unregistered", registered=False)
    await wallet.install(person)
    plan = await prepare(starknet_wallet.address, owner=wallet.address)
    page = await opened(agent, person, plan)
    await page.click("#sign")
    await expect(page.locator("#notice")).to_contain_text("has not joined the privacy pool")
    await expect(page.locator("#sign")).to_be_disabled()

    starknet.register(wallet.address)
    starknet.give_shielded(wallet.address, 20 * UNIT)
    starknet.age()
    wallet.loses_hash, prompts = True, wallet.hold()
    await release(page)
    await page.click("#sign")
    (await prompts.get()).set_result(None)
    await expect(page.locator("#outcome")).to_contain_text("An equal amount reached the recipient")
    await expect(page.locator("#outstanding")).to_contain_text("may still be in a wallet")
    await agent.report(plan, wallet.sent)
    await look_again(page)
    await expect_confirmed(page)
    await expect(page.locator("#figures")).not_to_contain_text("You paid")
    assert starknet.balance(starknet_wallet.address) == 1_010 * UNIT
