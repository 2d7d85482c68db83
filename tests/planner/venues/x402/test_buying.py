"""Purchases from the x402 package's seller and facilitator, following the money."""

import asyncio
import json

import pytest
from eth_account import Account
from playwright.async_api import expect

from planner.chains.evm.abi.codec import to_hex
from planner.core.submission import Submission
from planner.venues.x402.sources import sources_of
from sandbox.abi import calldata
from tests.planner.products.earnings.stories import finalize, rows_of
from tests.planner.venues.x402.stories import QUERY, budget, buy, prepare, signed, state
from tests.support.accounts.contracts import install
from tests.support.accounts.safe import Safe
from tests.support.markets import _safe_artifact
from tests.support.sellers import ANSWER, PRICE, URL_KEY, settle
from tests.support.stories import codes, refusal, spending, wait


async def test_a_purchase_in_the_browser_is_confirmed_from_logs(buyer, seller, person, chain):
    spent, plan = spending(chain), await prepare(buyer)
    assert (plan["warnings"], "typed_data" in plan["steps"][0]) == ([], False)
    assert (seller.queries, seller.payments) == ([{"key": URL_KEY, "query": QUERY}], [])

    page = await person.open(await buyer.link(plan))
    for words in (QUERY, "weather", "Nothing enforces it", "already seen the question"):
        await expect(page.locator("#facts")).to_contain_text(words)
    await expect(page.locator("#figures")).to_contain_text("0.01 USDC")
    await page.click("#sign")
    done = await buyer.outcome(plan)
    assert (state(done), done["warnings"]) == (("confirmed", "paid", "delivered"), [])
    assert done["purchase"]["reply"]["untrusted_text"] == ANSWER
    await expect(page.locator("#outcome")).to_contain_text("Paid and delivered")

    [moved], [transaction], [signature] = (
        done["moved"],
        done["transactions"],
        person.wallet.signatures,
    )
    assert (spent(), seller.takings, len(seller.payments)) == (PRICE, PRICE, 1)
    assert (moved["actual"]["raw"], moved["basis"]) == (str(PRICE), "observed")
    assert person.wallet.sent == []
    assert await budget(buyer) == ("0.01", "0")
    stored = (await buyer.tool_context.context.plans.get(plan["plan_id"])).model_dump_json()
    told = json.dumps([plan, done, stored, await buyer.call("policy_status")])
    assert [it for it in (signature[2:66], URL_KEY) if it in told] == []

    [row] = [it for it in await rows_of(buyer) if it["plan_id"] == plan["plan_id"]]
    assert row["kind"] == "payment"
    assert {transaction["hash"], seller.payee, "0.01"} <= set(row.values())
    await page.click("#to-console a")
    listed = page.locator("#purchases .purchase")
    await expect(listed.locator(".badge")).to_have_text(["Paid", "Delivered"])
    await expect(listed.locator("pre")).to_have_text(ANSWER)


async def test_a_raised_price_needs_a_new_yes_and_halts_over_the_cap(buyer, seller, chain):
    spent, plan = spending(chain), await prepare(buyer)
    caller = await buyer.caller(plan)
    agreed = await caller.consent()
    seller.price = 50_001
    assert await refusal(caller, "open", **agreed) == "plan_halted"
    assert codes(await caller.view()) == codes(await buyer.status(plan)) == ["price_over_cap"]

    seller.price = 50_000
    assert await refusal(caller, "open", **agreed) == "price_moved"
    view = await caller.view()
    assert (view["terms"], view["drift"]["accept"]) == (None, "Accept a new maximum of 0.05 USDC")
    await caller.ok("submit", **signed(chain, await caller.open()))
    assert state(await buyer.status(plan)) == ("confirmed", "paid", "delivered")
    assert (spent(), len(seller.payments), await budget(buyer)) == (50_000, 1, ("0.05", "0"))


