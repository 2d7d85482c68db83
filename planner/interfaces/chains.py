"""What the lifecycle and payments ask of a chain, whatever its family. Nothing here can send."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from pydantic import JsonValue

from planner.config.catalog import Chain
from planner.core.attempt import Attempt
from planner.core.dry_run import DryRun
from planner.core.head import Account, Head
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.settlement import Settlement, UnknownWrapper
from planner.core.step import LogFilter, SignatureRequest, Step
from planner.core.warnings import PlanWarning
from planner.errors import WetinkError
from planner.values import Call, Token


class PlanMovedError(WetinkError):
    def __init__(self) -> None:
        super().__init__("plan_moved", "The plan kept changing during the search.", "Try again.")


@dataclass(frozen=True)
class Prompt:
    """What is read or made just before a wallet is asked. See the same fields of `Attempt`."""

    nonce_floor: int = 0
    pending_floor: int | None = None
    request: dict[str, JsonValue] | None = None
    gas: int | None = None


@dataclass(frozen=True)
class Examined:
    plan: Plan
    # Why the transaction proves nothing about this plan; None when it is the plan's own.
    unverified: str | None


@dataclass(frozen=True)
class ActivityFingerprint:
    """One cheap read that changes whenever a wallet request is likely to have been mined."""

    block: int
    fingerprint: str


@dataclass(frozen=True)
class Transfer:
    """The chain's part of a step that pays one payee."""

    call: Call
    # Read back from what is to be sent.
    decoded: tuple[str, ...]
    witness: LogFilter | None = None
    ledgers: tuple[str, ...] = ()
    request: dict[str, JsonValue] | None = None


@dataclass(frozen=True)
class Transfers:
    head: Head
    held: int
    by_payee: Mapping[str, Transfer]
    warnings: Sequence[PlanWarning] = ()
    facts: Sequence[tuple[str, str]] = field(default_factory=tuple)


class ChainClient(Protocol):
    # How many times the network fee a wallet wants to see before it sends.
    fee_headroom: int

    @property
    def chain(self) -> Chain: ...

    # Before anything is asked of a wallet.

    async def head(self, owner: str) -> Head:
        """A fresh one, or an error."""

    async def account(self, owner: str) -> Account: ...

    async def balance(self, holder: str, token: Token, ledgers: Sequence[str] = ()) -> int:
        """`ledgers` are an effect's."""

    async def balances(self, holder: str, tokens: Sequence[Token]) -> list[int]:
        """In the order of `tokens`."""

    async def in_dollars(self, token: Token, units: int) -> int | None:
        """For the policy, in units of `USD_DECIMALS`. None for a token that has no price, and an
        error when its price cannot be read."""

    def price_source(self, token: Token) -> str | None:
        """The outside service that prices it. None where the chain or a peg does, or nothing."""

    async def resolve_name(self, typed: str) -> tuple[str, str]:
        """A name with dots in it, in its normal form, and the address that it stands for."""

    async def trap(self, intent: Intent) -> str | None:
        """Why the intent's receiver must not be paid on this chain."""

    async def transfers(self, owner: str, token: Token, amounts: Mapping[str, int]) -> Transfers:
        """`amounts` are by payee."""

    async def fee_reserve(self, owner: str) -> int:
        """What is kept back from "max" of the chain's own coin."""

    async def dry_run(
        self,
        owner: str,
        steps: Sequence[Step],
        head: Head,
        errors: Mapping[str, str],
        *,
        arrival: tuple[str, Call] | None = None,
        priced: Sequence[Step] = (),
    ) -> DryRun:
        """`errors` are the venues' words, `arrival` is a handoff's, and the network fee is that of
        the `priced` steps."""

    async def floors(self, owner: str, head: Head) -> tuple[int | None, int | None]:
        """A new plan's `nonce_floor` and `pending_floor`."""

    async def prompt(
        self, owner: str, steps: Sequence[Step], head: Head, attempt_id: str
    ) -> Prompt: ...

    async def checked(
        self, owner: str, message: SignatureRequest, signature: bytes
    ) -> bytes | None:
        """The signature as it is to be posted, if the owner's own key made it over this message."""

    # Afterwards. Those that return a plan store what they find.

    async def examine(self, plan: Plan, tx_id: str) -> Examined | None:
        """A transaction that someone reports. None when this chain does not show it."""

    async def search(self, plan: Plan, changed_by: int | None = None) -> tuple[Plan, int]:
        """Looks for all that is exposed on this chain, and moves the plan's cursor or sets its
        doubt. Also returns the head that it searched towards. It may raise `PlanMovedError`.

        `changed_by` is the block of a new fingerprint, which is a hint about where to look."""

    async def check_finality(
        self, plan: Plan, loose: Sequence[Settlement | UnknownWrapper]
    ) -> tuple[Plan, bool]:
        """With whether the node would say what is final."""

    async def fingerprint(self, plan: Plan) -> ActivityFingerprint | None:
        """None where a search costs no more."""

    async def has_reverted(self, attempt: Attempt) -> bool:
        """Of a relayed step that the owner sent by hand."""

    async def explained(self, plan: Plan, arrival: Settlement) -> Settlement:
        """A relayed step's settlement, with the balances around it and who sent it."""
