"""What the bridge asks of the chain on which the money lands, whatever its family."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar

from pydantic import BaseModel

from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import FailoverNode
from planner.config.catalog import Chain
from planner.core.build import Fee
from planner.core.effects import Observation
from planner.core.intent import Intent
from planner.core.settlement import Settlement
from planner.core.step import Effect, Step
from planner.core.warnings import PlanWarning
from planner.inputs.addresses import family_of
from planner.products.cash_out.intents import CashOutIntent
from planner.values import Call
from planner.venues.cctp.ends import End, end_of
from planner.venues.cctp.message import Message


@dataclass(frozen=True)
class Recipient:
    """How a burn names its receiver."""

    # `mintRecipient`.
    word: bytes
    # Empty where Circle is not asked to send the mint.
    hook: bytes


@dataclass(frozen=True)
class Mint:
    """Whether the destination would mint to a receiver now, and how much."""

    block: int
    recipient: Recipient
    limit: int
    # Each is a halt.
    obstacles: tuple[PlanWarning, ...]
    # The account that mints, where a dry run can act as it.
    minter: str | None = None


@dataclass(frozen=True)
class Standing:
    block: int
    used: bool
    # Also when it could expire before a mint that is sent now is mined.
    expired: bool


class Progress(BaseModel):
    """How far the search for a mint has come. It is kept between looks."""

    searched_block: int | None = None
    # When a search last reached the newest block without finding a mint that must be there.
    missed_at: int | None = None


@dataclass(frozen=True)
class Sought:
    """A mint whose nonce is used."""

    message: Message
    step: Step
    # It is in a block after the first of these, and none after the second.
    after_block: int
    head: int
    # Transactions of the destination's family that may hold it.
    hints: Sequence[str]
    now: int


class Destination(ABC):
    """A family's is `Side` in `destinations/<family>/side.py`."""

    # Whether Circle sends the mint. If not, `by_hand` is offered as soon as the burn is attested.
    forwarded: ClassVar[bool] = True

    def __init__(self, node: FailoverNode[Any]) -> None:
        self._node = node

    @property
    def end(self) -> End:
        return end_of(self._node.chain)

    @staticmethod
    @abstractmethod
    def word(address: str) -> bytes:
        """One of its addresses, as the 32 bytes of a message."""

    def has_signer(self, intent: Intent) -> bool:
        """Whether the plan knows a wallet that could send the mint."""
        chain = self.end.chain
        return family_of(intent.signer_on(chain.id)) == chain.family

    # Before the burn, which checks none of this and cannot be undone.

    @abstractmethod
    async def read(self, source: End, receiver: str) -> Mint: ...

    @abstractmethod
    async def advice(self, source: Node, intent: CashOutIntent) -> Sequence[PlanWarning]:
        """Whether the receiver can use what arrives."""

    async def opens_account(self, receiver: str) -> bool:
        """Whether the delivery must first open an account for the receiver, which costs more."""
        return False

    @abstractmethod
    def read_back(self, recipient: Recipient) -> tuple[str | None, str]:
        """From a burn's own bytes: the receiver whom they pay, if any, and the same in words."""

    @abstractmethod
    def receipt(self, receiver: str, expected: int, least: int, note: str) -> Effect: ...

    def arrival(self, mint: Mint, receiver: str, amount: int) -> tuple[str, Call] | None:
        """A handoff's `arrival`."""
        return None

    # After it.

    @abstractmethod
    async def standing(self, message: Message) -> Standing: ...

    @abstractmethod
    async def find(self, sought: Sought, progress: Progress) -> Settlement | None:
        """From the chain alone. It moves `progress` on."""

    def by_hand(self, step: Step, message: Message, attestation: bytes) -> Step | None:
        """The relayed step as the owner can send it. None where Wetink cannot build that."""
        return None

    def _settlement(
        self, step: Step, seen: Sequence[Observation], fee: int, **evidence: Any
    ) -> Settlement:
        return Settlement(
            step=step,
            attempt_id=None,
            result="succeeded",
            route="relayed",
            observations=tuple(seen),
            fees=(Fee(name="bridge_fee", label="Circle's fees", token=self.end.usdc, amount=fee),),
            **evidence,
        )


def side_of(chain: Chain) -> type[Destination]:
    side: type[Destination] = resolve_name(f"{__package__}.destinations.{chain.family}.side:Side")
    return side
