"""What the chain proves of a Starknet plan, whatever the wallet, the node and strangers do."""

import pytest

from sandbox.starknet.chain import STRK
from sandbox.starknet.ledger import made_up
from tests.support.starknet import POOL_FEE, StarknetWallet
from tests.support.starknet_plans import UNIT, agent, prepare
from tests.support.stories import codes, refusal

__all__ = ["agent", "prepare"]

AMOUNT = 10 * UNIT
WEEK = 7 * 24 * 60 * 60


@pytest.fixture
def wallet(starknet_wallet):
    return starknet_wallet


@pytest.fixture
def friend(starknet):
    return starknet.account("friend")


@pytest.fixture
def stranger(starknet):
    return StarknetWallet(starknet, "stranger", shielded=1_000 * UNIT)


@pytest.fixture
def ask(agent, prepare):
    async def ask(*receiver, **changes):
        plan = await prepare(*receiver, **changes)
        caller = await agent.caller(plan)
        return plan, caller, await caller.open()

    return ask


@pytest.fixture
def status(agent, starknet):
    async def status(plan):
        starknet.mine()
        return await agent.status(plan)

    return status


def hashes(report):
    return [each["hash"] for each in report["transactions"]]


def said(report, code):
    return next(each["message"] for each in report["warnings"] if each["code"] == code)


async def released(caller):
    return [each["release_key"] for each in (await caller.view())["attempts"]]


def pass_time(agent, starknet, seconds):
    agent.clock.ahead += seconds
    starknet.pass_time(seconds)


@pytest.mark.parametrize("padded", [True, False])
async def test_a_withdrawal_is_confirmed_in_a_block_and_final_on_ethereum(
    agent, ask, status, starknet, wallet, friend, padded
):
    wallet.padded, starknet.node.padded = padded, not padded
    starknet.mint(wallet.address, -starknet.balance(wallet.address, STRK), STRK)
    plan, caller, opened = await ask(friend)
    assert "simulation_skipped" in codes(plan)
    assert "low_gas" not in codes(plan)
    starknet.ledger.holding = True
    await caller.answer(opened, hash=wallet.send(opened))
    assert (await agent.status(plan))["status"] == "sent"

    report = await status(plan)
    assert (report["status"], report["final"], hashes(report)) == ("confirmed", False, wallet.sent)
    assert "the chain does not show by whom" in report["message"]
    assert [each["actual"]["decimal"] for each in report["moved"]] == ["10", "10"]
    assert report["fees"][0]["amount"]["raw"] == str(POOL_FEE)
    assert starknet.balance(friend) == AMOUNT
    assert starknet.shielded(wallet.address) == 100 * UNIT - AMOUNT - POOL_FEE
    starknet.accept_on_l1()
    assert (await status(plan))["final"]


async def test_what_was_only_pre_confirmed_may_vanish(agent, ask, status, starknet, wallet):
    plan, caller, opened = await ask()
    starknet.ledger.holding = True
    await caller.answer(opened, hash=(tx_hash := wallet.send(opened)))
    assert "not in a block" in (await agent.report(plan, tx_hash))["unverified"][0]["reason"]
    starknet.ledger.drop_pending()
    report = await status(plan)
    assert (report["status"], hashes(report)) == ("awaiting_signature", [])


async def test_a_lost_deposit_is_found_over_many_pages_and_passes(ask, status, starknet, wallet):
    plan, _, opened = await ask()
    starknet.node.blocks_a_page = 25
    # A pass reads 200 of them, and the background may make one before the first report.
    starknet.mine(900)
    wallet.send(opened)
    assert "blocks left to read" in said(await status(plan), "chain_unreachable")
    report = [await status(plan) for _ in range(4)][-1]
    assert (report["status"], hashes(report)) == ("confirmed", wallet.sent)
    assert "paid 10 USDC" in report["message"]
    assert starknet.balance(wallet.address) == 1_000 * UNIT - AMOUNT


async def test_an_older_or_another_transaction_proves_nothing(agent, ask, starknet, wallet, friend):
    first, caller, opened = await ask(friend)
    await caller.answer(opened, state="rejected")
    old = wallet.send(opened)
    starknet.mine()
    plan, _, _ = await ask(friend)
    other = wallet.send((await ask(friend, amount=AMOUNT + 1))[2])
    starknet.mine()
    report = await agent.report(plan, [old, other])
    assert (report["status"], len(report["unverified"])) == ("awaiting_signature", 2)
    assert (await agent.status(first))["status"] == "unverified"


async def test_a_lost_withdrawal_is_unverified_until_its_hash_is_reported(
    agent, ask, status, wallet, friend
):
    plan, caller, opened = await ask(friend)
    tx_hash = wallet.send(opened)
    report = await status(plan)
    assert report["status"] == "unverified"
    assert "An equal amount reached the recipient" in report["message"]
    assert codes(report) == ["unknown_wrapper", "request_outstanding"]
    assert not (await caller.view())["signable"]
    report = await agent.report(plan, hex(int(tx_hash, 16)))
    assert (report["status"], codes(report)) == ("confirmed", [])


