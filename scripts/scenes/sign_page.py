"""The signing page, for plans on one chain."""

from playwright.async_api import Page

from planner.products.saved_receivers import save_receiver
from scripts.scenes.studio import Studio
from tests.support.caller import send, send_prepared
from tests.support.stories import approve_ahead, pass_time, wait

HIGHER_FEES = {"maxFeePerGas": hex(200 * 10**9), "maxPriorityFeePerGas": hex(40 * 10**9)}


async def wallets(studio: Studio) -> None:
    plan, person = await studio.agent.deposit(), await studio.person()
    page = await studio.open(person, plan)
    await studio.shoot(page, "ready", "#sign:enabled")
    await page.click("#details summary")
    await studio.shoot(page, "details", "#calls pre")
    person.wallet.connected, person.wallet.chain_id = True, 1
    await page.reload()
    await studio.shoot(page, "wrong-chain", "text=on another network")
    person.wallet.account = studio.chain.stranger
    await page.reload()
    await studio.shoot(page, "wrong-account", "text=on another account")
    page = await studio.open(await studio.person(test_wallet=False), plan)
    await studio.shoot(page, "no-wallet", "text=No wallet found")


async def drift(studio: Studio) -> None:
    pool = studio.chain.addresses.usd_pool
    page = await studio.open(await studio.person(), await studio.agent.deposit())
    for kind, bps in [("within", 21), ("better", -60), ("beyond", 200), ("changed", 0)]:
        if bps:
            studio.chain.move_price(pool, bps)
        else:
            studio.chain.send(pool, "setPaused(bool)", True)
        await page.reload()
        await studio.shoot(page, f"drift-{kind}", f"[data-drift={kind}]")


async def signing(studio: Studio) -> None:
    person = await studio.person()
    prompts = person.wallet.hold()
    page = await studio.open(person, await studio.agent.deposit())
    await page.click("#sign")
    (await prompts.get()).set_result(person.wallet.send)
    prompt = await prompts.get()
    await studio.shoot(page, "waiting", "[data-state=confirmed] + [data-state=asked]")
    prompt.set_result(person.wallet.reject)
    await studio.shoot(page, "rejected", "text=You rejected it")

    await page.click("#sign")
    await prompts.get()
    await page.reload()
    await page.click("#stuck summary")
    await studio.shoot(page, "already-asked", "#release")


async def settling(studio: Studio) -> None:
    person, chain = await studio.person(), studio.chain
    prompts = person.wallet.hold()
    page = await studio.open(person, await studio.agent.deposit())
    await page.click("#sign")
    (await prompts.get()).set_result(person.wallet.send)
    prompt = await prompts.get()
    await page.route("**/api/**", lambda route: route.abort())
    prompt.set_result(person.wallet.send)
    await studio.shoot(page, "callback-down", "#hashes")
    await page.unroute("**/api/**")
    await studio.shoot(page, "confirmed", "[data-status=confirmed]")

    plan = await studio.agent.withdraw(amount="250", receiver=chain.stranger)
    page = await studio.open(person, plan)
    await studio.shoot(page, "review", "#warnings input")
    await page.check("#warnings input")
    await page.click("#sign")
    (await prompts.get()).set_result(person.wallet.send)
    prompt = await prompts.get()
    chain.move_price(chain.addresses.usd_pool, -300)
    prompt.set_result(person.wallet.send)
    await studio.shoot(page, "failed", "[data-status=failed]")


