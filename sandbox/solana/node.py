"""One RPC node's view of a ledger: its methods, its limits, and the ways it can go wrong."""

import inspect
import re
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from solders.message import from_bytes_versioned, to_bytes_versioned
from solders.transaction import VersionedTransaction

from sandbox.solana import params as read
from sandbox.solana import shapes
from sandbox.solana.addresses import GENESIS, key
from sandbox.solana.ledger import BLOCKHASH_BLOCKS, SKIPPED_SLOTS, SLOTS_PER_EPOCH, Ledger, Outcome
from sandbox.solana.params import INVALID_PARAMS, NodeError, require
from sandbox.solana.shapes import Json

STATUS_CACHE_SLOTS = 300
MAY_BE_NULL = ("fee", "preBalances", "postBalances", "preTokenBalances", "postTokenBalances")


class Node:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.genesis = GENESIS
        # Slots behind the tip, and the slot that it has stopped at.
        self.lag = 0
        self.stuck_at: int | None = None
        # Over HTTP it answers 503, or 429 with this many seconds in Retry-After.
        self.down = False
        self.retry_after: int | None = None
        # How many of the next transactions it accepts and never passes on. They go to `dropped`.
        self.drop_next = 0
        self.dropped: list[VersionedTransaction] = []
        # It has no history before this slot.
        self.first_slot = 0
        # Simulations come with no fee and no balances, as from an older node.
        self.bare_simulations = False
        self.priority_fee = 0
        self.calls: list[tuple[str, Sequence[Any]]] = []

    @property
    def slot(self) -> int:
        return self.ledger.slot - self.lag if self.stuck_at is None else self.stuck_at

    def stick(self) -> None:
        self.stuck_at = self.slot

    def answer(self, method: str, params: Sequence[Any] = ()) -> Any:
        """The result of a call. Raises NodeError where a node would answer with an error."""
        self.calls.append((method, params))
        if method not in METHODS:
            raise NodeError(-32601, "Method not found")
        handler, count = METHODS[method]
        with self.ledger.lock:
            slot = self.slot
            try:
                require(len(params) <= count + 1, "Invalid params: too many")
                arguments = [*params, *[None] * (count + 1)][: count + 1]
                options = arguments.pop() or {}
                level = options.get("commitment", "finalized")
                require(level in ("processed", "confirmed", "finalized"), "Invalid commitment")
                if (options.get("minContextSlot") or 0) > slot:
                    message = "Minimum context slot has not been reached"
                    raise NodeError(-32016, message, {"contextSlot": slot})
                return handler(self, slot, options, *arguments)
            except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
                raise NodeError(INVALID_PARAMS, f"Invalid params: {error}") from error

    def _get_genesis_hash(self, slot: int, options: Json) -> str:
        return self.genesis

    def _get_slot(self, slot: int, options: Json) -> int:
        return slot

    def _get_block_height(self, slot: int, options: Json) -> int:
        return slot - SKIPPED_SLOTS

    def _get_epoch_info(self, slot: int, options: Json) -> Json:
        epoch, index = divmod(slot, SLOTS_PER_EPOCH)
        place = {"epoch": epoch, "slotIndex": index, "slotsInEpoch": SLOTS_PER_EPOCH}
        heights = {"absoluteSlot": slot, "blockHeight": slot - SKIPPED_SLOTS}
        return place | heights | {"transactionCount": None}

    def _get_first_available_block(self, slot: int, options: Json) -> int:
        return self.first_slot

    def _get_block_time(self, slot: int, options: Json, asked: int) -> int:
        if asked > slot:
            raise NodeError(-32004, f"Block not available for slot {asked}")
        if asked < self.first_slot:
            gone = f"Block {asked} cleaned up, does not exist on node."
            raise NodeError(-32001, f"{gone} First available block: {self.first_slot}")
        return self.ledger.time_of(asked)

    def _get_latest_blockhash(self, slot: int, options: Json) -> Json:
        return _at(slot, self._lifetime(slot))

    def _get_minimum_balance_for_rent_exemption(self, slot: int, options: Json, size: int) -> int:
        return self.ledger.rent(size)

    def _get_recent_prioritization_fees(self, slot: int, options: Json, keys: Any) -> list[Json]:
        require(len([key(each) for each in keys or []]) <= 128, "Too many inputs provided; max 128")
        slots = range(slot - BLOCKHASH_BLOCKS + 1, slot + 1)
        return [{"slot": each, "prioritizationFee": self.priority_fee} for each in slots]

    def _get_balance(self, slot: int, options: Json, address: str) -> Json:
        with self.ledger.as_of(slot):
            account = self.ledger.account(address)
        return _at(slot, account.lamports if account else 0)

    def _get_account_info(self, slot: int, options: Json, address: str) -> Json:
        return _at(slot, self._get_multiple_accounts(slot, options, [address])["value"][0])

    def _get_multiple_accounts(self, slot: int, options: Json, addresses: list[str]) -> Json:
        require(len(addresses) <= 100, "Too many inputs provided; max 100")
        read.need_base64(options)
        with self.ledger.as_of(slot):
            accounts = [self.ledger.account(address) for address in addresses]
        return _at(slot, [shapes.account_json(it, options.get("dataSlice")) for it in accounts])

    def _get_program_accounts(self, slot: int, options: Json, program: str) -> Any:
        rules = options.get("filters") or []
        require(len(rules) <= 4, "Too many filters provided; max 4")
        read.need_base64(options)
        with self.ledger.as_of(slot):
            owned = sorted(self.ledger.owned_by(program), key=lambda pair: bytes(pair[0]))
        rows = [
            {"pubkey": str(at), "account": shapes.account_json(account, options.get("dataSlice"))}
            for at, account in owned
            if all(read.passes(account.data, rule) for rule in rules)
        ]
        return _at(slot, rows) if options.get("withContext") else rows

    def _simulate_transaction(self, slot: int, options: Json, encoded: str) -> Json:
        transaction = read.read_transaction(encoded, options)
        if replace := options.get("replaceRecentBlockhash"):
            both = "sigVerify may not be used with replaceRecentBlockhash"
            require(not options.get("sigVerify"), both)
            message = to_bytes_versioned(transaction.message)
            # The blockhash may be all zeros, as the System program's address is.
            at = _blockhash_offset(transaction, message)
            message = message[:at] + bytes(self.ledger.blockhash(slot)) + message[at + 32 :]
            signatures = transaction.signatures
            transaction = VersionedTransaction.populate(from_bytes_versioned(message), signatures)
        if options.get("sigVerify"):
            _verify(transaction)
        value = self._simulate(transaction, slot, options)
        return _at(
            slot, value | {"replacementBlockhash": self._lifetime(slot) if replace else None}
        )

    def _send_transaction(self, slot: int, options: Json, encoded: str) -> str:
        transaction = read.read_transaction(encoded, options)
        if not options.get("skipPreflight"):
            _verify(transaction)
            if error := (trial := self._simulate(transaction, slot, {}))["err"]:
                message = f"Transaction simulation failed: {shapes.error_text(error)}"
                raise NodeError(-32002, message, trial)
        if self.drop_next:
            self.drop_next -= 1
            self.dropped.append(transaction)
        elif all(transaction.verify_with_results()):
            self.ledger.execute(transaction)
        return str(transaction.signatures[0])

    def _get_signature_statuses(self, slot: int, options: Json, signatures: list[str]) -> Json:
        require(len(signatures) <= 256, "Too many inputs provided; max 256")
        oldest = 0 if options.get("searchTransactionHistory") else slot - STATUS_CACHE_SLOTS
        rows = [
            _standing(it) | {"confirmations": None, "status": shapes.status_json(it.error)}
            if (it := self._find(signature, slot)) and (it.slot or 0) >= oldest
            else None
            for signature in signatures
        ]
        return _at(slot, rows)

    def _get_signatures_for_address(self, slot: int, options: Json, address: str) -> list[Json]:
        read.need_settled(options)
        limit = options.get("limit", 1000)
        require(1 <= limit <= 1000, "Invalid limit; max 1000")
        bounds = {"until": self.first_slot - 1, "before": slot + 1}
        for name in bounds:
            if signature := options.get(name):
                if not (bound := self._find(signature, slot)):
                    raise NodeError(-32020, f"Transaction {signature} not found")
                bounds[name] = bound.slot or 0
        history = reversed(self.ledger.by_address.get(key(address), []))
        found = [it for it in history if bounds["until"] < (it.slot or 0) < bounds["before"]]
        return [
            _standing(it)
            | {
                "blockTime": self.ledger.time_of(it.slot or 0),
                "memo": shapes.memo_of(it.transaction),
                "signature": it.signature,
            }
            for it in found[:limit]
        ]

    def _get_transaction(self, slot: int, options: Json, signature: str) -> Json | None:
        read.need_settled(options)
        encoding = options.get("encoding", "json")
        require(encoding in ("json", "base64"), "The sandbox gives only json and base64.")
        if not (found := self._find(signature, slot)):
            return None
        version = shapes.version_of(found.transaction)
        most = options.get("maxSupportedTransactionVersion")
        if isinstance(version, int) and (most is None or most < version):
            message = f"Transaction version ({version}) is not supported by the requesting client."
            raise NodeError(-32015, message)
        meta = found.balances | {
            "computeUnitsConsumed": found.units,
            "err": found.error,
            "fee": found.fee,
            "innerInstructions": found.inner,
            "loadedAddresses": found.loaded,
            "logMessages": found.logs,
            "rewards": [],
            "status": shapes.status_json(found.error),
        }
        return {
            "blockTime": self.ledger.time_of(found.slot or 0),
            "meta": meta,
            "slot": found.slot,
            "transaction": shapes.transaction_json(found.transaction)
            if encoding == "json"
            else [b64encode(bytes(found.transaction)).decode(), "base64"],
        } | ({} if most is None else {"version": version})

    def _find(self, signature: str, slot: int) -> Outcome | None:
        found = self.ledger.transactions.get(read.signature(signature))
        return found if found and self.first_slot <= (found.slot or 0) <= slot else None

    def _lifetime(self, slot: int) -> Json:
        last = slot - SKIPPED_SLOTS + BLOCKHASH_BLOCKS
        return {"blockhash": str(self.ledger.blockhash(slot)), "lastValidBlockHeight": last}

    def _simulate(self, transaction: VersionedTransaction, slot: int, options: Json) -> Json:
        asked = [key(each) for each in (options.get("accounts") or {}).get("addresses", [])]
        with self.ledger.as_of(slot):
            outcome = self.ledger.simulate(transaction, slot)
            after = [outcome.after.get(each, self.ledger.account(each)) for each in asked]
        most = len(outcome.keys)
        require(len(asked) <= most, f"Too many accounts provided; max {most}")
        accounts = [shapes.account_json(None if outcome.error else each) for each in after]
        inner = [
            group
            | {
                "instructions": [
                    shapes.parsed_instruction(each, outcome.keys) for each in group["instructions"]
                ]
            }
            for group in outcome.inner
        ]
        value = dict.fromkeys(MAY_BE_NULL) | {
            "accounts": accounts if options.get("accounts") else None,
            "err": outcome.error,
            "innerInstructions": inner if options.get("innerInstructions") else None,
            "loadedAddresses": outcome.loaded,
            "logs": outcome.logs,
            "returnData": None,
            "unitsConsumed": outcome.units,
        }
        if self.bare_simulations or not outcome.balances:
            return value
        return value | outcome.balances | {"fee": outcome.fee}


def _at(slot: int, value: Any) -> Json:
    return {"context": {"slot": slot}, "value": value}


def _standing(outcome: Outcome) -> Json:
    return {"confirmationStatus": "finalized", "err": outcome.error, "slot": outcome.slot}


def _verify(transaction: VersionedTransaction) -> None:
    if not all(transaction.verify_with_results()):
        raise NodeError(-32003, "Transaction signature verification failure")


def _blockhash_offset(transaction: VersionedTransaction, message: bytes) -> int:
    if shapes.version_of(transaction) == 1:
        return message.index(bytes(transaction.message.recent_blockhash), 8)
    keys = b"".join(map(bytes, transaction.message.account_keys))
    return message.index(keys, 4) + len(keys)


# By RPC name: the handler, and how many parameters come before its options.
METHODS = {
    re.sub("_(.)", lambda letter: letter[1].upper(), name[1:]): (
        handler,
        len(inspect.signature(handler).parameters) - 3,
    )
    for name, handler in vars(Node).items()
    if name.startswith("_get_") or name.endswith("_transaction")
}
