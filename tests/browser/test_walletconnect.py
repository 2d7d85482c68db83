"""A phone wallet: its makers' client pairs with the page through a relay on loopback."""

import asyncio
import json
from contextlib import AsyncExitStack
from urllib.parse import parse_qs, unquote, urlsplit

import httpx
import pytest
from playwright.async_api import expect

from tests.browser.pages import DEPOSITED, expect_confirmed, look_again, open_plan, release
from tests.browser.test_login_page import answer_at, arrive
from tests.browser.test_receivers import fill_in
from tests.browser.test_routes import to_the_end
from tests.planner.policy.receivers.stories import SigningSafe
from tests.planner.policy.receivers.test_signing import labels
from tests.planner.products.cash_out.stories import burns, raw
from tests.planner.products.routes.stories import WITH_MARKETS, eth_shares, moving
from tests.planner.venues.polymarket.stories import USD, actual, order
from tests.support.accounts.safe import Safe
from tests.support.axe import violations
from tests.support.hosting import hosted_node
from tests.support.members import ACCOUNTS
from tests.support.oauth import App
from tests.support.person import Person, Wallet
from tests.support.phone.phone import METHODS, ONLINE, read_code, running_phone
from tests.support.phone.relay import REQUEST, running_relay
from tests.support.portfolio import console_url
from tests.support.stories import spending
from tests.support.traffic import Traffic

pytestmark = pytest.mark.timeout(400)

EXPIRY_SECONDS = 900


@pytest.fixture
async def relay():
    async with running_relay() as running:
        yield running


@pytest.fixture
async def new_phone(relay):
    async with AsyncExitStack() as stack:
        yield lambda *args: stack.enter_async_context(running_phone(relay, *args))


@pytest.fixture
async def new_visitor(browser):
    """Someone with no extension. Their pages must break no rule of the content security policy."""
    visitors = []

    async def create(chain, **options):
        person = await Person.create(browser, chain, test_wallet=False, **options)
        await person.profile.add_init_script(ONLINE)
        visitors.append((person, await Traffic.of(person.profile)))
        return visitors[-1]

    yield create
    for person, traffic in visitors:
        await person.leave()
        assert traffic.violations == []


async def choose_phone(page):
    await page.get_by_label("Phone (WalletConnect)").check()


async def attempts(agent, plan):
    return (await agent.tool_context.context.plans.get(plan["plan_id"])).attempts


async def stored(page):
    return await page.evaluate("JSON.stringify({ ...localStorage })")


async def test_it_signs_in_to_an_account(environment, relay, new_phone, new_visitor, chain):
    person, _ = await new_visitor(chain)
    phone = await new_phone(person.wallet)
    variables = environment | ACCOUNTS | relay.variables
    async with hosted_node(variables) as node, httpx.AsyncClient() as http:
        app = await App(http, node.origin).register()
        page = await arrive(person, app)
        await choose_phone(page)
        await phone.scan(page, methods=[*METHODS, "personal_sign"])
        await page.click("#sign-in")
        assert (await app.exchange((await answer_at(page))["code"])).is_success
    assert person.wallet.methods == ["personal_sign"]


