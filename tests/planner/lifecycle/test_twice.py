"""Two plans for one wish, and bytes that leave by a side door: neither may pay twice unseen."""

import pytest

from planner.products.saved_receivers import save_receiver
from tests.planner.lifecycle.test_abandoned import sign_approvals
from tests.planner.products.cash_out.stories import ROUTE, burns
from tests.planner.venues.autopools.envelopes import USDC, hold_shares
from tests.planner.venues.erc4626.plain_vaults import follow, held_vault, leave_cash
from tests.support.accounts.safe import Safe
from tests.support.caller import send, send_prepared
from tests.support.stories import (
    APPROVE,
    approve_ahead,
    asked_deposit,
    codes,
    pay_stranger,
    refusal,
    spending,
    wait,
)


@pytest.fixture
def spent(chain):
    """The plain vault is approved, so a deposit is one call with no deadline."""
    chain.send(chain.addresses.usdc, APPROVE, chain.addresses.vault, 10**10, sender=chain.owner)
    return spending(chain)


async def test_the_page_shows_only_calldata_that_is_searched_for(agent, chain):
    approve_ahead(chain)
    caller = await agent.caller(await agent.deposit("100"))
    assert (await caller.view())["steps"][-1]["data"] is None
    opened = await caller.open()
    assert (await caller.view())["steps"][-1]["data"] == opened["transaction"]["data"]


async def test_an_alternative_halts_once_its_original_is_mined(bridge_agent, bridge):
    agent, source = bridge_agent, bridge.source
    await save_receiver(agent.tool_context.context, "Exchange", source.stranger, 31338)
    plan = await agent.call("prepare_cash_out", **ROUTE, amount="1000", receiver="Exchange")
    caller, offer = await agent.caller(plan), plan["alternative"]
    await sign_approvals(caller, source)
    burn = await caller.open()
    await caller.answer(burn, state="rejected")
    second = await agent.caller(await agent.call(offer["tool"], **offer["arguments"]))
    consent = await second.consent()
    send(source, burn["transaction"])
    assert await refusal(second, "open", **consent) == "plan_halted"
    assert (codes(await second.view())[0], burns(bridge)) == ("original_sent", 1)


async def test_a_smaller_offer_still_replaces_the_original(bridge_agent, bridge):
    agent, source = bridge_agent, bridge.source
    await save_receiver(agent.tool_context.context, "Exchange", source.stranger, 31338)
    vault = held_vault(source, "ZeroMaxVault")
    request = ROUTE | {"amount": "450", "receiver": "Exchange", "from_vault": vault}
    first = await agent.call("prepare_cash_out", **request)
    leave_cash(source, "ZeroMaxVault", vault, 400 * USDC)
    offer = first["alternative"]
    smaller = await follow(agent, await agent.call(offer["tool"], **offer["arguments"]))
    assert f"replaced by {smaller['plan_id']}" in (await agent.status(first))["message"]


async def test_a_plan_that_was_put_away_does_not_take_its_successors_transaction(
    agent, chain, spent
):
    first = await agent.deposit("100", vault="sbVault")
    caller = await agent.caller(first)
    await caller.ok("cancel", released=[(await caller.open())["attempt"]])
    second = await agent.deposit("100", vault="sbVault")
    caller = await agent.caller(second)
    opened = await caller.open()
    await caller.answer(opened, state="rejected")
    send(chain, opened["transaction"])
    assert "request_outstanding" in codes(await agent.status(first))
    assert ((await agent.status(second))["status"], spent()) == ("confirmed", 100 * USDC)


async def test_a_safes_second_file_is_warned_of_once_the_first_is_executed(start_agent, chain):
    safe = Safe(chain)
    agent = await start_agent(WETINK_OWNER=safe.address)
    first = await agent.deposit("700")
    caller = await agent.caller(first)
    opened = await caller.open(form="safe_file", signing_hours=72)
    await caller.ok("cancel", released=[opened["attempt"]])
    second = await agent.deposit("700")
    caller = await agent.caller(second)
    await caller.open(form="safe_file", signing_hours=72)
    assert codes(await agent.status(second)) == []
    safe.send([{"to": it["to"], "data": it["data"]} for it in opened["safe_file"]["transactions"]])
    assert codes(await agent.status(second)) == codes(await caller.view()) == ["twin_sent"]


async def test_a_slow_clock_does_not_end_the_search_for_an_envelope(agent, chain, spent):
    agent.clock.ahead = -3 * 3600
    plan = await agent.deposit("100", vault="sbVault")
    await agent.status(plan)
    send_prepared(chain, plan)
    assert ((await agent.status(plan))["status"], spent()) == ("confirmed", 100 * USDC)


async def test_an_envelope_that_is_pending_outlives_its_plan(agent, chain, spent):
    plan = await agent.deposit("100", vault="sbVault")
    chain.rpc("evm_setAutomine", False)
    send_prepared(chain, plan)
    # Too small a block for it.
    chain.rpc("evm_setBlockGasLimit", hex(500_000))
    wait(agent, chain, 7_300)
    chain.rpc("evm_setBlockGasLimit", hex(30_000_000))
    assert ((await agent.status(plan))["status"], spent()) == ("unknown", 0)
    wait(agent, chain, 600)
    assert ((await agent.status(plan))["status"], spent()) == ("confirmed", 100 * USDC)


async def test_what_was_pending_before_a_plan_does_not_hold_it_up(agent, chain):
    hold_shares(chain, 1000 * USDC)
    done, caller, opened = await asked_deposit(agent, chain, "5")
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    chain.rpc("evm_setAutomine", False)
    pay_stranger(chain)
    assert codes(await agent.status(done)) == []
    leave = await agent.withdraw(amount="10")
    assert (await (await agent.caller(leave)).open())["transaction"]
    chain.rpc("evm_setAutomine", True)


@pytest.fixture
def unmined(chain, spent):
    """After the approval that `spent` sends."""
    chain.rpc("evm_setAutomine", False)
    yield
    chain.rpc("evm_setAutomine", True)


async def sent_deposit(agent, chain, amount):
    plan = await agent.deposit(amount, vault="sbVault")
    caller = await agent.caller(plan)
    opened = await caller.open()
    tx_hash = send(chain, opened["transaction"])
    await caller.answer(opened, hash=tx_hash)
    assert (await agent.status(plan))["status"] == "sent"
    return tx_hash


@pytest.mark.usefixtures("unmined")
async def test_another_plans_pending_transaction_does_not_hold_a_plan_up(agent, chain):
    plan = await agent.deposit("100", vault="sbVault")
    await sent_deposit(agent, chain, "7")
    assert (await (await agent.caller(plan)).open())["transaction"]


@pytest.mark.usefixtures("unmined")
async def test_a_nonce_that_another_plan_has_lost_may_be_this_plans(agent, chain, spent):
    plan = await agent.deposit("100", vault="sbVault")
    caller = await agent.caller(plan)
    consent = await caller.consent()
    chain.rpc("anvil_dropTransaction", await sent_deposit(agent, chain, "7"))
    send_prepared(chain, plan)
    assert await refusal(caller, "open", **consent) == "search_failed"
    chain.rpc("evm_mine")
    assert ((await agent.status(plan))["status"], spent()) == ("confirmed", 100 * USDC)


async def test_an_approval_that_was_given_up_does_not_hide_a_rejection(agent):
    plan = await agent.deposit("6")
    caller = await agent.caller(plan)
    second = await caller.open(released=[(await caller.open())["attempt"]])
    await caller.answer(second, state="rejected")
    assert (await agent.outcome(plan))["outcome"] == "rejected"
