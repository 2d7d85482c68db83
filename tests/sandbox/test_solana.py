import struct
import tomllib
from base64 import b64decode, b64encode
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx
import pytest
from solders.hash import Hash
from solders.instruction import AccountMeta, Instruction
from solders.message import Message, MessageV0
from solders.signature import Signature
from solders.system_program import transfer
from solders.sysvar import CLOCK
from solders.transaction import VersionedTransaction

from sandbox.solana.addresses import (
    MEMO,
    PLAY_ADDRESS,
    TOKEN,
    USDC,
    from_base58,
    key,
    named,
    token_address,
)
from sandbox.solana.chain import SOL, LocalSolana
from sandbox.solana.params import NodeError
from tests.support.solana import SolanaWallet

FRIEND = named("friend")
BASE64 = {"encoding": "base64"}
VERSIONS = {"maxSupportedTransactionVersion": 1}


@pytest.fixture
def wallet():
    wallet = SolanaWallet(LocalSolana(lambda: 1_800_000_000))
    wallet.solana.fund(wallet.address)
    wallet.solana.mint_usdc(wallet.address, 5_000_000)
    return wallet


def pay(wallet, lamports=SOL):
    return transfer({"from_pubkey": wallet.key, "to_pubkey": key(FRIEND), "lamports": lamports})


def refusal(call, *arguments, **options):
    with pytest.raises(NodeError) as caught:
        call(*arguments, **options)
    return caught.value


def test_the_clock_account_agrees_with_the_context_and_the_date(solana):
    solana.pass_time(3600)
    call = {"jsonrpc": "2.0", "id": 1, "method": "getAccountInfo", "params": [str(CLOCK), BASE64]}
    reply = httpx.post(solana.rpc_url, json=call)
    result = reply.json()["result"]
    slot, at = struct.unpack("<Q24xq", b64decode(result["value"]["data"][0]))
    assert slot == result["context"]["slot"] != solana.node.answer("getBlockHeight")
    assert at == parsedate_to_datetime(reply.headers["date"]).timestamp()
    assert httpx.options(solana.rpc_url).headers["access-control-allow-origin"] == "*"
    solana.node.retry_after = 7
    limited = httpx.post(solana.rpc_url, json=call)
    assert (limited.status_code, limited.headers["retry-after"]) == (429, "7")


def test_an_edited_transaction_lands_once_with_its_memo_and_balances(wallet):
    node = wallet.node
    assert wallet.address == PLAY_ADDRESS
    unsigned = wallet.unsigned(pay(wallet), Instruction(MEMO, b"hello", []))
    signed = wallet.sign(unsigned, guards=2, lookup_table=True)
    signature = wallet.broadcast(signed)
    assert refusal(wallet.broadcast, signed).data["err"] == "AlreadyProcessed"
    wallet.broadcast(signed, skip_preflight=True)
    assert wallet.solana.balance(wallet.address) == 99 * SOL - 5000
    [row] = node.answer("getSignaturesForAddress", [FRIEND])
    assert (row["signature"], row["memo"]) == (signature, "[5] hello")
    assert refusal(node.answer, "getTransaction", [signature]).code == -32015
    found = node.answer("getTransaction", [signature, VERSIONS])
    meta, first = found["meta"], found["transaction"]["message"]["instructions"][0]
    assert (meta["fee"], meta["loadedAddresses"]["writable"]) == (5000, [FRIEND])
    assert meta["postBalances"][first["accounts"][1]] == SOL
    assert from_base58(first["data"]) == pay(wallet).data


def test_a_failure_is_refused_by_preflight_and_otherwise_pays_its_fee(wallet):
    signed = wallet.sign(wallet.unsigned(pay(wallet)), guard_fails=True)
    assert refusal(wallet.broadcast, signed).code == -32002
    signature = wallet.broadcast(signed, skip_preflight=True)
    [status] = wallet.node.answer("getSignatureStatuses", [[signature]])["value"]
    assert status["err"] == {"InstructionError": [1, {"Custom": 6001}]}
    assert wallet.solana.balance(wallet.address) == 100 * SOL - 5000
    wallet.solana.pass_time(61)
    assert wallet.node.answer("getSignatureStatuses", [[signature]])["value"] == [None]
    dust = refusal(wallet.send, wallet.unsigned(pay(wallet, 650_239)))
    assert dust.data["err"] == {"InsufficientFundsForRent": {"account_index": 1}}