async def test_a_changed_payee_halts(buyer, seller, chain):
    spent, plan = spending(chain), await prepare(buyer)
    caller = await buyer.caller(plan)
    agreed = await caller.consent()
    seller.payee = chain.stranger
    assert await refusal(caller, "open", **agreed) == "plan_halted"
    assert codes(await caller.view()) == ["payee_changed"]
    report, again = await buyer.status(plan), await prepare(buyer, query="And in Porto?")
    assert (report["outcome"], report["purchase"]["payment"]) == ("blocked", "unsigned")
    assert (again["status"], codes(again)) == ("halted", ["payee_changed"])
    assert (spent(), seller.payments) == (0, [])


async def test_a_changed_source_halts_even_once_signed(buyer, seller, chain):
    asked, other = [await buyer.caller(await prepare(buyer, query=it)) for it in "ab"]
    opened = await asked.open()
    sources = sources_of(buyer.tool_context.context.settings)
    sources["weather"] = sources["weather"].model_copy(update={"payee": chain.stranger})
    assert codes(await other.view()) == ["source_changed"]
    assert await refusal(asked, "submit", **signed(chain, opened)) == "source_changed"
    assert seller.payments == []


async def test_frozen_usdc_halts(buyer, seller, chain):
    usdc = chain.addresses.usdc
    for party in (seller.payee, chain.owner):
        chain.send(usdc, "setBlacklisted(address,bool)", party, True)
        assert codes(await prepare(buyer)) == ["usdc_frozen"]
        chain.send(usdc, "setBlacklisted(address,bool)", party, False)
    chain.send(usdc, "setPaused(bool)", True)
    assert codes(await prepare(buyer)) == ["usdc_frozen"]


async def test_another_transfer_with_its_nonce_is_no_payment(buyer, seller, chain):
    seller.fails, plan = True, await prepare(buyer)
    caller = await buyer.caller(plan)
    opened = await caller.open()
    await caller.ok("submit", **signed(chain, opened))
    opened["typed_data"]["message"]["to"] = chain.stranger
    settle(chain, {"authorization": opened["typed_data"]["message"], **signed(chain, opened)})
    report = await buyer.status(plan)
    assert (state(report), seller.takings) == (("failed", "not_paid", "failed"), 0)
    assert "another transfer" in report["message"]


async def test_a_seller_that_is_paid_and_fails(buyer, seller, chain):
    spent, seller.fails = spending(chain), True
    plan, caller = await buy(buyer, chain, "upfront")
    report, view = await buyer.status(plan), await caller.view()
    assert (state(report), codes(report)) == (
        ("confirmed", "paid", "failed"),
        ["paid_not_delivered"],
    )
    assert (view["verdict"], view["amiss"]) == ("Paid, but not delivered", True)
    assert (view["message"], view["signable"]) == (report["message"], False)
    assert (spent(), len(seller.payments), await budget(buyer)) == (PRICE, 1, ("0.01", "0"))


@pytest.mark.parametrize(
    ("ending", "status", "payment", "paid"),
    [
        ("settles", "confirmed", "paid", PRICE),
        ("expires", "failed", "not_paid", 0),
        ("is cancelled", "cancelled", "not_paid", 0),
    ],
)
async def test_a_seller_that_fails_unpaid(buyer, seller, chain, ending, status, payment, paid):
    spent, seller.fails = spending(chain), True
    plan = await prepare(buyer)
    caller = await buyer.caller(plan)
    agreed = await caller.consent()
    opened = await caller.ok("open", **agreed)
    await caller.ok("submit", **signed(chain, opened))
    # A like transfer to the payee proves nothing.
    usdc = chain.addresses.usdc
    chain.send(usdc, "transfer(address,uint256)", seller.payee, PRICE, sender=chain.owner)
    report = await buyer.status(plan)
    assert state(report) == ("settling", "pending", "failed")
    assert (codes(report), await budget(buyer)) == (["payment_outstanding"], ("0", "0.01"))
    released = {"released": [opened["attempt"]]}
    assert await refusal(caller, "open", **agreed | released) == "plan_settling"
    assert await refusal(caller, "cancel", **released) == "plan_settling"

    [payload] = seller.payments
    if ending == "settles":
        settle(chain, payload)
    elif ending == "expires":
        # Wetink's clock alone frees nothing.
        buyer.clock.ahead += 11 * 60
        assert await _status(buyer, plan) == ("settling", "pending", "failed")
        seller.outlast_payment()
    else:
        _cancel(chain, opened["typed_data"])
    assert await _status(buyer, plan) == (status, payment, "failed")
    assert (spent() - PRICE, len(seller.payments)) == (paid, 1)
    assert await budget(buyer) == ("0.01" if paid else "0", "0")


