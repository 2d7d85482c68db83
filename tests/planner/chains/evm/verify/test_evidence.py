"""What does and does not confirm a plan."""

import pytest

from tests.support.caller import send, send_prepared
from tests.support.stories import (
    approve_ahead,
    asked_deposit,
    codes,
    pass_time,
    pay_stranger,
    staked,
)


async def assert_unverified(agent, plan, tx_hash, reason):
    before = await agent.tool_context.context.plans.get(plan["plan_id"])
    result = await agent.report(plan, [tx_hash])
    assert (result["outcome"], result["status"]) == ("unverified", before.status)
    assert reason in result["unverified"][0]["reason"]
    after = await agent.tool_context.context.plans.get(plan["plan_id"])
    assert after.settlements == before.settlements
    assert [a.state for a in after.attempts] == [a.state for a in before.attempts]


async def test_a_strangers_identical_call_is_unverified(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    approve_ahead(chain, chain.stranger)
    theirs = send(chain, opened["transaction"], **{"from": chain.stranger})
    assert staked(chain, chain.stranger) > 0
    await assert_unverified(agent, plan, theirs, "does not act for the plan's owner")


async def test_the_owners_unrelated_transaction_is_unverified(agent, chain):
    plan, _, _ = await asked_deposit(agent, chain)
    await assert_unverified(agent, plan, pay_stranger(chain), "does not hold any call")


async def test_a_made_up_hash_is_unverified_even_from_the_opener(agent, chain):
    plan, caller, opened = await asked_deposit(agent, chain)
    await assert_unverified(agent, plan, "0x" + "ab" * 32, "does not show this transaction")
    await caller.answer(opened, hash="0x" + "ab" * 32)
    result = await agent.status(plan)
    assert (result["status"], result["outcome"]) == ("awaiting_signature", "pending")


async def test_an_older_transaction_with_the_same_bytes_is_unverified(agent, chain):
    at = chain.addresses
    older = approve_ahead(chain, amount=1_000_000_000)
    approve_ahead(chain, amount=0)
    plan = await agent.deposit("1000")
    opened = await (await agent.caller(plan)).open()
    assert chain.rpc("eth_getTransactionByHash", older)["input"] == opened["transaction"]["data"]
    assert opened["transaction"]["to"] == at.usdc
    await assert_unverified(agent, plan, older, "older than this plan")


async def test_an_older_deposit_is_unverified(agent, chain):
    *_, older = send_prepared(chain, await agent.deposit("1000"))
    plan, _, _ = await asked_deposit(agent, chain)
    await assert_unverified(agent, plan, older, "")


async def test_the_approval_alone_confirms_nothing(agent, chain):
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    result = await agent.report(plan, [await caller.sign_next(chain)])
    assert (result["status"], result["outcome"]) == ("awaiting_signature", "pending")
    assert [step["state"] for step in result["steps"]] == ["confirmed", "waiting"]

    cancelled = await agent.call("cancel_plan", plan_id=plan["plan_id"])
    assert (cancelled["status"], codes(cancelled)) == ("cancelled", ["allowance_left"])
    assert "an allowance of 1000 USDC" in cancelled["warnings"][0]["message"]


async def test_a_hash_that_settled_another_plan_is_unverified(agent, chain):
    approve_ahead(chain)
    # With the chain's clock ahead of ours, twins get the same deadline and so the same bytes.
    pass_time(chain, 600)
    first, twin = await agent.deposit("1000"), await agent.deposit("1000")
    assert first["steps"] == twin["steps"]
    (tx_hash,) = send_prepared(chain, first)
    result = await agent.report(first, [tx_hash])
    assert (result["status"], codes(result)) == ("confirmed", ["sent_outside_page"])
    await assert_unverified(agent, twin, tx_hash, f"another plan, {first['plan_id']}")


@pytest.mark.parametrize("twin_first", [True, False])
async def test_a_twin_cannot_take_another_plans_hash(agent, chain, twin_first):
    approve_ahead(chain)
    pass_time(chain, 600)
    plan, twin = await agent.deposit("1000"), await agent.deposit("1000")
    person, thief = await agent.caller(plan), await agent.caller(twin)
    stolen = await thief.open() if twin_first else None
    opened = await person.open()
    stolen = stolen or await thief.open()

    tx_hash = send(chain, opened["transaction"])
    await thief.answer(stolen, hash=tx_hash)
    await assert_unverified(agent, twin, tx_hash, "")
    assert (await agent.status(twin))["status"] == "awaiting_signature"
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_twin_that_shares_an_approval_does_not_strand_the_plan(agent, chain):
    plan, twin = await agent.deposit("1000"), await agent.deposit("1000")
    person, thief = await agent.caller(plan), await agent.caller(twin)
    stolen, opened = await thief.open(), await person.open()
    await thief.answer(stolen, hash=send(chain, opened["transaction"]))
    await agent.status(twin)
    await agent.status(plan)
    assert (await person.view())["next_step"] == "deposit"


async def test_hashes_count_in_any_order_and_more_than_once(agent, chain):
    plan = await agent.deposit("1000")
    approval, deposit = send_prepared(chain, plan)
    first = await agent.report(plan, f"`{deposit.upper()}`,\n{approval} {deposit}")
    assert (first["outcome"], first["unverified"]) == ("confirmed", [])
    assert [step["state"] for step in first["steps"]] == ["confirmed", "confirmed"]
    assert "allowance_left" not in codes(first)
    assert await agent.report(plan, [approval, deposit]) == first


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (lambda chain: chain.move_price(chain.addresses.usd_pool, 200), "fewer shares than agreed"),
        (lambda chain: chain.send(chain.addresses.usd_pool, "setPaused(bool)", True), "paused"),
        (lambda chain: chain.rpc("evm_increaseTime", 1300), "deadline had passed"),
    ],
)
async def test_a_revert_is_failed_in_plain_words(agent, chain, owner, mishap, words):
    plan, caller, opened = await asked_deposit(agent, chain)
    before = chain.balance(chain.addresses.usdc, owner)
    mishap(chain)
    coins = int(chain.rpc("eth_getBalance", owner, "latest"), 16)
    result = await agent.report(plan, [send(chain, opened["transaction"])])
    assert (result["status"], result["outcome"], result["moved"]) == ("failed", "failed", [])
    assert words in result["message"]
    assert chain.balance(chain.addresses.usdc, owner) == before
    spent = coins - int(chain.rpc("eth_getBalance", owner, "latest"), 16)
    assert result["gas_paid"]["raw"] == str(spent)
    assert not (await caller.view())["signable"]


