"""What anyone can put on a chain: calldata, reverts, events and accounts."""

from base64 import b64encode
from types import SimpleNamespace

from eth_abi import encode
from pydantic import ValidationError

from planner.chains.evm.abi.codec import address_topic, checksum, decode, to_bytes, to_hex
from planner.chains.evm.abi.records import Receipt, Transaction
from planner.chains.evm.abi.reverts import ERROR, PANIC, explain_revert
from planner.chains.evm.abi.signatures import GENERATOR, canonical, signer_of
from planner.chains.evm.accounts import account_calls as calls
from planner.chains.evm.accounts import delegation, entry_point, executions, safe
from planner.chains.solana.balances import balances_of
from planner.chains.solana.failures import explain_failure
from planner.chains.solana.matching import labels_in
from planner.chains.solana.parse import ALPHABET, from_base58
from planner.chains.solana.programs import MEMO, TOKEN, tokens_in
from planner.chains.solana.records import AccountInfo, Mined
from planner.chains.starknet import felts
from planner.chains.starknet import records as starknet
from planner.venues.cctp.destinations.solana import proof as on_solana
from planner.venues.cctp.destinations.starknet import proof as on_starknet
from planner.venues.cctp.message import HEADER_BYTES, SHORTEST_BYTES, Message
from planner.venues.pnl import accounts as pnl
from tests.faults.parsers.target import fuzz

OWNER, OTHER, WORD = checksum("0x" + "ab" * 20), checksum("0x" + "12" * 20), "0x" + "33" * 32
CALL = (OTHER, 1, b"\xaa" * 36)
BATCH, BATCH_MODE = encode(["(address,uint256,bytes)[]"], [[CALL] * 2]), b"\x01" + bytes(31)
PACKED = b"\0" + to_bytes(OTHER) + bytes(32) + len(CALL[2]).to_bytes(32) + CALL[2]
# A node's reply that does not fit its record is passed over as unusable.
UNUSABLE = (ValidationError,)


def aliased(count, item):
    """An array as the only argument, whose offsets all point at one item. Solidity takes that."""
    return (32).to_bytes(32) + count.to_bytes(32) + (32 * count).to_bytes(32) * count + item


# Each is under the 128 kB that nodes relay.
ALIASED_CALLS = aliased(2_000, encode(["address", "uint256", "bytes"], [OTHER, 0, bytes(60_000)]))


def _in_safe(packed):
    inner = calls.MULTI_SEND.encode(packed)
    return safe.EXEC.encode(OTHER, 0, inner, 1, 0, 0, 0, OTHER, OTHER, b"")


def _in_bundle(data):
    operation = (OWNER, 0, b"", data, bytes(32), 0, bytes(32), b"", b"")
    return entry_point.HANDLE_OPS.encode([operation], OTHER)


def _in_redemption(data):
    context = encode([delegation.DELEGATIONS], [[(OTHER, OWNER, bytes(32), [], 0, b"")]])
    return delegation.REDEEM.encode([context], [BATCH_MODE], [data])


def _log(address, *topics):
    return {
        "address": address,
        "topics": list(topics),
        "data": to_hex(encode(["uint256"] * 4, [0, 1, 2, 3])),
    }


_PARTIES = (address_topic(OWNER), address_topic(OTHER))
RECEIPT = {
    "status": "0x1",
    "blockNumber": "0x5",
    "blockHash": WORD,
    "gasUsed": "0x9",
    "effectiveGasPrice": "0x1",
    "logs": [
        _log(OWNER, safe.SUCCESS_TOPIC, WORD),
        _log(entry_point.ENTRY_POINTS[1], entry_point.OPERATION_TOPIC, WORD, *_PARTIES),
    ],
}
_RECEIPT = Receipt.model_validate(RECEIPT)
SENT = {
    OWNER: _in_safe(PACKED * 2),
    entry_point.ENTRY_POINTS[1]: _in_bundle(calls.EXECUTE.encode(*CALL)),
    delegation.MANAGER: _in_redemption(BATCH),
}


