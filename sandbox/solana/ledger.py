"""A Solana chain in this process. LiteSVM executes; this adds time, blockhashes and history."""

import threading
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, TypeVar

from solders.account import Account
from solders.clock import Clock
from solders.hash import Hash
from solders.litesvm import LiteSVM
from solders.message import MessageV0, to_bytes_versioned
from solders.pubkey import Pubkey
from solders.rent import Rent
from solders.sysvar import CLOCK
from solders.transaction import VersionedTransaction
from solders.transaction_metadata import FailedTransactionMetadata, TransactionMetadata

from sandbox.solana.addresses import SYSTEM, Address, key
from sandbox.solana.shapes import Json, Read, balances, error_json, instruction_json

SLOT_MS = 200
FIRST_SLOT = 440_000_000
# Slots that had no block, by which the block height trails the slot.
SKIPPED_SLOTS = 22_000_000
SLOTS_PER_EPOCH = 432_000
BLOCKHASH_BLOCKS = 150
RENT_RATE, OLD_RENT_RATE = 5_080, 6_960
LOOKUP_TABLE_HEADER = 56
ABSENT = Account(0, b"", SYSTEM)

T = TypeVar("T")


@dataclass
class Outcome:
    """What a transaction did, or would do. Its `keys` include those from lookup tables."""

    transaction: VersionedTransaction
    keys: list[Pubkey]
    loaded: Json = field(default_factory=lambda: {"writable": [], "readonly": []})
    error: Any = None
    fee: int = 0
    units: int = 0
    logs: list[str] = field(default_factory=list)
    inner: list[Json] = field(default_factory=list)
    balances: Json = field(default_factory=dict)
    # Of a simulation: the accounts as it would leave them.
    after: dict[Pubkey, Account | None] = field(default_factory=dict)
    # None unless it landed.
    slot: int | None = None

    @property
    def signature(self) -> str:
        return str(self.transaction.signatures[0])


