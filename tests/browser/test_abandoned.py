"""The page always has a way on, and says what a wallet may still hold."""

from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, open_plan, release
from tests.support.caller import send_prepared
from tests.support.person import REJECTION, WalletError
from tests.support.public_node import BUSY, keep_state
from tests.support.stories import spending


async def test_a_wallet_error_can_be_put_away(agent, person, approved):
    person.wallet.fail("eth_sendTransaction", {"code": -32000, "message": "insufficient funds"})
    page = await open_plan(agent, person, await agent.deposit())
    await page.click("#sign")
    await expect(page.locator("#notice")).to_contain_text("insufficient funds")
    await page.click("#stuck summary")
    await page.click("#put-away")
    await expect(page.locator("#outcome")).to_contain_text("may still go through")
    await expect(page.locator("#outcome")).not_to_contain_text("new plan")
    await expect(page.locator("#outstanding")).to_contain_text("Reject it there")


async def test_after_checking_the_plan_can_be_declined(agent, person, approved):
    prompts = person.wallet.hold()
    page = await open_plan(agent, person, await agent.deposit())
    await page.click("#sign")
    await prompts.get()
    await page.reload()
    await release(page)
    await page.click("#decline")
    await expect(page.locator("#outcome")).to_contain_text("Cancelled")


async def test_a_rejection_that_was_broadcast_is_waited_for(agent, person, chain, approved):
    def broadcast_and_reject(transaction):
        person.wallet.send(transaction)
        raise WalletError(REJECTION)

    spent = spending(chain)
    person.wallet.handlers["eth_sendTransaction"] = broadcast_and_reject
    page = await open_plan(agent, person, await agent.deposit("26"))
    chain.rpc("evm_setAutomine", False)
    await page.click("#sign")
    await expect(page.locator("#notice")).to_contain_text("is waiting to be mined")
    await expect(page.locator("#sign")).to_be_disabled()
    chain.rpc("evm_mine")
    await expect_confirmed(page)
    assert spent() == 26_000_000


async def test_a_prompt_that_outlives_its_plan_is_to_be_rejected(agent, person, chain):
    at, prompts = chain.addresses, person.wallet.hold()
    chain.send(at.usdc, "approve(address,uint256)", at.vault, 10**10, sender=chain.owner)
    plan = await agent.deposit(vault="sbVault")
    page = await open_plan(agent, person, plan)
    await page.click("#sign")
    prompt = await prompts.get()
    send_prepared(chain, plan)
    await expect(page.locator("#outstanding")).to_contain_text("reject it")
    await expect(page.locator("#outcome")).not_to_contain_text("close this tab")
    prompt.set_result(person.wallet.reject)
    await expect(page.locator("#outstanding")).to_be_hidden()


async def test_while_the_search_fails_the_page_waits(
    start_agent, new_proxy, person, chain, approved
):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan = await agent.deposit()
    keep_state(proxy, chain, 0)
    proxy.overrides["eth_getLogs"] = lambda _: BUSY
    send_prepared(chain, plan)
    chain.rpc("evm_mine")
    page = await person.open(await agent.link(plan))
    await expect(page.locator("#notice")).to_contain_text("cannot tell yet")
    await expect(page.locator("#sign")).to_be_disabled()
    del proxy.overrides["eth_getLogs"]
    await expect_confirmed(page)
    assert person.wallet.asked == []
