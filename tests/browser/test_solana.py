"""Solana on the pages, with a Wallet Standard wallet that holds a key."""

import re

import pytest
from playwright.async_api import expect

from sandbox.solana.chain import SOL
from tests.browser.pages import expect_confirmed, look_again, open_plan, release
from tests.browser.test_send import tick_all
from tests.support.solana import SolanaWallet
from tests.support.standard_wallet import StandardWallet

FEE = 5_000 + 2_000
EVM_WORDS = re.compile(r"\b(gas|calldata|selector|nonce|Safe|0x|ETH|contract|mined|speed it up)")


@pytest.fixture
async def agent(start_agent, solana_wallet, owner):
    """With an EVM wallet too, as most people have."""
    started = await start_agent(WETINK_OWNER="")
    for address in (owner, solana_wallet.address):
        await started.tool_context.context.connections.link(address)
    return started


@pytest.fixture
async def wallet(person, solana_wallet):
    return await StandardWallet.install(person, solana_wallet)


@pytest.fixture
def friend(solana):
    return SolanaWallet(solana, 2).address


async def payment(agent, person, receiver, amount="1", token="SOL"):
    arguments = {"chain": "solana", "token": token, "amount": amount, "receiver": receiver}
    plan = await agent.call("prepare_send", **arguments)
    page = await open_plan(agent, person, plan)
    await tick_all(page)
    return plan, page


def pass_time(agent, solana, seconds):
    solana.pass_time(seconds)
    agent.clock.ahead += seconds


async def expect_no_evm_words(page):
    await page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    assert not EVM_WORDS.findall(await page.inner_text("main"))


async def test_the_hint_leads_to_a_solana_wallet(start_agent, person, wallet, owner, friend):
    agent = await start_agent(WETINK_OWNER="")
    await agent.tool_context.context.connections.link(owner)
    page = await person.open((await agent.call("wallet_connect"))["url"])
    listed = page.locator("#wallet-list label")
    await expect(listed).to_have_text(["Test wallet (Ethereum)", "Test wallet (Solana)"])

    asked = {"chain": "solana", "token": "SOL", "amount": "1", "receiver": friend}
    (name,) = re.findall('"(.*)"', (await agent.refused("prepare_send", **asked))["hint"])
    link = await agent.call("wallet_connect", name=name)
    page = await person.open(link["url"])
    await expect(page.locator("#title")).to_have_text("Share your Solana wallet's address")
    await expect(page.locator("#wallet-list label")).to_have_text(["Test wallet"])
    await page.click("#share")
    await expect(page.locator("#title")).to_have_text("Wetink has your address")
    linked = await agent.call("wallet_await_connection", nonce=link["nonce"])
    assert (linked["owner"], linked["wallet"]) == (wallet.keys.address, "solana")
    assert (await agent.call("prepare_send", **asked))["owner"] == wallet.keys.address

    page = await person.open((await agent.call("wallet_status"))["console_url"])
    await expect(page.locator("[data-wallet=solana]")).to_contain_text("Default for Solana")
    await expect(page.locator("#linked [aria-pressed=true]")).to_have_count(1)


