"""Blocks, state and transactions. No Cairo runs: each contract is a Python class."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, ClassVar

from planner.chains.starknet.felts import selector

# Every contract's storage. Counter gives 0 for what was never written, as Starknet does.
State = Counter[Hashable]
BLOCK_SECONDS = 2
PRE_CONFIRMED_SECONDS = 0.3
FIRST_BLOCK = 1_000


class RevertError(Exception):
    pass


@dataclass(frozen=True)
class Event:
    emitter: int
    keys: Sequence[int]
    data: Sequence[int]


@dataclass
class Transaction:
    hash: int
    sender: int
    state: State
    events: list[Event] = field(default_factory=list)
    revert_reason: str | None = None

    def emit(self, emitter: int, name: str, keys: Sequence[int], data: Sequence[int]) -> None:
        self.events.append(Event(emitter, [selector(name), *keys], data))


@dataclass(frozen=True)
class Block:
    number: int
    hash: int
    timestamp: int
    state: State
    transactions: Sequence[Transaction] = ()


class Contract:
    """A view is `(state, *calldata) -> felts`, and an external `(tx, caller, *calldata)`."""

    views: ClassVar[tuple[str, ...]] = ()
    externals: ClassVar[tuple[str, ...]] = ()

    def __init__(self, address: int) -> None:
        self.address = address


def made_up(name: str) -> int:
    """An address or a hash. Like real ones, it has a leading zero when it is padded."""
    return selector(name) | 1 << 248


class Ledger:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.state: State = Counter()
        self.contracts: dict[int, Contract] = {}
        self.pending: list[Transaction] = []
        # While it is set, transactions stay pre-confirmed.
        self.holding = False
        self.ahead = 0
        # Each is called with every new block.
        self.listeners: list[Callable[[Block], None]] = []
        self._serials, self._pending_since = count(), 0.0
        self.blocks = [Block(FIRST_BLOCK, self._new_hash(), self.now(), Counter())]
        self.l1_accepted = FIRST_BLOCK

    def now(self) -> int:
        return int(time.time()) + self.ahead

    def deploy(self, contract: Contract, class_hash: int | None = None) -> None:
        with self.lock:
            self.contracts[contract.address] = contract
            self.state["class", contract.address] = class_hash or made_up(type(contract).__name__)

    def aged(self, blocks: int) -> State:
        """The state so many blocks before the newest."""
        return self.blocks[max(0, len(self.blocks) - 1 - blocks)].state

    def invoke(self, tx: Transaction, caller: int, to: int, name: str, *calldata: int) -> Any:
        if not tx.state["class", to] or name not in self.contracts[to].externals:
            raise RevertError("ENTRYPOINT_NOT_FOUND")
        try:
            return getattr(self.contracts[to], name)(tx, caller, *calldata)
        except (TypeError, ValueError):
            raise RevertError("Failed to deserialize the calldata") from None

    def send(self, sender: int, run: Callable[[Transaction], None], *, force: bool = False) -> int:
        """What would fail raises, as a wallet's estimate does. With `force` it is sent anyway."""
        with self.lock:
            tx = Transaction(self._new_hash(), sender, self.state.copy())
            try:
                run(tx)
                self.state = tx.state
            except RevertError as error:
                if not force:
                    raise
                tx.events, tx.revert_reason = [], str(error)
            if not self.pending:
                self._pending_since = time.monotonic()
            self.pending.append(tx)
            return tx.hash

    def mine(self, blocks: int = 1) -> None:
        with self.lock:
            for _ in range(blocks):
                number, sent, self.pending = self.blocks[-1].number + 1, self.pending, []
                self.blocks.append(Block(number, self._new_hash(), self.now(), +self.state, sent))
                for listener in self.listeners:
                    listener(self.blocks[-1])

    def keep_up(self) -> None:
        """Makes the block that is due by the clock."""
        with self.lock:
            due = self.now() - self.blocks[-1].timestamp >= BLOCK_SECONDS
            if self.pending:
                due = time.monotonic() - self._pending_since >= PRE_CONFIRMED_SECONDS
            if due and not self.holding:
                self.mine()

    def drop_pending(self) -> None:
        with self.lock:
            self.pending, self.state = [], self.blocks[-1].state.copy()

    def replace_from(self, number: int, *, keep: bool = False) -> None:
        """A reorganisation. With `keep`, the lost blocks' transactions are pre-confirmed again."""
        with self.lock:
            assert number > self.l1_accepted
            lost = self.blocks[number - FIRST_BLOCK :]
            del self.blocks[number - FIRST_BLOCK :]
            self.pending = [*(tx for block in lost for tx in block.transactions), *self.pending]
            if not keep:
                self.drop_pending()

    def _new_hash(self) -> int:
        return made_up(f"{id(self)}:{next(self._serials)}")