async def _status(agent, plan):
    return state(await agent.status(plan))


def _cancel(chain, transfer):
    nonce, kinds = transfer["message"]["nonce"], {"authorizer": "address", "nonce": "bytes32"}
    fields = [{"name": name, "type": kind} for name, kind in kinds.items()]
    request = transfer | {
        "types": {"EIP712Domain": transfer["types"]["EIP712Domain"], "CancelAuthorization": fields},
        "primaryType": "CancelAuthorization",
        "message": {"authorizer": chain.owner, "nonce": nonce},
    }
    signature = chain.rpc("eth_signTypedData_v4", chain.owner, request)
    arguments = (chain.owner, bytes.fromhex(nonce[2:]), bytes.fromhex(signature[2:]))
    chain.send(chain.addresses.usdc, "cancelAuthorization(address,bytes32,bytes)", *arguments)


async def test_a_lost_reply_is_not_asked_for_again(buyer, seller, chain):
    spent, seller.loses_reply = spending(chain), True
    seller.replies.clear()
    plan = await prepare(buyer)
    caller = await buyer.caller(plan)
    body = signed(chain, await caller.open())
    posting = asyncio.create_task(caller.ok("submit", **body))
    async with asyncio.timeout(20):
        while not spent():  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert await _status(buyer, plan) == ("settling", "paid", "pending")
    assert await budget(buyer) == ("0.01", "0")
    await caller.ok("submit", **body)
    seller.replies.set()
    await posting
    assert await _status(buyer, plan) == ("confirmed", "paid", "lost")
    assert (spent(), len(seller.payments)) == (PRICE, 1)


async def test_after_a_death_in_mid_request_nothing_is_sent_again(buyer, seller, chain):
    plan = await prepare(buyer)
    caller = await buyer.caller(plan)
    opened = await caller.open()
    body = signed(chain, opened)

    def as_left_by_a_dead_process(stored, store):
        stored.attempts[-1].filing = Submission(filed_at=store.now)

    await buyer.tool_context.context.plans.update(plan["plan_id"], as_left_by_a_dead_process)
    settle(chain, {"authorization": opened["typed_data"]["message"], **body})
    await caller.ok("submit", **body)
    assert await _status(buyer, plan) == ("settling", "paid", "pending")
    wait(buyer, chain, 6 * 60)
    assert await _status(buyer, plan) == ("confirmed", "paid", "lost")
    assert (seller.takings, seller.payments) == (PRICE, [])


async def test_a_reorg_takes_the_payment_back_and_keeps_the_answer(buyer, seller, chain):
    before = chain.rpc("evm_snapshot")
    plan, _ = await buy(buyer, chain)
    assert await _status(buyer, plan) == ("confirmed", "paid", "delivered")
    chain.rpc("evm_revert", before)
    chain.rpc("anvil_mine", 2)
    assert await _status(buyer, plan) == ("settling", "pending", "delivered")
    assert await budget(buyer) == ("0", "0.01")

    seller.outlast_payment()
    assert await _status(buyer, plan) == ("confirmed", "not_paid", "delivered")
    plans = buyer.tool_context.context.plans
    assert (await plans.get(plan["plan_id"])).may_change
    finalize(chain)
    assert await _status(buyer, plan) == ("confirmed", "not_paid", "delivered")
    assert not (await plans.get(plan["plan_id"])).may_change
    assert (seller.takings, await budget(buyer)) == (0, ("0", "0"))