async def quirks(studio: Studio) -> None:
    person, chain = await studio.person(), studio.chain
    wallet, plan = person.wallet, await studio.agent.deposit()
    wallet.act_for(chain.owner)
    wallet.offer_batches(lambda _calls: [])
    wallet.fail("wallet_sendCalls", {"code": -32603, "message": "Request timed out"})
    await person.add_wallet("Another wallet")
    page = await studio.open(person, plan)
    await studio.shoot(page, "batch", "text=One confirmation")
    await page.click("#sign")
    await studio.shoot(page, "batch-unclear", "text=reported a problem")
    await page.click("#stuck summary")
    await page.click("#release")
    wallet.handlers["eth_getTransactionCount"] = lambda *_: "0x0"
    await page.click("#sign")
    await studio.shoot(page, "wallet-lagging", "text=catching up")
    await page.close()
    chain.rpc("anvil_setBalance", chain.owner, "0x1")
    chain.rpc("evm_mine")
    page = await studio.open(person, await studio.agent.deposit("5"))
    await studio.shoot(page, "low-gas", "[data-code=low_gas]")


async def fates(studio: Studio) -> None:
    person, chain = await studio.person(), studio.chain
    wallet = person.wallet
    approve_ahead(chain)
    chain.rpc("evm_setAutomine", False)

    async def pending(page: Page) -> Page:
        await page.click("#sign")
        await page.locator("[data-state=sent]").wait_for()
        return page

    def replace(transaction: dict[str, str]) -> None:
        nonce = chain.rpc("eth_getTransactionByHash", wallet.sent[-1])["nonce"]
        send(chain, transaction, nonce=nonce, **HIGHER_FEES)
        chain.rpc("evm_mine")

    page = await pending(await studio.open(person, await studio.agent.deposit()))
    await studio.shoot(page, "mining", "text=speed it up")
    chain.rpc("anvil_dropTransaction", wallet.sent[-1])
    await studio.shoot(page, "dropped", "text=no longer shows")
    pass_time(chain, 1300)
    await studio.shoot(page, "lapsed", "text=never went through")
    await pending(page)
    replace(wallet.asked[-1])
    await studio.shoot(page, "sped-up", "[data-code=sped_up]")
    chain.rpc("anvil_reorg", 1, [])
    await studio.shoot(page, "reorged", "[data-code=setback]")
    page = await pending(await studio.open(person, await studio.agent.deposit("5")))
    replace({"from": chain.owner, "to": chain.owner})
    await studio.shoot(page, "cancelled-in-wallet", "[data-status=cancelled]")
    chain.rpc("evm_setAutomine", True)


async def abandoned(studio: Studio) -> None:
    agent, chain, person = studio.agent, studio.chain, await studio.person()
    wallet = person.wallet
    approve_ahead(chain)
    wallet.fail("eth_sendTransaction", {"code": -32000, "message": "insufficient funds for gas"})
    page = await studio.open(person, await agent.deposit())
    await page.click("#sign")
    await page.click("#stuck summary")
    await studio.shoot(page, "ways-out", "text=insufficient funds")
    await page.click("#put-away")
    await studio.shoot(page, "put-away", "#outstanding")

    wallet.fail("eth_sendTransaction", {"code": 4001})
    page = await studio.open(person, await agent.deposit("26"))
    await page.click("#sign")
    await page.locator("text=You rejected it").wait_for()
    prompts = wallet.hold()
    await page.click("#sign")
    await prompts.get()
    send(chain, wallet.asked[-2])
    await studio.shoot(page, "done-with-a-prompt-open", "#outstanding")

    chain.rpc("evm_setAutomine", False)
    plan = await agent.deposit("7")
    send_prepared(chain, plan)
    page = await person.open(await agent.link(plan))
    await studio.shoot(page, "cannot-tell", "text=waiting to be mined")
    chain.rpc("evm_setAutomine", True)


async def safe(studio: Studio) -> None:
    person, plan = await studio.person(), await studio.agent.deposit()
    person.wallet.act_for(studio.account.address)
    page = await studio.open(person, plan)
    await studio.shoot(page, "safe-offer", "#sign:enabled")
    await page.fill("#own-safe", studio.account.address)
    await page.click("#export")
    await page.click("#stuck summary")
    await studio.shoot(page, "safe-cosigning", "#summary")