async def test_a_strangers_equal_withdrawal_does_not_hide_the_wallets_own(
    agent, ask, status, starknet, wallet, stranger, friend
):
    plan, caller, opened = await ask(friend)
    stranger.send(opened)
    assert (await status(plan))["status"] == "unverified"
    starknet.ledger.holding = True
    await caller.answer(opened, hash=wallet.send(opened))
    report = await agent.status(plan)
    assert (report["status"], hashes(report), codes(report)) == ("sent", wallet.sent, [])
    report = await status(plan)
    assert (report["status"], hashes(report), codes(report)) == ("confirmed", wallet.sent, [])
    assert (await agent.report(plan, stranger.sent))["unverified"]


async def test_a_failure_leaves_the_request_open_and_watched(ask, status, starknet, wallet, friend):
    plan, caller, opened = await ask(friend)
    consent = {"step": "move", "terms": (await caller.consent(await released(caller)))["terms"]}
    wallet.forces = starknet.pool.paused = True
    await caller.answer(opened, hash=wallet.send(opened))
    report = await status(plan)
    assert report["status"] == "awaiting_signature"
    assert "moved nothing: the pool is paused" in said(report, "setback")
    assert await refusal(caller, "open", **consent) == "attempt_open"
    # The relayer tries again, under another hash.
    starknet.pool.paused = False
    wallet.send(opened)
    assert (await status(plan))["status"] == "unverified"


async def test_a_released_prompt_that_is_approved_later_is_told_of(
    agent, ask, status, starknet, wallet, friend
):
    plan, caller, first = await ask(friend)
    second = await caller.open(await released(caller))
    await caller.answer(second, hash=wallet.send(second))
    report = await status(plan)
    assert (report["status"], codes(report)) == ("confirmed", ["request_outstanding"])
    pass_time(agent, starknet, WEEK - 60)
    late = wallet.send(first)
    assert "may have moved twice" in said(await status(plan), "unknown_wrapper")
    assert codes(await agent.report(plan, late)) == ["sent_twice"]


async def test_time_alone_frees_no_prompt_while_the_plan_can_be_signed(
    agent, ask, status, starknet
):
    plan, caller, _ = await ask()
    pass_time(agent, starknet, WEEK)
    assert (await status(plan))["status"] == "awaiting_signature"
    assert await refusal(caller, "cancel") == "attempt_open"
    pass_time(agent, starknet, 3 * 60 * 60)
    assert "can still be mined" in (await status(plan))["message"]


async def test_one_deposit_settles_one_of_two_plans(ask, status, wallet):
    old, caller, _ = await ask()
    await caller.ok("cancel", released=await released(caller))
    new, _, opened = await ask()
    wallet.send(opened)
    assert (await status(old))["status"] == "cancelled"
    assert (await status(new))["status"] == "confirmed"
    assert hashes(await status(old)) == []
    wallet.send(opened)
    assert hashes(await status(old)) == wallet.sent[1:]


async def test_a_deposit_under_another_hash_than_the_wallets_is_taken_after_a_wait(
    agent, ask, status, starknet, wallet
):
    plan, caller, opened = await ask()
    await caller.answer(opened, hash=hex(made_up("dropped")))
    wallet.send(opened)
    assert "cannot tell yet" in (await status(plan))["message"]
    pass_time(agent, starknet, 121)
    assert hashes(await status(plan)) == wallet.sent


async def test_a_replaced_block_takes_the_proof_back(agent, ask, status, starknet, wallet):
    starknet.mine(20)
    plan, caller, opened = await ask()
    await caller.answer(opened, hash=wallet.send(opened))
    assert (await status(plan))["status"] == "confirmed"
    starknet.ledger.replace_from(starknet.height - 15)
    pass_time(agent, starknet, 130)
    starknet.mine(20)
    report = await status(plan)
    assert (report["status"], hashes(report)) == ("awaiting_signature", [])
    # It is sent again, into a block with a lower number than the request was made in.
    starknet.ledger.replace_from(starknet.height - 20)
    wallet.send(opened)
    starknet.mine(30)
    assert hashes(await status(plan)) == wallet.sent[1:]


@pytest.mark.parametrize("fault", ["down", "stuck", "behind"])
async def test_a_node_that_cannot_show_today_leaves_a_doubt(
    agent, ask, status, starknet, wallet, fault
):
    plan, caller, opened = await ask()
    consent, node = await caller.consent(await released(caller)), starknet.node
    await status(plan)
    node.down, node.stuck_at = fault == "down", starknet.height - 2 * (fault == "behind")
    wallet.send(opened)
    pass_time(agent, starknet, 200 * (fault == "stuck"))
    assert "cannot tell yet" in (await status(plan))["message"]
    assert await refusal(caller, "open", **consent) == "search_failed"
    node.down, node.stuck_at = False, None
    assert (await status(plan))["status"] == "confirmed"


async def test_a_relayed_step_is_sent_by_hand_and_again_after_a_failure(
    agent, ask, status, starknet, wallet
):
    plan, caller, opened = await ask(delivers=True)
    await caller.answer(opened, hash=wallet.send(opened))
    assert (await status(plan))["status"] == "settling"
    held, wallet.forces = starknet.balance(wallet.address), True
    for change in (-held, held):
        starknet.mint(wallet.address, change)
        opened = await caller.open()
        await caller.answer(opened, hash=wallet.send(opened))
        report = await status(plan)
    assert report["status"] == "confirmed"
    stored = await agent.tool_context.context.plans.get(plan["plan_id"])
    assert [each.state for each in stored.attempts] == ["mined", "reverted", "superseded"]
    [arrived] = stored.successes[-1].observations
    assert arrived.balance_after - arrived.balance_before == UNIT