async def test_it_pairs_shares_an_address_deposits_and_disconnects(
    start_agent, relay, new_phone, new_visitor, chain
):
    agent = await start_agent(WETINK_OWNER="", **relay.variables)
    person, traffic = await new_visitor(chain, permissions=["clipboard-read", "clipboard-write"])
    phone, spent = await new_phone(person.wallet, "<b>Pocket</b>"), spending(chain)
    page = await person.open((await agent.call("wallet_connect"))["url"])
    await expect(page.locator("#notice")).to_contain_text("Choose “Phone”")
    assert not traffic.fetched("/vendor/")

    await choose_phone(page)
    await phone.scan(page, decline=True)
    await expect(page.locator("#pairing-status")).to_contain_text("You declined")
    await page.click("#share")
    await page.click("#pairing-copy")
    assert await violations(page) == []
    uri = await page.evaluate("navigator.clipboard.readText()")
    assert await read_code(page) == uri
    proposal = await phone.pair(uri)
    await expect(page.locator("h1")).to_have_text("Wetink has your address")
    assert (await agent.call("wallet_status"))["owner"] == chain.owner
    assert page.url.split("#")[1] not in json.dumps(proposal)

    # The first tab stays open, as it would, and the new one takes the session over.
    plan = await agent.deposit()
    signing = await open_plan(agent, person, plan)
    await expect(signing.locator("#paired strong")).to_have_text("<b>Pocket</b>")
    await expect(signing.locator("#notice")).to_be_hidden()
    await signing.click("#sign")
    await expect_confirmed(signing)
    assert (spent(), person.wallet.methods) == (DEPOSITED, ["eth_sendTransaction"] * 2)
    assert all("gas" in each for each in person.wallet.asked)

    [key] = parse_qs(urlsplit(uri).query)["symKey"]
    assert not traffic.carried(key)
    assert key not in json.dumps(relay.seen)
    assert traffic.hosts == {urlsplit(page.url).netloc, urlsplit(relay.url).netloc}
    # What the manual says that a relay can see.
    last = relay.published(REQUEST)[-1]
    in_clear = json.dumps(last).lower()
    assert all(
        it in in_clear for it in ("eth_sendtransaction", "31337", chain.addresses.router.lower())
    )

    page = await person.open(await console_url(agent))
    await page.click("#receiver-add summary")
    await page.fill("#receiver-label", "Ann")
    await page.fill("#receiver-address", chain.stranger)
    await page.click("#receiver-sign")
    await expect(page.locator("#receiver-status")).to_contain_text("Ann")
    await expect(page.locator("#receivers li", has_text=chain.stranger)).to_be_visible()
    await expect(page.locator("#paired")).to_be_visible()
    assert await labels(agent, chain.owner) == ["Ann"]

    page = await open_plan(agent, person, await agent.deposit("5"))
    await page.get_by_role("button", name="Disconnect").click()
    await phone.events["session_delete"].wait()
    await expect(page.locator("#sign")).to_have_text("Connect your wallet first")
    await page.reload()
    await expect(page.locator("#notice")).to_contain_text("Choose “Phone”")


async def test_it_signs_a_route_across_chains_and_an_order(
    bridge, bridge_world, start_bridge_agent, relay, new_phone, new_visitor
):
    agent, levers = (
        await start_bridge_agent(**WITH_MARKETS, **relay.variables),
        bridge_world.markets,
    )
    person, _ = await new_visitor(bridge.source)
    person.wallet.add_chain(bridge.destination)
    phone, plan = await new_phone(person.wallet), await moving(agent, bridge)
    page = await open_plan(agent, person, plan)
    await choose_phone(page)
    await phone.scan(page, chains=[31337])
    await expect(page.locator("#notice")).to_contain_text("did not allow Sandbox 2")
    await expect(page.locator("#sign")).to_be_disabled()
    await page.click("#pair")
    await phone.scan(page)
    await to_the_end(page, "Sandbox 2", levers)
    report = await agent.outcome(plan)
    assert (phone.chains_asked, burns(bridge)) == ([31337] * 3 + [31338] * 4, 1)
    assert eth_shares(bridge.destination) == raw(report["moved"][-1]["actual"])
    assert eth_shares(bridge.destination) >= raw(plan["effects"][-1]["at_least"])

    trading, prompts = levers.deploy_wallet(bridge.source.owner), person.wallet.hold()
    levers.give_cash(trading, 100)
    plan = await agent.call("prepare_order", **order(amount="26"))
    page = await open_plan(agent, person, plan)

    async def sign_next():
        for box in await page.locator("#warnings input").all():
            await box.check()
        await page.click("#sign")

    # The first signature is given while the page is reloading, and is still handed in.
    await sign_next()
    prompt, url = await prompts.get(), page.url
    await page.goto("about:blank")
    prompt.set_result(person.wallet.sign)
    await phone.answered()
    person.wallet.handlers["eth_signTypedData_v4"] = person.wallet.sign
    await page.goto(url)
    await expect(page.locator("#steps li").first).to_have_attribute("data-state", "confirmed")
    await sign_next()
    paid, got = actual(await agent.outcome(plan, 40))
    assert (levers.cash(trading), levers.shares(trading, "rain")) == (100 * USD - paid, 50 * USD)
    assert (got, len(person.wallet.signed)) == (50 * USD, len(plan["steps"]))
    kept = await stored(page)
    assert "//session" in kept
    assert not any(each in kept for each in ["//messages", *person.wallet.signatures])


