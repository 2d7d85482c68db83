"""What the lifecycle asks of a venue that bridges, relays or takes signed messages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from planner.chains.evm.rpc.multicall import Head
from planner.chains.evm.rpc.node import Node
from planner.core.attempt import Attempt
from planner.core.bridge_fees import BridgeFees
from planner.core.build import Build, Terms
from planner.core.intents.cash_out import CashOutIntent, Speed
from planner.core.intents.market import AnyMarketIntent
from planner.core.intents.stored import AnyIntent
from planner.core.plan import Plan
from planner.core.relay import RelayState
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.core.submission import SubmissionStatus, SubmitResult
from planner.values import Token


@dataclass(frozen=True)
class Snapshot:
    """One block's readings, ready to be built from as often as needed, with no more I/O."""

    head: Head
    build: Callable[[Terms], Build]


@dataclass(frozen=True)
class PendingRelay:
    """A relayed step that a plan awaits."""

    intent: AnyIntent
    step_id: str
    # The step that handed over to it.
    sender: Settlement
    known: RelayState | None
    # Hashes that may be its transaction.
    hints: Sequence[str]
    now: int


@dataclass(frozen=True)
class RelayUpdate:
    transit: RelayState
    # Only on the proof of our own node.
    arrival: Settlement | None = None
    # What could not be found out.
    problem: str | None = None


class RelayTracker(Protocol):
    """A venue whose last step is sent by a service, after the owner has signed theirs."""

    name: str

    async def track(self, relay: PendingRelay) -> RelayUpdate: ...


@dataclass(frozen=True)
class BridgeRoute:
    """A way for USDC to reach a receiver, read once and built from with no more I/O."""

    arriving: Token
    fees_by_speed: Mapping[Speed, BridgeFees]
    # From the amount to send, and what the owner holds.
    send: Callable[[CashOutIntent, int, int | None], Build]


@runtime_checkable
class Bridge(Protocol):
    async def bridge_route(self, intent: CashOutIntent) -> BridgeRoute: ...


@dataclass(frozen=True)
class SubmissionUpdate:
    standing: SubmissionStatus
    # New ones, and only on the proof of our own node.
    settlements: Sequence[Settlement] = ()
    # What could not be found out.
    problem: str | None = None


class SignatureSubmitter(Protocol):
    """A venue that takes signed messages, which Wetink posts to it."""

    name: str
    errors: Mapping[str, str]

    async def snapshot(
        self, node: Node, intent: AnyMarketIntent, settled: Sequence[Settlement]
    ) -> Snapshot: ...

    async def post(self, node: Node, plan: Plan, step: Step, signature: str) -> SubmitResult:
        """Called once for a signature. An error leaves it unknown whether the venue has it."""

    async def trace(self, node: Node, plan: Plan, attempt: Attempt) -> SubmissionUpdate: ...