async def test_a_slow_signer_is_asked_again_and_pays_once(buyer, seller, chain):
    spent, plan = spending(chain), await prepare(buyer)
    caller = await buyer.caller(plan)
    wait(buyer, chain, 20 * 60)
    opened = await caller.open()
    assert int(opened["typed_data"]["message"]["validBefore"]) - chain.now() in range(590, 605)
    wait(buyer, chain, 580)
    assert await refusal(caller, "submit", **signed(chain, opened)) == "signed_too_late"
    await caller.answer(opened, state="withdrawn")
    assert (seller.payments, await budget(buyer)) == ([], ("0", "0"))

    opened = await caller.open()
    assert await refusal(caller, "submit", **signed(chain, opened, chain.stranger)) == (
        "wrong_signature"
    )
    wait(buyer, chain, 400)
    await caller.ok("submit", **signed(chain, opened))
    assert await _status(buyer, plan) == ("confirmed", "paid", "delivered")
    assert (spent(), len(seller.payments)) == (PRICE, 1)


async def test_version_1_with_a_long_answer_that_repeats_secrets(buyer, seller, chain):
    def echo(request):
        secrets = (request.headers["x-payment"], seller.payments[0]["signature"], request.url.query)
        return " ".join(secrets) + "\u202e" + "é" * 200_000

    seller.answer, query = echo, '../x?y=1&key=2 "}, {"'
    plan, _ = await buy(buyer, chain, "old", query)
    report = await buyer.status(plan)
    reply = report["purchase"]["reply"]
    assert (state(report), seller.takings) == (("confirmed", "paid", "delivered"), PRICE)
    assert seller.queries[-1] == {"q": query}
    assert reply["untrusted_text"].startswith(
        f"… 0x……{seller.payments[0]['signature'][-2:]} key=…é"
    )
    assert reply["cut"]
    assert 5990 < len(reply["untrusted_text"].encode()) <= 6000


async def test_two_at_once_cannot_both_fit_the_budget(start_buyer, seller):
    agents = [await start_buyer('purchase_budget_usd = "0.015"') for _ in range(2)]
    callers = [await it.caller(await prepare(it, query=str(n))) for n, it in enumerate(agents)]
    consents = [await each.consent() for each in callers]
    answers = await asyncio.gather(
        *(each.post("open", **body) for each, body in zip(callers, consents, strict=True))
    )
    assert sorted(each.is_success for each in answers) == [False, True]
    assert codes(await prepare(agents[0])) == ["policy_purchase_budget"]
    assert (await agents[0].call("policy_status"))["purchases"]["left_usd"] == "0.005"


async def test_a_contract_account_is_checked_by_the_token(start_buyer, seller, chain):
    safe = Safe(chain, "1.3.0", owners=1, threshold=1)
    handler = install(chain, _safe_artifact("handler/CompatibilityFallbackHandler")).address
    set_up = to_hex(calldata("setFallbackHandler(address)", handler))
    safe.send([{"to": safe.address, "data": set_up}])
    agent = await start_buyer(WETINK_OWNER=safe.address)
    plan = await prepare(agent)
    caller = await agent.caller(plan)
    assert (await caller.view())["safe"] is None
    opened = await caller.open()
    assert await refusal(caller, "submit", **signed(chain, opened)) == "wrong_signature"
    assert seller.payments == []

    stored = await agent.tool_context.context.plans.get(plan["plan_id"])
    for_safe = Account.sign_typed_data(
        safe._keys[0].key,
        {"chainId": chain.chain_id, "verifyingContract": safe.address},
        {"SafeMessage": [{"name": "message", "type": "bytes"}]},
        {"message": stored.attempts[-1].steps[0].message.data.digest},
    )
    await caller.ok(
        "submit", **signed(chain, opened) | {"signature": for_safe.signature.to_0x_hex()}
    )
    assert (await _status(agent, plan), seller.takings) == (
        ("confirmed", "paid", "delivered"),
        PRICE,
    )
