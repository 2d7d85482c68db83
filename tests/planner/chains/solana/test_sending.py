"""Payments on Solana, from the tool to the balances, whatever the wallet and the node do."""

from base64 import b64decode

import pytest
from solders.instruction import Instruction
from solders.signature import Signature
from solders.system_program import TransferParams, transfer
from solders.transaction import VersionedTransaction

from planner.chains.solana.parse import from_base58, is_address, tx_ids
from planner.chains.solana.programs import key_bytes, token_account
from sandbox.solana.addresses import MEMO, TOKEN, USDC, key, token_address
from sandbox.solana.chain import SOL
from tests.support.solana import SolanaWallet, instructions_of
from tests.support.stories import codes, refusal

FEE = 5_000 + 2_000


@pytest.fixture
async def agent(start_agent, solana_wallet):
    started = await start_agent(WETINK_OWNER="")
    await started.tool_context.context.connections.link(solana_wallet.address)
    return started


@pytest.fixture
def friend(solana):
    return SolanaWallet(solana, 2).address


async def send(agent, receiver, amount="1", token="SOL"):
    arguments = {"chain": "solana", "token": token, "amount": amount, "receiver": receiver}
    return await agent.call("prepare_send", **arguments)


async def asked(agent, receiver, **arguments):
    plan = await send(agent, receiver, **arguments)
    caller = await agent.caller(plan)
    opened = await caller.open()
    return plan, caller, opened, b64decode(opened["request"]["transaction"])


def pass_time(agent, solana, seconds):
    solana.pass_time(seconds)
    agent.clock.ahead += seconds


def test_addresses_and_signatures_are_read_as_solders_reads_them(solana_wallet):
    wallet, signature = solana_wallet.address, solana_wallet.sign_message("text")
    assert wallet == "AKnL4NNf3DGWZJS6cPknBuEGnVsV4A4m5tgebLHaRSZ9"
    assert token_account(wallet, str(USDC)) == "3wvJdyFnGvaMWpbq93NU91SggiVRveULUXL6iX5VZDGP"
    for address in (wallet, "1" * 32, str(TOKEN)):
        assert from_base58(address) == key_bytes(address)
    assert not any(map(is_address, (wallet[:-2], wallet + "1", wallet[:-1] + "0")))
    assert tx_ids(f"see /tx/{signature}?x=1, not {wallet} or {'ab' * 32}") == [str(signature)]


async def test_sol_reaches_a_new_account(agent, solana, solana_wallet, friend):
    plan, caller, opened, unsigned = await asked(agent, friend, amount="1.5")
    assert plan["simulation"] == {"status": "passed", "effects_checked": True, "reason": None}
    assert (plan["steps"][0]["data"], plan["network_fee"]["raw"]) == (None, str(FEE))
    await caller.answer(opened, hash=(signature := solana_wallet.send(unsigned)))

    report = await agent.outcome(plan)
    assert (report["status"], report["final"]) == ("confirmed", True)
    assert [each["hash"] for each in report["transactions"]] == [signature]
    assert [each["actual"]["decimal"] for each in report["moved"]] == ["1.5", "1.5"]
    assert solana.balance(friend) == 3 * SOL // 2
    assert solana.balance(solana_wallet.address) == 100 * SOL - 3 * SOL // 2 - FEE
    assert report["gas_paid"]["raw"] == str(FEE)


async def test_usdc_to_a_new_account_shows_its_rent_and_pays_just_that(
    agent, solana, solana_wallet, friend
):
    plan, _, _, unsigned = await asked(agent, friend, amount="25", token="usdc")
    rent = 1_488_440
    assert (
        "0.00148844 SOL"
        in next(w for w in plan["warnings"] if w["code"] == "account_rent")["message"]
    )
    assert plan["network_fee"]["raw"] == str(FEE + rent)
    # The tab is closed, so nothing is reported.
    solana_wallet.send(unsigned)

    report = await agent.outcome(plan)
    assert (report["status"], report["gas_paid"]["raw"]) == ("confirmed", str(FEE + rent))
    assert solana.token_balance(friend) == 25 * 10**6
    assert solana.balance(solana_wallet.address) == 100 * SOL - FEE - rent
    assert "account_rent" not in codes(await send(agent, friend, "26", "USDC"))