async def test_a_rejection_a_reload_an_expiry_and_a_disconnect_each_send_at_most_once(
    start_agent, relay, new_phone, new_visitor, chain, approved
):
    agent = await start_agent(**relay.variables)
    person, _ = await new_visitor(chain, has_touch=True, is_mobile=True)
    wallet, spent = person.wallet, spending(chain)
    phone, prompts = await new_phone(wallet, "Pocket", "rainbow://"), wallet.hold()
    plan = await agent.deposit()
    page = await open_plan(agent, person, plan)
    await choose_phone(page)
    link = await page.get_by_role("link", name="Rainbow").get_attribute("href")
    await expect(page.locator("#pairing-qr")).to_be_hidden()
    await relay.drop_browsers()
    await phone.pair(unquote(link.removeprefix("rainbow://wc?uri=")))

    async def asked():
        await page.click("#sign")
        return await prompts.get()

    async def while_away(prompt, answer):
        url = page.url
        await page.goto("about:blank")
        prompt.set_result(answer)
        await phone.answered()
        await page.goto(url)

    wallet.fail("declining", {"code": 5000, "message": "User rejected."})
    prompt = await asked()
    assert (await page.get_attribute("#open-wallet", "href")).startswith("rainbow://wc?requestId=")
    await relay.drop_browsers()
    prompt.set_result(wallet.handlers["declining"])
    await expect(page.locator("#notice")).to_contain_text("You rejected it")

    # The chain cannot show a rejection, so this one has crossed the reload.
    await while_away(await asked(), wallet.handlers["declining"])
    await expect(page.locator("#sign")).to_be_enabled()
    assert [each.state for each in await attempts(agent, plan)] == ["rejected"] * 2

    prompt = await asked()
    await page.reload()
    await expect(page.locator("#notice")).to_contain_text("already been asked")
    await expect(page.locator("#open-wallet")).to_be_visible()
    await expect(page.locator("#sign")).to_be_disabled()
    prompt.set_result(wallet.send)
    await expect_confirmed(page)
    assert (spent(), len(wallet.asked)) == (DEPOSITED, 3)

    # Another tab takes the client over, and passes the answer back.
    plan = await agent.deposit("10")
    await page.close()
    page = await open_plan(agent, person, plan)
    prompt = await asked()
    other = await open_plan(agent, person, await agent.deposit("11"))
    await expect(other.locator("#sign")).to_be_enabled()
    prompt.set_result(wallet.reject)
    await expect(page.locator("#notice")).to_contain_text("You rejected it")
    await other.close()

    await page.clock.install()
    prompt = await asked()
    await page.clock.fast_forward((EXPIRY_SECONDS + 10) * 1000)
    await phone.skip(EXPIRY_SECONDS + 10)
    await phone.events["session_request_expire"].wait()
    await expect(page.locator("#notice")).to_contain_text("may still send it")
    await expect(page.locator("#sign")).to_be_disabled()
    assert (await attempts(agent, plan))[-1].state == "open"
    async with page.expect_response("**/api/sign/report"):
        prompt.set_result(wallet.send)
    await expect_confirmed(page)
    assert [each.state for each in await attempts(agent, plan)] == ["rejected", "mined"]
    assert (spent(), len(wallet.sent)) == (DEPOSITED + 10**7, 2)

    await page.close()
    page = await open_plan(agent, person, await agent.deposit("20"))
    prompt = await asked()
    await phone.disconnect()
    await expect(page.locator("#notice")).to_contain_text("disconnected before it answered")
    await expect(page.locator("#sign")).to_be_disabled()
    prompt.set_result(wallet.send)
    await expect_confirmed(page)
    assert (spent(), len(wallet.sent)) == (DEPOSITED + 3 * 10**7, 3)