def test_what_is_forged_dropped_unpaid_or_expired_never_lands(wallet):
    unsigned, other = wallet.unsigned(pay(wallet)), SolanaWallet(wallet.solana, 2)
    assert refusal(other.send, unsigned).code == -32003
    other.send(unsigned, skip_preflight=True)
    other.send(other.unsigned(pay(other)), skip_preflight=True)
    wallet.solana.pass_time(30)
    wallet.node.drop_next = 1
    wallet.send(unsigned)
    wallet.solana.pass_time(0.2)
    assert refusal(wallet.send, unsigned).data["err"] == "BlockhashNotFound"
    assert not wallet.solana.transactions
    assert wallet.send(unsigned, blockhash=True) in wallet.solana.transactions


def test_a_node_that_is_behind_or_pruned_does_not_see_everything(wallet):
    node = wallet.node
    first, second, third = (wallet.send(wallet.unsigned(pay(wallet))) for _ in range(3))

    def listed(**options):
        return [it["signature"] for it in node.answer("getSignaturesForAddress", [FRIEND, options])]

    assert listed(before=third, until=first) == [second]
    assert listed(limit=2) == [third, second]
    node.lag = 3
    assert (node.answer("getBalance", [FRIEND])["value"], listed()) == (0, [])
    assert refusal(listed, minContextSlot=wallet.solana.slot).code == -32016
    node.lag, node.first_slot = 0, wallet.solana.slot
    assert (node.answer("getBalance", [FRIEND])["value"], listed()) == (3 * SOL, [third])
    assert node.answer("getTransaction", [first]) is None


@pytest.mark.parametrize("legacy", [True, False])
def test_a_simulation_shows_tokens_moving_and_moves_none(wallet, legacy):
    wallet.solana.mint_usdc(FRIEND, 0)
    source, target = token_address(wallet.key), token_address(FRIEND)
    accounts = [AccountMeta(it, False, it != USDC) for it in (source, USDC, target)]
    data = struct.pack("<BQB", 12, 1_500_000, 6)
    calls = [Instruction(TOKEN, data, [*accounts, AccountMeta(wallet.key, True, False)])]
    message = MessageV0.try_compile(wallet.key, calls, [], Hash.default())
    message = Message(calls, wallet.key) if legacy else message
    encoded = b64encode(bytes(VersionedTransaction.populate(message, [Signature.default()])))
    options = BASE64 | {"replaceRecentBlockhash": True, "accounts": {"addresses": [str(target)]}}
    value = wallet.node.answer("simulateTransaction", [encoded.decode(), options])["value"]
    assert (value["err"], value["preBalances"][0] - value["postBalances"][0]) == (None, 5000)
    held = {it["owner"]: it["uiTokenAmount"]["uiAmountString"] for it in value["postTokenBalances"]}
    assert held == {wallet.address: "3.5", FRIEND: "1.5"}
    assert b64decode(value["accounts"][0]["data"][0])[64:72] == data[1:9]
    assert wallet.solana.token_balance(FRIEND) == 0


def test_a_recorded_transaction_has_its_writes_and_inner_instructions(wallet):
    solana, program, target = wallet.solana, key(named("program")), token_address(FRIEND)
    writes = {target: solana.token_account(FRIEND, 7)}
    inner = [Instruction(TOKEN, b"event", [])]
    made = solana.record(solana.stranger(), Instruction(program, b"", []), writes, inner)
    meta = wallet.node.answer("getTransaction", [made.signature])["meta"]
    assert from_base58(meta["innerInstructions"][0]["instructions"][0]["data"]) == b"event"
    assert meta["postTokenBalances"][0]["uiTokenAmount"]["amount"] == "7"
    rules = [{"dataSize": 165}, {"memcmp": {"offset": 32, "bytes": FRIEND}}]
    rows = wallet.node.answer("getProgramAccounts", [str(TOKEN), BASE64 | {"filters": rules}])
    assert [row["pubkey"] for row in rows] == [str(target)]


def test_asking_for_solana_puts_it_in_the_config(solana, environment):
    config = tomllib.loads(Path(environment["WETINK_CONFIG"]).read_text("utf-8"))
    table = config["chain"]["solana"]
    assert (config["chains"], table["rpc"]) == ([31337, "solana"], [solana.rpc_url])
    assert table["genesis"] == solana.node.answer("getGenesisHash")
    assert table["services"]["coin_prices"].startswith("http://127.0.0.1:")
