"""What was mined leads, and a request that was given up is a warning beside it."""

import asyncio

import pytest

from planner.products.saved_receivers import save_receiver
from tests.planner.config.editing import edited_config
from tests.planner.products.cash_out.stories import ROUTE, burns
from tests.planner.products.vaults.test_moves import move
from tests.planner.venues.autopools.envelopes import USDC, hold_shares
from tests.support.accounts.safe import Safe
from tests.support.caller import send
from tests.support.stories import (
    APPROVE,
    approve_ahead,
    asked_deposit,
    codes,
    refusal,
    spending,
    wait,
)

FEES = {"maxFeePerGas": hex(5 * 10**9), "maxPriorityFeePerGas": hex(10**9)}
HIGHER_FEES = {"maxFeePerGas": hex(20 * 10**9), "maxPriorityFeePerGas": hex(4 * 10**9)}
WEEK = 7 * 24 * 60 * 60


async def asked_twice(caller):
    """The second of two requests for the next step. The first stays unanswered."""
    first = await caller.open()
    return await caller.open(released=[first["attempt"]])


async def sign_approvals(caller, chain):
    while "approve" in (await caller.view())["next_step"]:
        await caller.sign_next(chain)


@pytest.mark.parametrize("status", ["failed", "cancelled"])
async def test_a_second_request_that_comes_to_nothing_is_the_outcome(agent, chain, owner, status):
    plan, caller, first = await asked_deposit(agent, chain)
    second = await caller.open(released=[first["attempt"]])
    if status == "failed":
        await caller.answer(second, hash=send(chain, second["transaction"], gas=hex(90_000)))
    else:
        chain.rpc("evm_setAutomine", False)
        tx_hash = send(chain, second["transaction"], **FEES)
        await caller.answer(second, hash=tx_hash)
        await agent.status(plan)
        nonce = chain.rpc("eth_getTransactionByHash", tx_hash)["nonce"]
        send(chain, {"from": owner, "to": owner}, nonce=nonce, **HIGHER_FEES)
        chain.rpc("evm_mine")
        chain.rpc("evm_setAutomine", True)

    result, view = await agent.outcome(plan), await caller.view()
    assert (result["outcome"], codes(result)) == (status, ["request_outstanding"])
    assert "did not go through" in result["message"]
    assert "Nothing but the network fee" not in result["message"]
    assert (view["status"], view["attempts"], view["message"]) == (status, [], result["message"])
    assert "similar_plan" in codes(await agent.deposit())

    send(chain, first["transaction"])
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_move_whose_second_exit_request_is_mined_goes_on(agent, chain):
    hold_shares(chain, 1000 * USDC)
    plan = await move(agent)
    caller = await agent.caller(plan)
    await sign_approvals(caller, chain)
    second = await asked_twice(caller)
    await caller.answer(second, hash=send(chain, second["transaction"]))

    result = await agent.status(plan)
    assert (result["status"], codes(result)) == ("partial", ["request_outstanding"])
    assert [step["state"] for step in result["steps"]] == ["confirmed"] * 2 + ["waiting"] * 2
    await caller.sign_all(chain)
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_failed_mint_is_offered_though_a_burn_was_asked_for_twice(bridge_agent, bridge):
    bridge.iris.forwarding = "fails"
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500")
    caller = await bridge_agent.caller(plan)
    await sign_approvals(caller, bridge.source)
    second = await asked_twice(caller)
    await caller.answer(second, hash=send(bridge.source, second["transaction"]))

    result = await bridge_agent.outcome(plan)
    assert (result["outcome"], result["next_action"]["tool"]) == ("settling", "request_signature")
    await caller.sign_next(bridge.destination)
    assert ((await bridge_agent.outcome(plan))["status"], burns(bridge)) == ("confirmed", 1)


async def test_a_safes_abandoned_file_is_not_offered_once_the_plan_is_done(start_agent, chain):
    safe = Safe(chain)
    agent = await start_agent(WETINK_OWNER=safe.address)
    plan = await agent.deposit("700")
    caller = await agent.caller(plan)
    first = await caller.open(form="safe_file", signing_hours=72)
    second = await caller.open([first["attempt"]], form="safe_file", signing_hours=72)
    safe.send([{"to": it["to"], "data": it["data"]} for it in second["safe_file"]["transactions"]])

    view = await caller.view()
    assert (view["status"], view["attempts"]) == ("confirmed", [])
    assert "delete any copy of its file" in view["outstanding"]


