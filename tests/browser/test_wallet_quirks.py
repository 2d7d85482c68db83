"""Finding a wallet, getting it onto the right chain and account, and what it is handed."""

import pytest
from playwright.async_api import expect

from planner.chains.evm.rpc.fees import ACCRUAL_GAS, SLOT_GAS
from sandbox.abi import calldata
from tests.browser.pages import DEPOSITED, expect_confirmed, look_again, open_plan
from tests.planner.config.editing import edited_config
from tests.support.person import WalletError
from tests.support.stories import APPROVE, staked

UNKNOWN_CHAIN = {"code": 4902, "message": "Unrecognized chain ID"}
WRAPPED = {"code": -32603, "message": "Internal", "data": {"originalError": UNKNOWN_CHAIN}}


async def test_the_main_flow_through_metamasks_own_provider(agent, new_person, chain, owner):
    person = await new_person(test_wallet=False)
    await person.add_metamask()
    wallet, before = person.wallet, chain.balance(chain.addresses.usdc, owner)
    wallet.chain_id, prompts = 1, wallet.hold()
    page = await open_plan(agent, person, await agent.deposit())
    assert await page.evaluate("ethereum.isMetaMask")

    def switch(request):
        wallet.switch(request)
        news = {"chainId": request["chainId"], "networkVersion": str(wallet.chain_id)}
        return page.evaluate("news => { walletNotify('metamask_chainChanged', news) }", news)

    wallet.handlers["wallet_switchEthereumChain"] = switch
    await page.click("#sign")
    (await prompts.get()).set_result(wallet.send)
    (await prompts.get()).set_result(wallet.reject)
    await expect(page.locator("#notice")).to_contain_text("You rejected it")
    await page.click("#sign")
    (await prompts.get()).set_result(wallet.send)
    await expect_confirmed(page)
    assert (len(wallet.sent), chain.balance(chain.addresses.usdc, owner)) == (2, before - DEPOSITED)


async def test_window_ethereum_serves_only_until_a_wallet_announces(agent, new_person, approved):
    person = await new_person(test_wallet=False)
    late = await person.add_wallet("Late", arrival="late")
    plan = await agent.deposit()
    page = await open_plan(agent, person, plan)
    await expect(page.locator("#notice")).to_contain_text("In Firefox")
    await page.evaluate("walletAppear()")
    await expect(page.locator("#sign")).to_be_enabled()
    await page.close()

    injected = await person.add_wallet("Injected", arrival="injected")
    await person.add_wallet("Later", arrival="late")
    page = await open_plan(agent, person, plan)
    await expect(page.locator("#wallet-list label")).to_have_text(["Browser wallet"])
    await expect(page.locator("#sign")).to_be_enabled()
    await page.evaluate("walletAppear()")
    await expect(page.locator("#wallet-list label")).to_have_text(["Later"])
    await page.click("#sign")
    await expect_confirmed(page)
    assert injected.asked == late.asked == []


async def test_only_the_picked_wallet_is_asked(agent, person, approved):
    second = await person.add_wallet("Second")
    page = await open_plan(agent, person, await agent.deposit())
    await page.get_by_label("Second").check()
    await page.click("#sign")
    await expect_confirmed(page)
    assert (len(second.sent), person.wallet.connected) == (1, False)


@pytest.mark.parametrize(("error", "spell"), [(UNKNOWN_CHAIN, str), (WRAPPED, int)])
async def test_an_unknown_chain_is_added_and_then_chosen(
    agent, person, chain, approved, error, spell
):
    wallet, added = person.wallet, []

    def switch(request):
        if not added:
            raise WalletError(error)
        wallet.switch(request)

    wallet.chain_id = 1
    wallet.handlers |= {
        "eth_chainId": lambda: spell(wallet.chain_id),
        "wallet_switchEthereumChain": switch,
        "wallet_addEthereumChain": added.append,
    }
    page = await open_plan(agent, person, await agent.deposit())
    await page.click("#sign")
    await expect_confirmed(page)
    assert [(each["chainId"], each["rpcUrls"]) for each in added] == [("0x7a69", [chain.rpc_url])]


