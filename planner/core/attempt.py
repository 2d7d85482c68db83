"""One wallet prompt, and what became of it."""

import hashlib
import hmac
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from planner.core.build import Fee
from planner.core.head import AccountKind
from planner.core.step import Effect, Step
from planner.core.submission import Submission

AttemptState = Literal[
    "open",
    "released",  # a browser chose to go on without it; it may still be mined
    "mined",
    "rejected",
    "withdrawn",  # its opener never asked the wallet
    "lapsed",  # its deadline passed, and the chain does not hold it
    "superseded",  # the same approval or relayed step was mined by other means
    "reverted",  # a relayed step, which can simply be asked for again
    "closed",  # a signed message, of which the venue will do no more
]


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Attempt(BaseModel):
    """One wallet prompt, recorded before the wallet is asked."""

    id: str
    state: AttemptState = "open"
    steps: tuple[Step, ...]
    # What was on the person's screen, which an approval's own effects do not show.
    payments: tuple[Effect, ...]
    effects: tuple[Effect, ...] = ()
    fees: tuple[Fee, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    opened_at: int
    head_block: int
    account: AccountKind
    nonce_floor: int
    pending_floor: int | None = None
    lapses_at: int
    secret_digest: str
    # What the wallet returned: a hint about where to look, no more.
    hints: list[str] = Field(default_factory=list)
    # Known once a node has shown us the transaction.
    seen_hash: str | None = None
    nonce: int | None = None
    # Seen once and not any more: dropped, replaced, or only unknown to this node.
    missing: bool = False
    # Something went wrong that does not end the attempt.
    setback: str | None = None
    # Handed over as a file for a Safe's co-signers, not to a wallet.
    exported: bool = False
    # A message's signature is of use to nobody until Wetink posts it, which this records.
    filing: Submission | None = None
    # Outside the EVM: what the wallet was given, which only the chain's family reads.
    request: dict[str, JsonValue] | None = Field(default=None, exclude_if=lambda it: it is None)

    @property
    def unresolved(self) -> bool:
        return self.state in ("open", "released")

    @property
    def chain_id(self) -> int:
        return self.steps[0].chain_id

    @property
    def is_relayed(self) -> bool:
        return self.steps[0].relayed

    @property
    def is_transaction(self) -> bool:
        """Whether it is the wallet that sends it, so that the chain must be searched for it."""
        return not (self.is_relayed or self.steps[0].message)

    @property
    def only_approves(self) -> bool:
        return all(step.is_approval for step in self.steps)

    @property
    def due(self) -> set[str]:
        """The ids of the steps that it is for: each payment, or else the last."""
        return {step.id for step in self.steps if step.payee} or {self.steps[-1].id}

    @property
    def moves_money(self) -> bool:
        """Whether a second one could move money twice, which an approval or a mint cannot."""
        return self.is_transaction and not self.only_approves

    @property
    def release_key(self) -> str:
        """What a person names to go on without this attempt. News of it changes the key."""
        news = "".join([*self.hints, self.seen_hash or ""])
        return f"{self.id}:{digest(news)[:8]}" if news else self.id

    def opened_with(self, secret: str) -> bool:
        return hmac.compare_digest(self.secret_digest, digest(secret))