async def test_a_plan_can_be_put_away_and_is_still_watched(start_agent, world, chain, tmp_path):
    budget = edited_config(world, tmp_path, append="[policy]\ndaily_budget_usd = 250")
    agent, at = await start_agent(WETINK_CONFIG=budget), chain.addresses
    chain.send(at.usdc, APPROVE, at.vault, 10**10, sender=chain.owner)
    plan = await agent.deposit("100", vault="sbVault")
    caller = await agent.caller(plan)
    opened = await caller.open()
    assert await refusal(caller, "cancel") == "attempt_open"
    await caller.ok("cancel", released=[opened["attempt"]])

    result = await agent.status(plan)
    assert (result["outcome"], codes(result)) == ("cancelled", ["request_outstanding"])
    assert "may still go through" in result["message"]
    assert (await agent.call("policy_status"))["budget"]["reserved_usd"] == "100"

    again = await agent.deposit("100", vault="sbVault")
    assert "similar_plan" in codes(again)
    await (await agent.caller(again)).sign_all(chain)
    assert [(await agent.status(it))["status"] for it in (plan, again)] == [
        "cancelled",
        "confirmed",
    ]
    send(chain, opened["transaction"])
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_an_unanswered_approval_needs_no_warning_and_no_wait(agent, chain):
    declined, signed = await agent.deposit("5"), await agent.deposit("6")
    await (await agent.caller(declined)).open()
    result = await agent.call("cancel_plan", plan_id=declined["plan_id"])
    assert (result["status"], codes(result)) == ("cancelled", [])

    caller = await agent.caller(signed)
    await caller.answer(await asked_twice(caller), state="rejected")
    await caller.sign_all(chain)
    result = await agent.status(signed)
    assert (result["status"], codes(result)) == ("confirmed", [])


async def test_a_rejection_that_the_node_holds_is_not_asked_again(agent, chain):
    spent = spending(chain)
    plan, caller, opened = await asked_deposit(agent, chain, "26")
    await caller.answer(opened, state="rejected")
    retry = await caller.consent()
    chain.rpc("evm_setAutomine", False)
    send(chain, opened["transaction"])

    assert await refusal(caller, "open", **retry) == "search_failed"
    result = await agent.status(plan)
    assert (codes(result), "cannot tell yet" in result["message"]) == (
        ["transaction_pending"],
        True,
    )
    chain.rpc("evm_mine")
    assert ((await agent.status(plan))["status"], spent()) == ("confirmed", 26 * USDC)


@pytest.mark.parametrize("vault", ["sbUSD", "sbVault"])
async def test_a_plan_that_ends_with_a_prompt_open_says_to_reject_it(agent, chain, vault):
    approve_ahead(chain)
    chain.send(chain.addresses.usdc, APPROVE, chain.addresses.vault, 10**10, sender=chain.owner)
    plan = await agent.deposit("26", vault=vault)
    caller = await agent.caller(plan)
    rejected = await caller.open()
    await caller.answer(rejected, state="rejected")
    await caller.open()
    send(chain, rejected["transaction"])
    result = await agent.outcome(plan)
    assert (result["status"], codes(result)) == ("confirmed", ["request_outstanding"])


async def test_time_alone_frees_no_call_that_has_no_deadline(agent, chain):
    hold_shares(chain, 1000 * USDC)
    plan = await move(agent)
    caller = await agent.caller(plan)
    while (await caller.view())["next_step"] != "then_deposit":
        await caller.sign_next(chain)
    consent = await caller.consent()
    await caller.ok("open", **consent)
    wait(agent, chain, 2 * WEEK)
    assert await refusal(caller, "open", **consent) == "attempt_open"


async def test_an_alternative_replaces_its_original(bridge_agent, bridge):
    agent, exchange = bridge_agent, bridge.source.stranger
    await save_receiver(agent.tool_context.context, "Exchange", exchange, 31338)
    plan = await agent.call("prepare_cash_out", **ROUTE, amount="1000", receiver="Exchange")
    caller, offer = await agent.caller(plan), plan["alternative"]
    await sign_approvals(caller, bridge.source)
    burn = await caller.open()
    assert (await agent.refused(offer["tool"], **offer["arguments"]))["code"] == "attempt_open"

    await caller.answer(burn, state="rejected")
    instead = await agent.call(offer["tool"], **offer["arguments"])
    view = await caller.view()
    assert (view["status"], view["signable"]) == ("cancelled", False)
    assert f"replaced by {instead['plan_id']}" in view["message"]


@pytest.mark.parametrize("amounts", [range(1, 7), [5] * 4])
async def test_plans_that_are_opened_at_one_moment_all_open(agent, chain, amounts):
    approve_ahead(chain)
    plans = [await agent.deposit(str(amount)) for amount in amounts]
    callers = [await agent.caller(plan) for plan in plans]
    consents = [await each.consent() for each in callers]
    opened = await asyncio.gather(
        *(each.ok("open", **consent) for each, consent in zip(callers, consents, strict=True))
    )
    assert len({each["transaction"]["data"] for each in opened}) == len(plans)