async def test_what_was_not_granted_opens_no_attempt_and_a_safe_gets_no_gas(
    start_agent, relay, new_phone, new_visitor, chain
):
    safe = Safe(chain)
    agent = await start_agent(WETINK_OWNER=safe.address, WETINK_CHAINS="31337,1", **relay.variables)
    person, _ = await new_visitor(chain)
    wallet, plan = person.wallet, await agent.deposit()
    before = chain.balance(chain.addresses.usdc, safe.address)
    wallet.act_for(safe.address)
    own, phone = await asyncio.gather(new_phone(Wallet(chain), "Mine"), new_phone(wallet, "Safe"))
    page = await open_plan(agent, person, plan)
    await choose_phone(page)
    await own.scan(page)
    await expect(page.locator("#sign")).to_be_hidden()

    for grant, words in [
        ({"chains": [1]}, "Safe did not allow Sandbox."),
        ({"methods": ["eth_signTypedData_v4"]}, "ask it to send transactions"),
    ]:
        await page.click("#pair")
        await phone.scan(page, **grant)
        await expect(page.locator("#notice")).to_contain_text(words)
        await expect(page.locator("#sign")).to_be_disabled()
    await phone.disconnect()
    await page.click("#pair")
    await phone.scan(page)
    await expect(page.locator("#paired strong")).to_have_text(["Safe", "Mine"])
    assert await attempts(agent, plan) == relay.published(REQUEST) == []

    # The Safe app answers with a hash of its own, which is no transaction's.
    proposals = asyncio.Queue()

    def propose(*calls):
        proposals.put_nowait(proposal := safe.propose(calls))
        return proposal.safe_tx_hash

    wallet.handlers["eth_sendTransaction"] = propose
    wallet.handlers["wallet_sendCalls"] = lambda batch: {"id": propose(*batch["calls"])}
    await page.click("#sign")
    await proposals.get()
    assert set(wallet.asked[0]) == {"chainId", "from", "to", "data", "value"}

    await release(page)
    await page.click("#pair")
    atomic = {"atomic": json.dumps({"status": "supported"})}
    await phone.scan(page, methods=[*METHODS, "wallet_sendCalls"], properties=atomic)
    await page.click("#sign")
    safe.execute(await proposals.get())
    await look_again(page)
    await expect_confirmed(page)
    assert wallet.methods == ["eth_sendTransaction", "wallet_sendCalls"]
    assert chain.balance(chain.addresses.usdc, safe.address) == before - DEPOSITED
    assert own.wallet.methods == []


async def test_a_relay_that_is_down_opens_no_attempt(
    start_agent, relay, new_phone, new_visitor, chain
):
    agent = await start_agent(**relay.variables)
    person, _ = await new_visitor(chain)
    phone, plan = await new_phone(person.wallet), await agent.deposit()
    page = await open_plan(agent, person, plan)
    await choose_phone(page)
    await phone.scan(page)
    relay.is_up = False
    await relay.drop_browsers()
    await page.clock.install()

    async def gives_up(button, where, words):
        await page.click(button)
        async with asyncio.timeout(30):
            while words not in await page.text_content(where):
                await page.clock.fast_forward(4000)
                await asyncio.sleep(0.1)

    await gives_up("#sign", "#notice", "WalletConnect cannot be reached")
    assert await attempts(agent, plan) == []
    await gives_up("#paired button", "#pairing-status", "disconnect Wetink there too")
    await expect(page.locator("#paired")).to_be_hidden()
    await gives_up("#pair", "#pairing-status", "refused this Wetink's project id")


async def test_a_safe_saves_a_receiver_on_its_own_chain_beside_another_pairing(
    bridge, start_bridge_agent, relay, new_phone, new_visitor
):
    chain = bridge.source
    safe = SigningSafe(chain)
    agent = await start_bridge_agent(WETINK_OWNER=safe.address, **relay.variables)
    person, _ = await new_visitor(chain)
    wallet = person.wallet
    wallet.act_for(safe.address)
    wallet.handlers["eth_signTypedData_v4"] = lambda _, data: safe.sign(
        {"typed_data": json.loads(data)}
    )
    own, phone = await asyncio.gather(new_phone(Wallet(chain), "Mine"), new_phone(wallet, "Safe"))
    page = await person.open(await console_url(agent))
    status = page.locator("#receiver-status")
    await fill_in(page, "Ann", chain.stranger)
    await page.select_option("#receiver-chain", "31337")
    await choose_phone(page)
    await phone.scan(page, methods=["eth_sendTransaction"])
    await page.click("#receiver-sign")
    await expect(status).to_contain_text("ask it to sign messages")
    await expect(status).to_contain_text("Nothing was changed")

    await page.click("#pair")
    await phone.scan(page, chains=[31337])
    await page.click("#pair")
    await own.scan(page, chains=[31338])
    await page.click("#receiver-sign")
    await expect(status).to_contain_text("Saved “Ann”")
    await expect(page.locator("#receivers li")).to_contain_text("For payments from Sandbox")
