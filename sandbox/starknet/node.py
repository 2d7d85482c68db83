"""One node's JSON-RPC over the ledger, with the specification's errors and a provider's limits."""

import re
from collections.abc import Sequence
from typing import Any

from planner.chains.starknet.felts import selector, short_string
from sandbox.starknet.ledger import FIRST_BLOCK, Block, Event, Ledger, RevertError

FELT = re.compile("0x(0|[a-fA-F1-9][a-fA-F0-9]{0,62})")
MOST_KEYS = 16
ERRORS = {
    20: "Contract not found",
    21: "Requested entry point does not exist in the contract",
    24: "Block not found",
    29: "Transaction hash not found",
    31: "Requested page size is too big",
    33: "The supplied continuation token is invalid or unknown",
    34: "Too many keys provided in a filter",
    40: "Contract error",
    -32601: "Method not found",
    -32602: "Invalid params",
}

Json = dict[str, Any]


class NodeError(Exception):
    def __init__(self, code: int) -> None:
        super().__init__(ERRORS[code])
        self.code = code


def strict_felt(text: str) -> int:
    """The specification allows no leading zeros, and no decimals."""
    if not FELT.fullmatch(text):
        raise ValueError(text)
    return int(text, 16)


class Node:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.network = "localnet"
        self.down = False
        # How many blocks it is behind, or the one at which it has stopped.
        self.lag = 0
        self.stuck_at: int | None = None
        # Whether its answers have leading zeros.
        self.padded = False
        self.most_chunk = 1_000
        # After so many blocks a page of events ends, even if it is empty.
        self.blocks_a_page = 10_000
        self.asked: list[str] = []
        self._methods: dict[str, Any] = {
            "starknet_call": self._call,
            "starknet_chainId": lambda: hex(short_string(self.network)),
            "starknet_getBlockWithTxHashes": self._block_with_hashes,
            "starknet_getClassHashAt": self._class_hash,
            "starknet_getEvents": self._events,
            "starknet_getTransactionReceipt": self._receipt,
        }

    def answer(self, method: str, params: Json | list[Any]) -> Any:
        self.asked.append(method)
        if method not in self._methods:
            raise NodeError(-32601)
        with self.ledger.lock:
            self.ledger.keep_up()
            try:
                run = self._methods[method]
                return run(**params) if isinstance(params, dict) else run(*params)
            except (KeyError, TypeError, ValueError):
                raise NodeError(-32602) from None

    @property
    def _blocks(self) -> Sequence[Block]:
        top = self.stuck_at or self.ledger.blocks[-1].number - self.lag
        return self.ledger.blocks[: max(1, top - FIRST_BLOCK + 1)]

    def _hex(self, felt: int) -> str:
        return f"0x{felt:064x}" if self.padded else hex(felt)

    def _block(self, block_id: Any) -> Block:
        blocks = self._blocks
        if block_id == "latest":
            return blocks[-1]
        if block_id == "l1_accepted":
            block_id = {"block_number": min(self.ledger.l1_accepted, blocks[-1].number)}
        wanted = block_id.get("block_number")
        hashed = strict_felt(block_id["block_hash"]) if wanted is None else None
        for block in reversed(blocks):
            if block.number == wanted or block.hash == hashed:
                return block
        raise NodeError(24)

    def _place(self, block: Block) -> Json:
        return {"block_hash": self._hex(block.hash), "block_number": block.number}

    def _status(self, block: Block) -> str:
        return "ACCEPTED_ON_L1" if block.number <= self.ledger.l1_accepted else "ACCEPTED_ON_L2"

    def _block_with_hashes(self, block_id: Any) -> Json:
        block = self._block(block_id)
        return self._place(block) | {
            "status": self._status(block),
            "timestamp": block.timestamp,
            "transactions": [self._hex(tx.hash) for tx in block.transactions],
        }

    def _class_hash(self, block_id: Any, contract_address: str) -> str:
        if not (found := self._block(block_id).state["class", strict_felt(contract_address)]):
            raise NodeError(20)
        return self._hex(found)

    def _call(self, request: Json, block_id: Any) -> list[str]:
        self._class_hash(block_id, request["contract_address"])
        contract = self.ledger.contracts[strict_felt(request["contract_address"])]
        views = {selector(name): getattr(contract, name) for name in contract.views}
        if (view := views.get(strict_felt(request["entry_point_selector"]))) is None:
            raise NodeError(21)
        calldata = [strict_felt(each) for each in request["calldata"]]
        try:
            return [self._hex(each) for each in view(self._block(block_id).state, *calldata)]
        except (RevertError, TypeError):
            raise NodeError(40) from None

    def _event(self, event: Event) -> Json:
        return {
            "from_address": self._hex(event.emitter),
            "keys": [self._hex(each) for each in event.keys],
            "data": [self._hex(each) for each in event.data],
        }

    def _receipt(self, transaction_hash: str) -> Json:
        wanted, blocks = strict_felt(transaction_hash), self._blocks
        places = [
            (tx, self._place(block) | {"finality_status": self._status(block)})
            for block in blocks
            for tx in block.transactions
        ]
        if len(blocks) == len(self.ledger.blocks):
            building = {"block_number": blocks[-1].number + 1, "finality_status": "PRE_CONFIRMED"}
            places += [(tx, building) for tx in self.ledger.pending]
        for tx, place in places:
            if tx.hash == wanted:
                failure = {"execution_status": "REVERTED", "revert_reason": tx.revert_reason}
                return {
                    "type": "INVOKE",
                    "transaction_hash": self._hex(tx.hash),
                    "events": [self._event(each) for each in tx.events],
                    **place,
                    **(failure if tx.revert_reason else {"execution_status": "SUCCEEDED"}),
                }
        raise NodeError(29)

    def _events(self, filter: Json) -> Json:  # noqa: A002
        size, emitter = filter["chunk_size"], strict_felt(filter["address"])
        keys = [[strict_felt(each) for each in choices] for choices in filter.get("keys", [])]
        if size > self.most_chunk or len(keys) > MOST_KEYS:
            raise NodeError(31 if size > self.most_chunk else 34)
        # Numbers beyond the newest block give no error, only no events.
        first, last = (
            bound["block_number"] if "block_number" in bound else self._block(bound).number
            for bound in (filter["from_block"], filter["to_block"])
        )
        token = filter.get("continuation_token", f"{id(self)}-{first}-0")
        if not (resumed := re.fullmatch(rf"{id(self)}-(\d+)-(\d+)", token)):
            raise NodeError(33)
        first, skip = map(int, resumed.groups())
        reach = min(last, first + self.blocks_a_page - 1)
        found = [
            self._event(event)
            | self._place(block)
            | {
                "transaction_hash": self._hex(tx.hash),
                "transaction_index": at,
                "event_index": index,
            }
            for block in self._blocks
            if first <= block.number <= reach
            for at, tx in enumerate(block.transactions)
            for index, event in enumerate(tx.events)
            if event.emitter == emitter and _has_keys(event, keys)
        ]
        page: Json = {"events": found[skip : skip + size]}
        if len(found) > skip + size:
            page["continuation_token"] = f"{id(self)}-{first}-{skip + size}"
        elif reach < last:
            page["continuation_token"] = f"{id(self)}-{reach + 1}-0"
        return page


def _has_keys(event: Event, keys: Sequence[Sequence[int]]) -> bool:
    pairs = zip(event.keys, keys, strict=False)
    return len(event.keys) >= len(keys) and all(not among or key in among for key, among in pairs)
