"""What the lifecycle asks of any venue, and of one that relays or takes signed messages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from planner.core.attempt import Attempt
from planner.core.build import Build, Terms
from planner.core.head import Head
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.relay import RelayState
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.core.submission import SubmissionStatus, SubmitResult
from planner.errors import WetinkError
from planner.text import quoted


class Venue(Protocol):
    name: str
    # Revert signatures and strings, each with a clause in plain words.
    errors: Mapping[str, str]


class VenueMissingError(WetinkError):
    def __init__(self, name: str) -> None:
        message = f"This needs the venue {quoted(name)}, which this Wetink does not have."
        hint = "Install it, name it in the `venues` setting, and restart Wetink."
        super().__init__("venue_missing", message, hint)


@dataclass(frozen=True)
class Snapshot:
    """One block's readings, ready to be built from as often as needed, with no more I/O."""

    head: Head
    build: Callable[[Terms], Build]


@dataclass(frozen=True)
class PendingRelay:
    """A relayed step that a plan awaits."""

    intent: Intent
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


class RelayTracker(Venue, Protocol):
    """A venue whose last step is sent by a service, after the owner has signed theirs."""

    async def track(self, relay: PendingRelay) -> RelayUpdate: ...


@dataclass(frozen=True)
class SubmissionUpdate:
    standing: SubmissionStatus
    # New ones, and only on the proof of our own node.
    settlements: Sequence[Settlement] = ()
    # What could not be found out.
    problem: str | None = None


class SignatureSubmitter(Venue, Protocol):
    """A venue that takes signed messages, which Wetink posts to it. `node` is of its own family."""

    async def post(self, node: Any, plan: Plan, step: Step, signature: str) -> SubmitResult:
        """Called once for a signature. An error leaves it unknown whether the venue has it."""

    async def status(self, node: Any, plan: Plan, attempt: Attempt) -> SubmissionUpdate: ...


@runtime_checkable
class SignatureChecker(Protocol):
    """A submitter that has its own rule for a good signature. Any other takes the owner's key."""

    async def checked(self, node: Any, plan: Plan, step: Step, signature: bytes) -> bytes:
        """The signature as it is to be posted. After an error nothing is posted or recorded."""


class WrongSignatureError(WetinkError):
    def __init__(self, owner: str) -> None:
        message = f"That is not the signature of {owner} over this request."
        hint = "Nothing was posted. Check the account in your wallet, and try again."
        super().__init__("wrong_signature", message, hint)