async def unknown_wrapper(studio: Studio) -> None:
    person = await studio.person()
    person.wallet.act_for(studio.account.address)
    person.wallet.handlers["eth_sendTransaction"] = studio.account.send
    page = await studio.open(person, await studio.agent.deposit())
    await page.click("#sign")
    await studio.shoot(page, "unknown-wrapper", "[data-code=unknown_wrapper]")


async def dead_links(studio: Studio) -> None:
    person = await studio.person()
    plan = await studio.agent.deposit()
    url = await studio.agent.link(plan)
    studio.agent.clock.ahead = 3 * 60 * 60
    await studio.shoot(await person.open(url), "still-checking", "[data-status=unknown]")
    pass_time(studio.chain, 3 * 60 * 60)
    await studio.agent.call("plan_status", plan_id=plan["plan_id"])
    await studio.shoot(await person.open(url), "expired", "[data-status=expired]")
    await studio.shoot(await person.open(url[:-2]), "damaged-link", "text=does not work")


async def actions(studio: Studio) -> None:
    agent, chain, person = studio.agent, studio.chain, await studio.person()
    await (await agent.caller(await agent.deposit("2000"))).sign_all(chain)
    approve_ahead(chain)
    wait(agent, chain, 86_400)
    plans = {
        "zap-in": await agent.deposit("0.5", token="ETH"),
        "zap-out": await agent.withdraw(shares="500", token="DAI"),
        "plain-vault": await agent.deposit("250", vault="sbVault"),
        "claim": await agent.call("prepare_claim", chain=31337),
        "unstake": await agent.call("prepare_unstake", chain=31337, vault="sbUSD"),
        "revoke": await agent.call("prepare_revoke", chain=31337),
        "move": await agent.call(
            "prepare_move", chain=31337, from_vault="sbUSD", to_vault="sbVault", amount="50%"
        ),
    }
    for name, plan in plans.items():
        page = await studio.open(person, plan)
        await studio.shoot(page, name, "#sign:enabled")
    prompts = person.wallet.hold()
    await page.click("#sign")
    for answer in (person.wallet.send, person.wallet.send, person.wallet.reject):
        (await prompts.get()).set_result(answer)
    await studio.shoot(page, "move-partial", "text=One part is left")
    await page.click("#sign")
    (await prompts.get()).set_result(person.wallet.send)
    prompt = await prompts.get()
    await page.click("#decline")
    await studio.shoot(page, "move-stop-at-a-prompt", "text=then stop here")
    prompt.set_result(person.wallet.send)
    await studio.shoot(page, "move-confirmed", "text=The chain confirms it")


async def surprises(studio: Studio) -> None:
    agent, chain, person = studio.agent, studio.chain, await studio.person()
    page = await studio.open(person, await agent.deposit("500", vault="sbVault"))
    gift = ("transfer(address,uint256)", chain.stranger, 250_000_000)
    chain.send(chain.addresses.usdc, *gift, sender=chain.owner)
    await page.reload()
    await studio.shoot(page, "balance-fell", "text=Something has changed")
    prompts = person.wallet.hold()
    await page.click("#sign")
    (await prompts.get()).set_result(person.wallet.send)
    prompt = await prompts.get()
    chain.move_price(chain.addresses.vault, 500)
    prompt.set_result(person.wallet.send)
    await studio.shoot(page, "shortfall", "[data-status=confirmed]")

    context = agent.tool_context.context
    await save_receiver(context, "Kraken", chain.stranger, chain.chain_id)
    request = {"chain": 31337, "to_chain": 31337, "amount": "5", "receiver": "Kraken"}
    page = await studio.open(person, await agent.call("prepare_cash_out", **request))
    await studio.shoot(page, "new-receiver", "[data-code=receiver_new]")
    await context.receivers.remove("Kraken")
    await save_receiver(context, "Kraken", chain.attester, chain.chain_id)
    await page.reload()
    await studio.shoot(page, "label-saved-again", "[data-code=receiver_changed]")