class Ledger:
    """Each transaction gets a new slot, so a slot that has been read never changes."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self.lock = threading.RLock()
        self.transactions: dict[str, Outcome] = {}
        self.by_address: defaultdict[Pubkey, list[Outcome]] = defaultdict(list)
        self._clock, self._ahead = clock, 0.0
        # The slots that were opened early, each with its time in milliseconds.
        self._marks = [(FIRST_SLOT, round(clock() * 1000))]
        self._overwritten: list[tuple[int, dict[Pubkey, Account | None]]] = []
        self._messages: dict[bytes, int] = {}
        # LiteSVM knows one blockhash, and could not simulate what is unsigned.
        self._svm = LiteSVM().with_sigverify(False).with_blockhash_check(False)
        self._svm.with_transaction_history(0)
        self.set_rent_rate(RENT_RATE)

    @property
    def slot(self) -> int:
        slot, at = self._marks[-1]
        return slot + max(0, round((self._clock() + self._ahead) * 1000) - at) // SLOT_MS

    def now(self) -> int:
        return self.time_of(self.slot)

    def time_of(self, slot: int) -> int:
        return self._milliseconds(slot) // 1000

    def pass_time(self, seconds: float) -> None:
        self._ahead += seconds

    def blockhash(self, slot: int | None = None) -> Hash:
        number = (self.slot if slot is None else slot).to_bytes(8)
        return Hash(sha256(number).digest()[:24] + number)

    def is_recent(self, blockhash: Hash, slot: int) -> bool:
        made = int.from_bytes(bytes(blockhash)[24:])
        return 0 <= slot - made <= BLOCKHASH_BLOCKS and blockhash == self.blockhash(made)

    def set_rent_rate(self, lamports_per_byte: int) -> None:
        with self.lock:
            self._svm.set_rent(Rent(lamports_per_byte))

    def rent(self, size: int = 0) -> int:
        with self.lock:
            return self._svm.minimum_balance_for_rent_exemption(size)

    def add_program(self, address: Pubkey, elf: bytes) -> None:
        with self.lock:
            self._svm.add_program(address, elf)

    def account(self, address: Address) -> Account | None:
        with self.lock:
            found = self._svm.get_account(key(address))
        return found if found and found.lamports else None

    def owned_by(self, program: Address) -> list[tuple[Pubkey, Account]]:
        with self.lock:
            return [it for it in self._svm.get_program_accounts(key(program)) if it[1].lamports]

    def set_account(self, address: Address, account: Account | None) -> None:
        """Outside the history: a node that is behind sees it too."""
        with self.lock:
            self._svm.set_account(key(address), account or ABSENT)

    @contextmanager
    def as_of(self, slot: int) -> Iterator[None]:
        """Put the accounts and the clock back to a slot, for reading and simulating only."""
        with self.lock:
            old: dict[Pubkey, Account | None] = {}
            for written, accounts in reversed(self._overwritten):
                if written <= slot:
                    break
                old |= accounts
            current = {address: self.account(address) for address in old}
            self._write(old)
            self._set_clock(slot)
            try:
                yield
            finally:
                self._write(current)

    def simulate(self, transaction: VersionedTransaction, slot: int) -> Outcome:
        """Call it inside `as_of(slot)`."""
        outcome = self._admit(transaction, slot)
        if outcome.error:
            return outcome
        result = _on_own_thread(self._svm.simulate_transaction, transaction)
        _note(outcome, result.meta())
        if isinstance(result, FailedTransactionMetadata):
            outcome.error = error_json(result.err())
            payer = self.account(outcome.keys[0]) or ABSENT
            left = max(0, payer.lamports - outcome.fee)
            outcome.after = {outcome.keys[0]: Account(left, payer.data, payer.owner)}
        else:
            outcome.after = {at: it if it.lamports else None for at, it in result.post_accounts()}
        outcome.balances = _balances(outcome.keys, self.account, self._reader(outcome.after))
        return outcome

    def execute(self, transaction: VersionedTransaction) -> Outcome:
        """Signatures are the caller's to check. What fails still lands, if it pays its fee."""
        with self.lock:
            slot = self.slot
            outcome = self._admit(transaction, slot)
            if outcome.error:
                return outcome
            before = {address: self.account(address) for address in outcome.keys}
            self._set_clock(slot + 1)
            result = _on_own_thread(self._svm.send_transaction, transaction)
            if isinstance(result, FailedTransactionMetadata):
                outcome.error, result = error_json(result.err()), result.meta()
            _note(outcome, result)
            if self.account(outcome.keys[0]) != before[outcome.keys[0]] or not outcome.error:
                self._land(outcome, before, slot)
            return outcome

    def insert(self, outcome: Outcome, writes: Mapping[Pubkey, Account | None]) -> None:
        """Land a transaction without running it, with `writes` as its effect."""
        with self.lock:
            before = {address: self.account(address) for address in [*outcome.keys, *writes]}
            self._write(writes)
            self._land(outcome, before, self.slot)

    def _admit(self, transaction: VersionedTransaction, slot: int) -> Outcome:
        message = transaction.message
        outcome = Outcome(transaction, list(message.account_keys))
        if not self.is_recent(message.recent_blockhash, slot):
            outcome.error = "BlockhashNotFound"
        elif self._messages.get(to_bytes_versioned(message), slot + 1) <= slot:
            outcome.error = "AlreadyProcessed"
        elif isinstance(message, MessageV0):
            outcome.error = self._look_up(message, outcome)
        return outcome

    def _look_up(self, message: MessageV0, outcome: Outcome) -> str | None:
        for kind, loaded in outcome.loaded.items():
            for lookup in message.address_table_lookups:
                if not (table := self.account(lookup.account_key)):
                    return "AddressLookupTableNotFound"
                for index in getattr(lookup, f"{kind}_indexes"):
                    entry = table.data[LOOKUP_TABLE_HEADER + 32 * index :][:32]
                    if len(entry) < 32:
                        return "InvalidAddressLookupTableIndex"
                    outcome.keys.append(Pubkey(entry))
                    loaded.append(str(Pubkey(entry)))
        return None

    def _land(self, outcome: Outcome, before: dict[Pubkey, Account | None], parent: int) -> None:
        outcome.slot = slot = parent + 1
        self._marks.append((slot, self._milliseconds(parent)))
        outcome.balances = _balances(outcome.keys, self._reader(before), self.account)
        changed = {at: it for at, it in before.items() if at != CLOCK and it != self.account(at)}
        self._overwritten.append((slot, changed))
        self._messages[to_bytes_versioned(outcome.transaction.message)] = slot
        self.transactions[outcome.signature] = outcome
        for address in outcome.keys:
            self.by_address[address].append(outcome)

    def _reader(self, overlay: Mapping[Pubkey, Account | None]) -> Read:
        return lambda address: overlay[address] if address in overlay else self.account(address)

    def _write(self, accounts: Mapping[Pubkey, Account | None]) -> None:
        for address, account in accounts.items():
            self.set_account(address, account)

    def _milliseconds(self, slot: int) -> int:
        index = bisect_right(self._marks, slot, key=lambda mark: mark[0])
        marked, at = self._marks[max(0, index - 1)]
        return at + (slot - marked) * SLOT_MS

    def _set_clock(self, slot: int) -> None:
        epoch = slot // SLOTS_PER_EPOCH
        started = max(0, self.time_of(epoch * SLOTS_PER_EPOCH))
        self._svm.set_clock(Clock(slot, started, epoch, epoch + 1, self.time_of(slot)))


def _note(outcome: Outcome, meta: TransactionMetadata) -> None:
    outcome.fee, outcome.units = meta.fee(), meta.compute_units_consumed()
    outcome.logs = meta.logs()
    outcome.inner = [
        {
            "index": index,
            "instructions": [instruction_json(it.instruction(), it.stack_height()) for it in calls],
        }
        for index, calls in enumerate(meta.inner_instructions())
        if calls
    ]


def _balances(keys: Sequence[Pubkey], before: Read, after: Read) -> Json:
    (pre, pre_tokens), (post, post_tokens) = balances(keys, before), balances(keys, after)
    return {
        "preBalances": pre,
        "postBalances": post,
        "preTokenBalances": pre_tokens,
        "postTokenBalances": post_tokens,
    }


def _on_own_thread(
    run: Callable[[VersionedTransaction], T], transaction: VersionedTransaction
) -> T:
    """On x86, running a program can leave the thread's x87 registers full, and new threads
    inherit that. SQLite then compares an integer with a real wrongly."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run, transaction).result()
