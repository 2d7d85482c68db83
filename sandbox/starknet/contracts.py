"""Stand-ins for tokens, accounts, the privacy pool and the outbound anonymizer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from planner.chains.starknet.felts import from_u256, selector, short_string, u256
from sandbox.starknet.ledger import Contract, Ledger, RevertError, State, Transaction, made_up

# A proof reads a block that is at least so old.
PROOF_AGE = 10
ORDER = ("deposit", "transfer", "withdraw", "invoke")
INVOKE = "privacy_invoke"
FORWARD_HOOK = b"cctp-forward".ljust(32, b"\0")

# A wallet's action, with its felts as integers.
Action = Mapping[str, Any]


class Account(Contract):
    pass


class Token(Contract):
    views = ("balance_of", "decimals", "is_blocklisted", "minter_allowance", "paused")
    externals = ("approve", "transfer")

    def __init__(self, address: int, places: int) -> None:
        super().__init__(address)
        self._places = places

    def balance_of(self, state: State, holder: int) -> Sequence[int]:
        return u256(state[self.address, holder])

    def decimals(self, _state: State) -> Sequence[int]:
        return [self._places]

    def is_blocklisted(self, state: State, holder: int) -> Sequence[int]:
        return [state["blocklisted", self.address, holder]]

    def minter_allowance(self, state: State, minter: int) -> Sequence[int]:
        return u256(state["may mint", self.address, minter])

    def paused(self, state: State) -> Sequence[int]:
        return [state["paused", self.address]]

    def approve(self, tx: Transaction, caller: int, spender: int, *amount: int) -> None:
        tx.state[self.address, caller, spender] = from_u256(amount)
        tx.emit(self.address, "Approval", [caller, spender], amount)

    def transfer(self, tx: Transaction, caller: int, receiver: int, *amount: int) -> None:
        move(tx, self.address, caller, receiver, from_u256(amount))


def move(tx: Transaction, token: int, sender: int, receiver: int, amount: int) -> None:
    """From 0 it mints, and to 0 it burns."""
    if sender and tx.state[token, sender] < amount:
        raise RevertError("INSUFFICIENT_BALANCE")
    tx.state[token, sender] -= amount * bool(sender)
    tx.state[token, receiver] += amount * bool(receiver)
    tx.emit(token, "Transfer", [sender, receiver], u256(amount))


class Pool(Contract):
    """Notes are kept as one sum for each account and token, and no view shows them."""

    views = (
        "get_fee_amount",
        "get_proof_validity_blocks",
        "get_public_key",
        "get_version",
        "is_paused",
    )

    def __init__(self, address: int, ledger: Ledger, strk: int) -> None:
        super().__init__(address)
        self._ledger, self._strk = ledger, strk
        self.paused, self.version, self.fee = False, "2.0", 6 * 10**18

    def get_fee_amount(self, _state: State) -> Sequence[int]:
        return [self.fee]

    def get_proof_validity_blocks(self, _state: State) -> Sequence[int]:
        return [450]

    def get_public_key(self, state: State, user: int) -> Sequence[int]:
        return [state["key", user]]

    def get_version(self, _state: State) -> Sequence[int]:
        return [short_string(self.version)]

    def is_paused(self, _state: State) -> Sequence[int]:
        return [int(self.paused)]

    def apply(self, tx: Transaction, user: int, actions: Sequence[Action]) -> None:
        phases = [ORDER.index(each["type"]) for each in actions]
        if phases != sorted(phases) or phases.count(ORDER.index("invoke")) > 1:
            raise RevertError("ACTIONS_OUT_OF_ORDER")
        proven = self._ledger.aged(PROOF_AGE).copy()
        if not proven["key", user]:
            raise RevertError("SENDER_NOT_REGISTERED")
        if self.paused:
            raise RevertError("PAUSED")
        move(tx, self._strk, tx.sender, made_up("fee collector"), self.fee)
        for action in actions:
            if action["type"] == "invoke":
                called = action["contract"]
                self._ledger.invoke(tx, self.address, called, INVOKE, *action["calldata"])
                tx.emit(self.address, "ExternalContractInvoked", [called, selector(INVOKE)], [])
            elif not action["amount"]:
                raise RevertError("ZERO_AMOUNT")
            elif action["type"] == "deposit":
                self._deposit(tx, proven, user, action["token"], action["amount"])
            else:
                self._spend(tx, proven, user, action)
        tx.emit(self.address, "EncNoteCreated", [made_up(f"note {tx.hash}")], [made_up("value")])

    def _deposit(self, tx: Transaction, proven: State, user: int, token: int, amount: int) -> None:
        if proven[token, user] < amount:
            raise RevertError("INSUFFICIENT_BALANCE")
        move(tx, token, user, self.address, amount)
        for state in (tx.state, proven):
            state["notes", user, token] += amount
        tx.emit(self.address, "Deposit", [user, token], [amount])

    def _spend(self, tx: Transaction, proven: State, user: int, action: Action) -> None:
        token, amount, receiver = action["token"], action["amount"], action["recipient"]
        for state in (tx.state, proven):
            state["notes", user, token] -= amount
            if state["notes", user, token] < 0:
                raise RevertError("NEGATIVE_INTERMEDIATE_BALANCE")
        tx.emit(self.address, "NoteUsed", [made_up(f"{tx.hash} {len(tx.events)}")], [])
        if action["type"] == "withdraw":
            move(tx, token, self.address, receiver, amount)
            for_auditor = [made_up(f"{tx.hash} auditor {at}") for at in range(3)]
            tx.emit(self.address, "Withdrawal", [receiver, token], [*for_auditor, amount])
        elif proven["key", receiver]:
            tx.state["notes", receiver, token] += amount
        else:
            raise RevertError("RECIPIENT_NOT_REGISTERED")


@dataclass(frozen=True)
class Burn:
    sender: int
    token: int
    recipient: int
    amount: int
    max_fee: int
    finality: int
    domain: int
    hook: bytes


def burn_only(tx: Transaction, burn: Burn) -> None:
    """A messenger that sends no message, for a chain that is joined to no bridge."""
    move(tx, burn.token, burn.sender, 0, burn.amount)


class OutboundAnonymizer(Contract):
    """It burns what it is told to, whoever put it there. It returns nothing, ever."""

    externals = (INVOKE,)

    def __init__(self, address: int, pool: int, usdc: int) -> None:
        super().__init__(address)
        self._pool, self._usdc = pool, usdc
        self.messenger: Callable[[Transaction, Burn], None] = burn_only

    def privacy_invoke(self, tx: Transaction, caller: int, *calldata: int) -> None:
        *halves, finality, domain = calldata
        recipient, amount, max_fee = (
            from_u256(halves[at : at + 2]) for at in range(0, len(halves), 2)
        )
        if caller != self._pool:
            raise RevertError("CALLER_NOT_POOL")
        if amount <= max_fee:
            raise RevertError("AMOUNT_NOT_ABOVE_MAX_FEE")
        terms = (recipient, amount, max_fee, finality, domain, FORWARD_HOOK)
        self.messenger(tx, Burn(self.address, self._usdc, *terms))
        tx.emit(self.address, "BurnInitiated", [], halves[:4])