async def test_sol_and_usdc_reach_a_new_account(agent, person, wallet, solana, friend):
    _, page = await payment(agent, person, friend, "1.5")
    await expect(page.locator("#hint")).to_contain_text("within about half a minute")
    await expect(page.locator("#wallets")).to_be_hidden()
    await expect_no_evm_words(page)
    await page.click("#sign")
    await expect_confirmed(page)
    left = 100 * SOL - 3 * SOL // 2 - FEE
    assert (solana.balance(friend), solana.balance(wallet.keys.address)) == (3 * SOL // 2, left)

    # This time the wallet adds instructions of its own.
    wallet.edits = {"guards": 2}
    plan, page = await payment(agent, person, friend, "25", "USDC")
    rent = solana.rent(165)
    await expect(page.locator("#facts")).to_contain_text(f"{rent / SOL} SOL opens an account")
    await expect(page.locator("#calls")).to_contain_text(f"Account 3 is only read{friend}")
    await page.click("#sign")
    await expect_confirmed(page)
    await expect_no_evm_words(page)
    assert solana.token_balance(friend) == 25 * 10**6
    assert solana.balance(wallet.keys.address) == left - rent - FEE
    report = await agent.status(plan)
    assert report["gas_paid"]["raw"] == str(rent + FEE)
    assert [each["hash"] for each in report["transactions"]] == wallet.sent[1:]
    assert person.wallet.asked == []


async def test_a_renewed_request_is_found_after_the_tab_closes(
    agent, person, wallet, solana, friend
):
    prompts, wallet.edits = wallet.hold(), {"blockhash": True}
    plan, page = await payment(agent, person, friend)
    await page.click("#sign")
    await prompts.get()
    await page.close()
    pass_time(agent, solana, 120)

    page = await person.open(await agent.link(plan))
    await expect(page.locator("#notice")).to_contain_text("has already been asked")
    await expect(page.locator("#sign")).to_be_disabled()
    await expect_no_evm_words(page)
    await expect(page.locator("#lapses")).to_contain_text("some wallets renew it")
    wallet.send(wallet.asked[0])
    await expect_confirmed(page)
    assert (solana.balance(friend), len(wallet.asked)) == (SOL, 1)


async def test_after_each_mishap_it_is_asked_again_and_paid_once(
    agent, person, wallet, solana, friend
):
    prompts = wallet.hold()
    _, page = await payment(agent, person, friend)
    await page.click("#sign")
    (await prompts.get()).set_result(wallet.reject)
    await expect(page.locator("#notice")).to_contain_text("You rejected it")

    await page.click("#sign")
    (await prompts.get()).set_result(wallet.send_nowhere)
    await expect(page.locator("#hint")).to_contain_text("probably dropped")
    await expect_no_evm_words(page)
    pass_time(agent, solana, 130)
    await expect(page.locator("#notice")).to_contain_text("never went through")

    await page.click("#sign")
    slow = await prompts.get()
    pass_time(agent, solana, 70)
    slow.set_result(wallet.send)
    await expect(page.locator("#notice")).to_contain_text("may have run out")
    await page.evaluate("document.getElementById('stuck').open = false")
    await release(page)

    await page.click("#sign")
    (await prompts.get()).set_result(wallet.send)
    await expect_confirmed(page)
    assert solana.balance(friend) == SOL == 100 * SOL - FEE - solana.balance(wallet.keys.address)


async def test_a_late_wallet_on_another_account_is_not_asked(agent, person, solana, friend):
    right = SolanaWallet(solana)
    wallet = await StandardWallet.install(person, SolanaWallet(solana, 3), late=True)
    _, page = await payment(agent, person, friend)
    await expect(page.locator("#notice")).to_contain_text("No Solana wallet found")
    await expect(page.locator("#more-wallets")).to_be_hidden()
    await page.evaluate("standardAppear()")
    await page.click("#sign")
    await expect(page.locator("#notice")).to_contain_text(f"Switch to the account {right.address}")
    await page.evaluate("standardOffer", right.address.swapcase())
    await expect(page.locator("#notice")).to_contain_text("on another account")
    assert wallet.asked == []

    # The page cannot reach Wetink once the wallet has answered, so the signature goes by chat.
    wallet.keys, prompts = right, wallet.hold()
    await page.evaluate("standardOffer", right.address)
    await page.click("#sign")
    prompt = await prompts.get()
    await page.route("**/api/**", lambda route: route.abort())
    prompt.set_result(wallet.send)
    await expect(page.locator("#paste-back")).to_be_visible()
    pasted = await page.input_value("#hashes")
    plan_id = re.search(r"plan (\S+)\.", pasted)[1]
    report = await agent.report({"plan_id": plan_id}, pasted)
    assert (report["status"], solana.balance(friend)) == ("confirmed", SOL)
    assert pasted.endswith(wallet.sent[0])


async def test_a_wallet_that_cannot_do_it_is_told_apart(agent, person, solana_wallet, friend):
    lacks = {
        "does not offer the network": {"chains": ["solana:mainnet"]},
        "account is not on the network": {"accountChains": ["solana:devnet"]},
        "does not take “legacy”": {"versions": [0]},
        "cannot send a transaction": {"lacks": ["solana:signAndSendTransaction"]},
    }
    for number, traits in enumerate(lacks.values()):
        await StandardWallet.install(person, solana_wallet, name=f"Wallet {number}", **traits)
    await StandardWallet.install(person, solana_wallet, name="Other", chains=["sui:mainnet"])
    plan, page = await payment(agent, person, friend)
    await expect(page.locator("#wallet-list label")).to_have_count(len(lacks))
    for number, words in enumerate(lacks):
        await page.get_by_label(f"Wallet {number}").check()
        await page.click("#sign")
        await expect(page.locator("#notice")).to_contain_text(words)
    assert (await agent.tool_context.context.plans.get(plan["plan_id"])).attempts == []
    await page.reload()
    await expect(page.get_by_label("Wallet 3")).to_be_checked()


async def test_a_message_is_signed_only_as_it_stands(agent, person, wallet):
    page = await person.open((await agent.call("wallet_connect"))["url"])
    sign = """async ([text, owner]) => {
      const { transport } = await import("/static/wallets/solana.js");
      const wallet = await new Promise(transport.discover);
      await wallet.connect();
      return wallet.send({ text }, owner).catch((error) => error.message);
    }"""
    asked = ["Zoë's <b>idea</b>", wallet.keys.address]
    assert (
        await page.evaluate(sign, asked) == f"0x{bytes(wallet.keys.sign_message(asked[0])).hex()}"
    )
    wallet.handlers["sign"] = lambda message: wallet.sign(b"prefix" + message)
    assert "changed the message" in await page.evaluate(sign, asked)


async def test_the_demo_wallet_links_and_pays(
    start_agent, new_person, solana, solana_wallet, friend
):
    agent = await start_agent(WETINK_OWNER="")
    person = await new_person(test_wallet=False, demo_wallet=True)
    page = await person.open((await agent.call("wallet_status"))["url"])
    await page.get_by_label("Demo wallet (Solana)").check()
    await page.click("#share")
    await expect(page.locator("#address")).to_have_text(solana_wallet.address)
    await expect(page.locator("#title")).to_have_text("Wetink has your address")

    _, page = await payment(agent, person, friend, "0.25")
    await page.click("#sign")
    await expect(page.locator("#demo-wallet")).to_contain_text(f"To{friend}SOL sent0.25")
    await page.click("#demo-confirm")
    await expect_confirmed(page)
    assert solana.balance(friend) == SOL // 4

    page = await person.open((await agent.call("wallet_status"))["console_url"])
    await look_again(page)
    await expect(page.locator("#owner")).to_have_text(solana_wallet.address)
    await expect(page.locator("#signed")).to_contain_text("0.25 SOL")
