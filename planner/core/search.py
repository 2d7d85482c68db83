"""The search for a plan's calls: what has left Wetink, and how far the chain has been read.

A search ends as found, as absent up to a fresh head, or in doubt.
"""

from dataclasses import dataclass
from typing import Literal

from planner.core.head import AccountKind
from planner.core.step import Step
from planner.values import Frozen


@dataclass(frozen=True)
class Exposure:
    """Calls that have left Wetink, in an envelope or for a wallet, and so may be mined."""

    steps: tuple[Step, ...]
    # The head when they left, and the owner's nonce in it where that could be read.
    block: int
    nonce: int | None
    # Their nonce after what was pending then.
    pending: int | None
    # The block time after which they are no longer looked for.
    until: float

    @property
    def chain_id(self) -> int:
        return self.steps[0].chain_id

    @property
    def moves_money(self) -> bool:
        return not all(step.is_approval for step in self.steps)


class BalanceCursor(Frozen):
    """Every change in the owner's balance of the chain's coin is explained, up to this block."""

    block: int = 0
    hash: str | None = None
    balance: int | None = None


class Cursor(Frozen):
    # Every block before this one is searched for good. Its hash shows whether a reorg undid that.
    block: int = 0
    hash: str | None = None
    # The block time before which that holds, less a margin for a reorg.
    time: int = 0
    # Every transaction of the owner's with a lower nonce is accounted for.
    nonce: int | None = None
    # The owner's latest nonce, the first head that showed it, and their account as it was then.
    used: int | None = None
    used_by: int = 0
    account: AccountKind | None = None
    # A transaction that may be the plan's was seen pending, and is not yet accounted for.
    pending: bool = False
    # It began again after a reorg, which may have undone the nonces that were read before it.
    rewound: bool = False
    # Only for a plan that pays in the chain's coin.
    coin: BalanceCursor | None = None


class Doubt(Frozen):
    """Why the last search could not say that nothing more was sent."""

    # "blind" is for a payment that leaves no log, where the node cannot show whether it was made.
    kind: Literal["failed", "behind", "pending", "blind"]
    message: str
    # None for the plan's own chain.
    chain_id: int | None = None