def _unwrapped(data, receipt=_RECEIPT):
    sent = ({"hash": WORD, "from": OTHER, "to": to, "input": to_hex(data)} for to in SENT)
    return [it for tx in sent for it in executions(Transaction(**tx), receipt, OWNER)] or None


fuzz("wrapped transactions", *SENT.values(), hard=[_in_redemption(ALIASED_CALLS)])(_unwrapped)
fuzz("Safe's multisend", PACKED * 3)(lambda packed: _unwrapped(_in_safe(packed)))
fuzz("receipts", RECEIPT, refusals=UNUSABLE, share=0.5)(
    lambda receipt: [_unwrapped(data, Receipt.model_validate(receipt)) for data in SENT.values()]
)
fuzz(
    "accounts' calldata",
    calls.EXECUTE_MODE.encode(BATCH_MODE, BATCH),
    calls.EXECUTE_MODE.encode(bytes(32), PACKED[1:]),
    calls.EXECUTE_ONE.encode(CALL),
    calls.BATCH_V06.encode([OTHER], [CALL[2]]),
    calls.BATCH_V07.encode([OTHER], [1], [CALL[2]]),
    calls.BATCH_V08.encode([CALL]),
    calls.SAFE_OPERATION.encode(OTHER, 0, calls.MULTI_SEND.encode(PACKED), 1),
    hard=[calls.BATCH_V08.selector + ALIASED_CALLS],
)(calls.decode_account_calls)
_RETURNED = ["(bool,bytes)[]", "string", "address", "int24", "uint256[][]"]
fuzz("returned values", encode(_RETURNED, [[(True, b"ab")], "USDC", OTHER, -5, [[1], [2, 3]]]))(
    lambda data: decode(_RETURNED, data)
)
fuzz("reverts", ERROR.encode("Pausable: paused"), ERROR.encode("no"), PANIC.encode(17))(
    lambda data: explain_revert(data, {}).encode()
)
fuzz("signatures", (bytes(32), GENERATOR[0].to_bytes(32) + (7).to_bytes(32) + b"\x01"), share=0.03)(
    lambda digest, signature: signer_of(digest, canonical(signature))
)

MESSAGE = Message(
    bytes(12) + b"\x07" * 32 + bytes(172) + (10).to_bytes(32) + bytes(SHORTEST_BYTES - 248)
)


@fuzz("Circle's messages", MESSAGE.data)
def _attested(data):
    message = Message(data)
    return message.attests(MESSAGE.as_emitted()), message.expires_by(9), MESSAGE.has_body(data)


def _base58(data):
    number, text = int.from_bytes(data), ""
    while number:
        number, digit = divmod(number, len(ALPHABET))
        text = ALPHABET[digit] + text
    return text


_SOLANA_END = SimpleNamespace(
    usdc=SimpleNamespace(address=TOKEN), messenger=TOKEN, transmitter=MEMO
)
PAID = on_solana.PAID_TAG + on_solana.PAID.pack(MESSAGE.recipient, 9, from_base58(TOKEN), 1)[16:]
RECEIVED = (
    on_solana.RECEIVED_TAG
    + on_solana.RECEIVED.pack(0, MESSAGE.nonce, MESSAGE.messenger)[16:]
    + MESSAGE.data[HEADER_BYTES:]
)


def _mined(paid=PAID, received=RECEIVED):
    def call(program, data):
        return {"programIdIndex": program, "accounts": [0], "data": _base58(data[:2_000])}

    held = [{"accountIndex": 0, "mint": TOKEN, "owner": MEMO, "uiTokenAmount": {"amount": "5"}}]
    meta = {"err": None, "fee": 5_000, "preBalances": [9, 1], "postBalances": [4, 1]}
    meta |= {"preTokenBalances": held, "postTokenBalances": held}
    meta |= {"loadedAddresses": {"writable": [], "readonly": [MEMO]}}
    meta |= {
        "innerInstructions": [{"index": 0, "instructions": [call(0, paid), call(1, received)]}]
    }
    message = {"header": {"numRequiredSignatures": 1}, "accountKeys": [TOKEN]}
    message |= {"instructions": [call(1, b"0123456789abcdef")]}
    return {"slot": 7, "transaction": {"signatures": [MEMO], "message": message}, "meta": meta}