async def test_what_is_no_wallet_is_refused_as_a_receiver(agent, solana, solana_wallet, friend):
    solana.mint_usdc(friend, 1)
    solana.set_account(mint := SolanaWallet(solana, 3).address, solana.mint_account(1))
    for receiver, what in (
        (token_address(friend), "a token account"),
        (mint, "a token's mint"),
        (MEMO, "a program"),
    ):
        for token in ("SOL", "USDC"):
            plan = await send(agent, str(receiver), token=token)
            assert plan["status"] == "halted"
            assert f"The receiver is {what}," in str(plan["warnings"])
    unopened = await send(agent, str(token_address(mint)), token="USDC")
    assert "receiver_has_no_key" in codes(unopened)
    for typed in ("0x" + "12" * 20, friend[:-3], "friend.sol"):
        arguments = {"chain": "solana", "token": "SOL", "amount": "1", "receiver": typed}
        refused = await agent.refused("prepare_send", **arguments)
        assert refused["code"] == "invalid_address"


async def test_no_account_is_left_below_its_rent(agent, solana, solana_wallet, friend):
    assert codes(await send(agent, friend, "0.0001"))[0] == "amount_too_small"
    assert codes(await send(agent, friend, "99.9999"))[0] == "insufficient_balance"
    plan, _, _, unsigned = await asked(agent, friend, amount="max")
    solana_wallet.send(unsigned)
    assert (await agent.outcome(plan))["status"] == "confirmed"
    assert solana.rent(0) <= solana.balance(solana_wallet.address) < SOL // 1000


@pytest.mark.parametrize(
    "edits", [{"guards": 2}, {"lookup_table": True}, {"strip_memo": True, "guards": 1}], ids=str
)
async def test_a_wallet_may_edit_the_transaction(agent, solana, solana_wallet, friend, edits):
    plan, _, _, unsigned = await asked(agent, friend, token="USDC")
    solana_wallet.send(unsigned, **edits)
    report = await agent.outcome(plan)
    assert (report["status"], report["warnings"]) == ("confirmed", [])
    assert solana.token_balance(friend) == 10**6