async def test_running_out_of_gas_is_named(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    result = await agent.report(plan, [send(chain, opened["transaction"], gas=hex(120_000))])
    assert result["status"] == "failed"
    assert "ran out of gas" in result["message"]


async def test_the_right_call_without_its_effects_is_not_confirmed(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    chain.rpc("anvil_setCode", chain.addresses.router, "0x")
    result = await agent.report(plan, [send(chain, opened["transaction"])])
    assert result["status"] == "failed"
    assert "moved nothing" in result["message"]


async def test_the_chain_overrides_a_cancelled_record(agent, chain):
    plan = await agent.deposit("1000")
    await agent.call("cancel_plan", plan_id=plan["plan_id"])
    assert (await agent.report(plan, send_prepared(chain, plan)))["status"] == "confirmed"


async def test_a_rejection_that_was_sent_after_all_is_confirmed(agent, chain):
    plan, caller, opened = await asked_deposit(agent, chain)
    await caller.answer(opened, state="rejected")
    assert (await agent.status(plan))["outcome"] == "rejected"
    assert (await agent.report(plan, [send(chain, opened["transaction"])]))["status"] == "confirmed"


async def test_a_pending_transaction_is_sent_until_it_is_mined(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    chain.rpc("evm_setAutomine", False)
    result = await agent.report(plan, [send(chain, opened["transaction"])])
    assert (result["status"], result["outcome"], result["unverified"]) == ("sent", "pending", [])
    assert result["next_action"]["tool"] == "await_signature"
    chain.rpc("evm_mine")
    assert (await agent.outcome(plan))["status"] == "confirmed"


async def test_an_exact_withdrawal_that_the_price_outran_blames_the_price(agent, chain):
    await (await agent.caller(await agent.deposit("1000"))).sign_all(chain)
    plan = await agent.withdraw(amount="400")
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    opened = await caller.open()
    chain.move_price(chain.addresses.usd_pool, -300)
    result = await agent.report(plan, [send(chain, opened["transaction"])])
    assert (result["status"], codes(result)) == ("failed", ["allowance_left"])
    assert "the price moved" in result["message"]