@pytest.mark.parametrize("change", ["account", "chain_id"])
async def test_a_change_in_mid_flow_stops_before_the_next_prompt(agent, person, chain, change):
    wallet, prompts = person.wallet, person.wallet.hold()
    page = await open_plan(agent, person, await agent.deposit())
    await page.click("#sign")
    approval, right = await prompts.get(), getattr(wallet, change)
    # With no event, as some wallets do it.
    setattr(wallet, change, chain.stranger if change == "account" else 1)
    approval.set_result(wallet.send)
    await expect(page.locator("#notice")).to_contain_text("in your wallet, then try again")
    assert (len(wallet.asked), staked(chain)) == (1, 0)

    setattr(wallet, change, right)
    await page.evaluate("walletEmit('chainChanged')")
    await expect(page.locator("#notice")).to_be_hidden()
    await page.click("#sign")
    (await prompts.get()).set_result(wallet.send)
    await expect_confirmed(page)


async def test_the_next_step_waits_for_the_wallets_node_and_has_a_gas_margin(agent, person, chain):
    wallet, estimates = person.wallet, []
    caught_up = wallet.handlers["eth_getTransactionCount"]
    stale = caught_up(chain.owner, "latest")

    def send(transaction):
        call = {key: transaction[key] for key in ("from", "to", "data")}
        estimates.append(int(chain.rpc("eth_estimateGas", call), 16))
        return wallet.send(transaction)

    wallet.handlers |= {"eth_getTransactionCount": lambda *_: stale, "eth_sendTransaction": send}
    page = await open_plan(agent, person, await agent.deposit())
    await expect(page.locator("#hint")).to_contain_text("2 confirmations")
    await page.click("#sign")
    while wallet.methods.count("eth_getTransactionCount") < 2:
        await expect(page.locator("#sign")).to_contain_text("catching up")
    assert len(wallet.asked) == 1
    wallet.handlers["eth_getTransactionCount"] = caught_up
    await expect_confirmed(page)
    allowances = (SLOT_GAS, ACCRUAL_GAS)
    for asked, estimate, allowance in zip(wallet.asked, estimates, allowances, strict=True):
        assert 1.2 < (int(asked["gas"], 16) - allowance) / estimate < 1.3


async def test_too_little_gas_money_is_said_before_the_prompt(agent, person, chain, owner):
    page = await open_plan(agent, person, await agent.deposit())
    chain.rpc("anvil_setBalance", owner, "0x1")
    chain.rpc("evm_mine")
    await look_again(page)
    await expect(page.locator("[data-code=low_gas]")).to_contain_text("Add ETH first")
    assert person.wallet.asked == []


async def test_a_token_like_usdt_is_reset_and_approved(start_agent, world, person, chain, tmp_path):
    token, owner, router = chain.deploy("QuietToken"), chain.owner, chain.addresses.router
    pool, rewarder = chain.add_pool(token, "sbUSDT")
    chain.send(token, "mint(address,uint256)", owner, DEPOSITED)
    chain.send(token, APPROVE, router, 1, sender=owner)
    reset = {"from": owner, "to": token, "data": "0x" + calldata(APPROVE, router, 0).hex()}
    assert chain.rpc("eth_call", reset, "latest") == "0x"

    listed = f'{{symbol = "USDT", address = "{token}", decimals = 6, approve_zero_first = true}},'
    vault = f'{{venue = "autopools", symbol = "sbUSDT", address = "{pool}"}},'
    edits = {"tokens = [": f"tokens = [{listed}", "vaults = [": f"vaults = [{vault}"}
    agent = await start_agent(WETINK_CONFIG=edited_config(world, tmp_path, edits))
    page = await open_plan(agent, person, await agent.deposit(vault=pool))
    await expect(page.locator("#hint")).to_contain_text("3 confirmations")
    await page.click("#sign")
    await expect_confirmed(page)
    assert [int(each["data"][-64:], 16) for each in person.wallet.asked[:-1]] == [0, DEPOSITED]
    assert chain.balance(token, owner) == 0 < chain.balance(rewarder, owner)