async def test_what_else_a_wallet_pays_is_said(agent, solana, solana_wallet, friend):
    plan, _, _, unsigned = await asked(agent, friend)
    maker = key(solana.stranger())
    cut = transfer(
        TransferParams(from_pubkey=solana_wallet.key, to_pubkey=maker, lamports=SOL // 4)
    )
    solana_wallet.send(unsigned, after=[cut])
    report = await agent.outcome(plan)
    assert (report["status"], codes(report)) == ("confirmed", ["extra_instructions"])
    assert "a transfer of 0.25 SOL" in report["warnings"][0]["message"]


async def test_a_changed_payment_is_neither_confirmed_nor_asked_again(
    agent, solana, solana_wallet, friend
):
    plan, caller, opened, _ = await asked(agent, friend)
    more = transfer(
        TransferParams(from_pubkey=solana_wallet.key, to_pubkey=key(friend), lamports=2 * SOL)
    )
    solana_wallet.send(
        solana_wallet.unsigned(more, Instruction(MEMO, opened["attempt"].encode(), []))
    )
    assert (await agent.outcome(plan))["status"] == "unverified"
    assert not (await caller.view())["signable"]


async def test_a_failed_assertion_costs_the_fee_alone(agent, solana, solana_wallet, friend):
    plan, _, _, unsigned = await asked(agent, friend)
    solana_wallet.send(unsigned, guard_fails=True, skip_preflight=True)
    report = await agent.outcome(plan)
    assert (report["status"], report["gas_paid"]["raw"]) == ("failed", str(FEE))
    assert "a safety check that the wallet added" in report["message"]
    assert solana.balance(friend) == 0


async def test_an_expired_blockhash_frees_nothing_while_the_wallet_may_swap_it(
    agent, solana, solana_wallet, friend
):
    plan, caller, opened, unsigned = await asked(agent, friend)
    consent = await caller.consent(released=[opened["attempt"]]) | {"released": []}
    pass_time(agent, solana, 600)
    assert (await agent.status(plan))["status"] == "awaiting_signature"
    assert await refusal(caller, "open", **consent) == "attempt_open"
    solana_wallet.send(unsigned, blockhash=True)
    assert (await agent.outcome(plan))["status"] == "confirmed"
    assert solana.balance(friend) == SOL


async def test_a_dropped_transaction_lapses_once_its_own_signature_shows_its_blockhash(
    agent, solana, solana_wallet, friend
):
    plan, caller, opened, unsigned = await asked(agent, friend)
    solana.node.drop_next = 1
    await caller.answer(opened, hash=solana_wallet.send(unsigned))
    pass_time(agent, solana, 25)
    assert "does not show it yet" in (await agent.status(plan))["message"]
    pass_time(agent, solana, 60)
    assert "never went through" in (await agent.status(plan))["message"]
    solana_wallet.send(b64decode((await caller.open())["request"]["transaction"]))
    assert (await agent.outcome(plan))["status"] == "confirmed"
    assert solana.balance(friend) == SOL


async def test_forged_signatures_and_a_strangers_copy_prove_nothing(
    agent, solana, solana_wallet, friend
):
    plan, caller, opened, unsigned = await asked(agent, friend)
    stranger = SolanaWallet(solana, 4)
    solana.fund(stranger.address)
    *_, label = instructions_of(VersionedTransaction.from_bytes(unsigned).message)
    same = transfer(TransferParams(from_pubkey=stranger.key, to_pubkey=key(friend), lamports=SOL))
    dust = transfer(
        TransferParams(from_pubkey=stranger.key, to_pubkey=solana_wallet.key, lamports=1)
    )
    copy, forged = (
        stranger.send(stranger.unsigned(same, dust, label)),
        str(Signature(bytes(range(1, 65)))),
    )
    await caller.answer(opened, hash=forged)
    pass_time(agent, solana, 600)

    report = await agent.report(plan, f"{copy} {forged}")
    assert (report["status"], report["outcome"]) == ("awaiting_signature", "unverified")
    assert f"signed by {stranger.address}" in report["unverified"][0]["reason"]
    assert [each["id"] for each in (await caller.view())["attempts"]] == [opened["attempt"]]


@pytest.mark.parametrize("fault", ["first_slot", "down", "stuck_at"])
async def test_a_node_that_cannot_show_the_past_allows_no_second_prompt(
    agent, solana, solana_wallet, friend, fault
):
    plan, caller, opened, unsigned = await asked(agent, friend)
    consent, before = await caller.consent(released=[opened["attempt"]]), solana.slot
    solana_wallet.send(unsigned)
    pass_time(agent, solana, 600)
    well = getattr(solana.node, fault)
    setattr(
        solana.node, fault, {"first_slot": solana.slot, "down": True, "stuck_at": before}[fault]
    )
    assert "cannot tell" in (await agent.status(plan))["message"]
    assert await refusal(caller, "open", **consent) == "search_failed"
    setattr(solana.node, fault, well)
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_node_of_another_network_is_refused(agent, solana, friend):
    solana.node.genesis = friend
    arguments = {"chain": "solana", "token": "SOL", "amount": "1", "receiver": friend}
    assert "another network" in (await agent.refused("prepare_send", **arguments))["message"]


async def test_an_address_that_has_lost_its_case_is_refused(agent, solana):
    typed = SolanaWallet(solana, 2).address.lower()
    assert is_address(typed)
    error = await agent.refused(
        "prepare_send", chain="solana", token="SOL", amount="1", receiver=typed
    )
    assert (error["code"], "one case" in error["message"]) == ("invalid_address", True)
