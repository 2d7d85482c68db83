"""What the person is told when a transaction does not simply get mined."""

import pytest
from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, look_again, open_plan
from tests.support.accounts.odd import OddAccount
from tests.support.caller import send
from tests.support.stories import pass_time, staked

HIGHER_FEES = {"maxFeePerGas": hex(200 * 10**9), "maxPriorityFeePerGas": hex(40 * 10**9)}


@pytest.fixture
async def plan(agent, approved):
    return await agent.deposit()


@pytest.fixture
async def pending(agent, person, chain, plan):
    """A page whose deposit is in the node's pool."""
    page = await open_plan(agent, person, plan)
    chain.rpc("evm_setAutomine", False)
    await page.click("#sign")
    await expect(page.locator("#steps")).to_contain_text("being mined")
    return page


def replace(wallet, transaction):
    nonce = wallet.chain.rpc("eth_getTransactionByHash", wallet.sent[0])["nonce"]
    tx_hash = send(wallet.chain, transaction, nonce=nonce, **HIGHER_FEES)
    wallet.chain.rpc("evm_mine")
    return tx_hash


async def test_a_tab_closed_before_any_report_ends_confirmed(agent, person, chain, approved):
    plan, prompts = await agent.deposit(), person.wallet.hold()
    page = await open_plan(agent, person, plan)
    await page.click("#sign")
    prompt = await prompts.get()
    await page.close()
    prompt.set_result(person.wallet.send)
    result = await agent.outcome(plan)
    assert result["moved"][-1]["actual"]["raw"] == str(staked(chain))
    await expect_confirmed(await person.open(page.url))


async def test_a_speed_up_is_followed(pending, person):
    faster = replace(person.wallet, person.wallet.asked[0])
    await expect_confirmed(pending)
    await expect(pending.locator("[data-code=sped_up]")).to_be_visible()
    await expect(pending.locator("#calls")).to_contain_text(faster)


async def test_a_cancel_is_named(pending, person, chain, owner):
    replace(person.wallet, {"from": owner, "to": owner})
    await expect(pending.locator("#outcome")).to_contain_text("cancelled in the wallet")
    await expect(pending.locator("#outcome")).to_contain_text("Ask your agent for a new plan")
    assert staked(chain) == 0


async def test_a_dropped_transaction_can_be_signed_again_once_it_lapses(pending, person, chain):
    chain.rpc("anvil_dropTransaction", person.wallet.sent[0])
    await expect(pending.locator("#notice")).to_contain_text("may have been dropped")
    await expect(pending.locator("#sign")).to_be_disabled()
    chain.rpc("evm_setAutomine", True)
    pass_time(chain, 1300)
    await expect(pending.locator("#notice")).to_contain_text("never went through")
    assert len(person.wallet.asked) == 1
    await pending.click("#sign")
    await expect_confirmed(pending)


async def test_included_is_not_final_and_a_reorg_takes_it_back(pending, agent, plan, person, chain):
    chain.rpc("evm_mine")
    await expect(pending.locator("#outcome")).to_contain_text("not final yet")
    chain.rpc("anvil_reorg", 1, [])
    assert (await agent.status(plan))["status"] == "sent"
    await look_again(pending)
    await expect(pending.locator("[data-code=setback]")).to_contain_text("reorganisation")
    await expect(pending.locator("#outcome")).to_be_hidden()
    await expect(pending.locator("#sign")).to_be_disabled()

    send(chain, person.wallet.asked[0])
    chain.rpc("anvil_mine", hex(70))
    await agent.status(plan)
    assert (await agent.status(plan))["final"]
    await look_again(pending)
    await expect_confirmed(pending)
    await expect(pending.locator("#facts")).to_contain_text("FinalityFinal")
    await expect(pending.locator("#outcome")).not_to_contain_text("not final")


async def test_an_unknown_wrapper_offers_no_retry(start_agent, person, chain):
    account = OddAccount(chain)
    person.wallet.act_for(account.address)
    person.wallet.handlers["eth_sendTransaction"] = account.send
    agent = await start_agent(WETINK_OWNER=account.address)
    page = await open_plan(agent, person, await agent.deposit())
    await page.click("#sign")
    await expect(page.locator("#outcome")).to_contain_text("Do not sign again")
    await expect(page.locator("[data-code=unknown_wrapper]")).to_contain_text("1000 USDC spent")
    await expect(page.locator("button:visible")).to_have_count(0)
    assert staked(chain, account.address) > 0