_NO_ACCOUNTS = {
    "slot": 7,
    "transaction": {
        "signatures": [MEMO],
        "message": {"header": {"numRequiredSignatures": 1}, "accountKeys": [], "instructions": []},
    },
    "meta": {"err": None, "fee": 0}
    | {f"{side}{kind}Balances": [] for side in ("pre", "post") for kind in ("", "Token")},
}


@fuzz("Solana's transactions", _mined(), refusals=UNUSABLE, share=2, hard=[_NO_ACCOUNTS])
def _solana_transaction(reply):
    tx = Mined.model_validate(reply)
    labels_in(tx), balances_of(tx.keys, tx.meta)
    return on_solana.delivered(tx, MESSAGE, _SOLANA_END)


fuzz("Circle's events on Solana", (PAID, RECEIVED), share=0.5)(
    lambda *events: _solana_transaction(_mined(*events))
)
fuzz(
    "Solana's failures", {"InstructionError": [0, {"Custom": 1}]}, {"InsufficientFundsForRent": {}}
)(lambda err: explain_failure(err, [TOKEN], {}).encode())

_NAME = (3).to_bytes(4, "little") + b"abc"
_FIGURES = pnl.FIGURES.pack(*[5] * 7, 1_780_000_000, 0, 1)
MARKET = (
    pnl.MARKET_TAG
    + bytes(32)
    + _NAME
    + _FIGURES
    + _NAME
    + b"\x01"
    + bytes(32 + pnl.VOTER_TOKENS.size)
)
POSITION = pnl.POSITION_TAG + bytes(pnl.POSITION.size - 8)


@fuzz("Solana's accounts", MARKET, POSITION, hard=[POSITION[:-1]])
def _solana_account(data):
    account = AccountInfo(
        lamports=1, owner=TOKEN, executable=False, data=[b64encode(data).decode(), "base64"]
    )
    tokens_in(account)
    return pnl.market_in(MEMO, account, TOKEN) or pnl.position_in(account, TOKEN)


_STARKNET_END = SimpleNamespace(
    usdc=SimpleNamespace(address="0x3"), messenger="0x1", transmitter="0x2"
)
_RECEIVED = [0, 0, 0, *felts.byte_array(MESSAGE.data[HEADER_BYTES:])]
_NONCE = felts.u256(int.from_bytes(MESSAGE.nonce))


def _starknet_receipt(paid=(9, 0, 1, 0), received=_RECEIVED):
    def event(emitter, name, keys, data):
        keys = [felts.selector(name), *keys]
        return {"from_address": emitter, "keys": [*map(hex, keys)], "data": [*map(hex, data)]}

    events = [
        event("0x1", "MintAndWithdraw", [0, 3], paid),
        event("0x2", "MessageReceived", [5, *_NONCE, 1], received),
    ]
    statuses = {"execution_status": "SUCCEEDED", "finality_status": "ACCEPTED_ON_L2"}
    return {"transaction_hash": "0x9", "block_hash": "0x8", "events": events, **statuses}


@fuzz(
    "Starknet's receipts",
    _starknet_receipt(),
    refusals=UNUSABLE,
    share=2,
    hard=[
        _starknet_receipt(paid=(felts.HALF, 0, 0, 0)),
        _starknet_receipt(received=[*_RECEIVED[:-1], 31]),
    ],
)
def _starknet_mint(reply):
    return on_starknet.minted(starknet.Receipt.model_validate(reply).events, MESSAGE, _STARKNET_END)


@fuzz("Starknet's byte arrays", [*map(hex, felts.byte_array(b"\x01" * 70))], refusals=UNUSABLE)
def _byte_array(words):
    data = starknet.Event(from_address="0x1", keys=(), data=words).data
    [felts.text_of(word) for word in data], felts.from_u256(data[-2:])
    return felts.from_byte_array(data)
