"""What a step asks of a Starknet wallet, and the events that prove it done."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from pydantic import Field

from planner.chains.starknet.felts import HALF, Felt, felt, selector
from planner.chains.starknet.parse import padded
from planner.chains.starknet.records import Event
from planner.chains.starknet.wallet_api import WalletRequest
from planner.config.catalog import Chain
from planner.core.settlement import Settlement
from planner.core.step import Step, call_for
from planner.values import Frozen

Words = Sequence[int | str | None]


class Expected(Frozen):
    """An event with just so many keys and words of data. None matches any value."""

    emitter: Felt
    keys: tuple[Felt | None, ...]
    data: tuple[Felt | None, ...]

    def matches(self, event: Event) -> bool:
        wanted, found = (*self.keys, *self.data), (*event.keys, *event.data)
        return (
            event.from_address == self.emitter
            and (len(self.keys), len(self.data)) == (len(event.keys), len(event.data))
            and all(want in (None, have) for want, have in zip(wanted, found, strict=True))
        )


class Amount(Frozen):
    """Where an effect's amount is: in which of the proof's events, and which word of its data."""

    event: int = 0
    word: int = 0
    # A u256, which takes the next word too.
    wide: bool = False

    def read(self, events: Sequence[Event]) -> int:
        data = events[self.event].data
        return data[self.word] + (data[self.word + 1] * HALF if self.wide else 0)


class Proof(Frozen):
    # All are in one transaction. The first is what is searched for, and settles only one step.
    events: tuple[Expected, ...] = Field(min_length=1)
    # Whether only the signer can have caused them. If not, equal ones may be someone else's.
    binds_owner: bool
    # By `Effect.key`, before a route renames it. An effect that is not here is not observed.
    amounts: dict[str, Amount] = Field(default_factory=dict)

    def places_in(self, events: Sequence[Event]) -> list[tuple[int, ...]]:
        """The positions of its events, for each time that a receipt shows them all."""
        found = ([at for at, it in enumerate(events) if each.matches(it)] for each in self.events)
        return list(zip(*found, strict=False))


class Request(Frozen):
    """`Step.request`."""

    wallet: WalletRequest
    # None for a relayed step, which its venue proves.
    proof: Proof | None = None


class Asked(Frozen):
    """`Attempt.request`."""

    wallet: WalletRequest
    # The newest block's time. After a reorganisation, a later block can have a lower number.
    head_time: int


@runtime_checkable
class ReceiptReader(Protocol):
    """A venue that adds to a settlement what else the receipt shows, such as a fee."""

    def read_receipt(
        self, chain: Chain, settlement: Settlement, others: Sequence[Event]
    ) -> Settlement:
        """`others` are the transaction's events but for the proof's own."""


def expected(emitter: str, name: str, keys: Words = (), data: Words = ()) -> Expected:
    """`keys` are those after the event's name."""
    return Expected.model_validate(
        {"emitter": emitter, "keys": (selector(name), *keys), "data": data}
    )


def step_fields(wallet: WalletRequest, proof: Proof | None = None) -> dict[str, Any]:
    """Those of a `Step` that follow from its request."""
    if wallet.is_private:
        assert proof is not None
        contract = proof.events[0].emitter
    else:
        contract = felt(wallet.entries[-1]["contract_address"])
    return {
        "call": call_for(padded(contract), wallet.model_dump()),
        "request": Request(wallet=wallet, proof=proof).model_dump(mode="json"),
        "sponsored": wallet.is_private,
    }


def request_of(step: Step) -> Request:
    return Request.model_validate(step.request)


def proof_of(step: Step) -> Proof:
    proof = request_of(step).proof
    assert proof is not None, "only a relayed step has no proof of its own"
    return proof
