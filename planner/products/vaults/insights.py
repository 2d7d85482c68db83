"""What a venue knows beyond one block: yields, fees, allocations and the past.

These figures inform a choice; no plan's bounds rest on them. Every method may raise WetinkError.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Literal, Protocol

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError

if TYPE_CHECKING:
    from planner.products.vaults.interface import VaultTokens

# A source, as it reads after "From".
CHAIN = "the chain"
DAY_SECONDS = 86_400
YEAR_DAYS = 365
# Beyond this a figure is a fault in its source, not a yield.
MOST_APY_PERCENT = 10_000

Kind = Literal["deposit", "withdraw", "stake", "unstake", "transfer_in", "transfer_out"]


@dataclass(frozen=True)
class Yield:
    """In percent a year. `rewards` is None where the source does not cover them."""

    base: Decimal
    rewards: Decimal | None
    source: str
    # Its shares can be staked for rewards, and the source gave no figure for them.
    lacks_rewards: bool = False
    # Why its usual source gave no figure, if this one stands in.
    gap: str | None = None

    @property
    def total(self) -> Decimal:
        """For staked shares. With `lacks_rewards` it is only a lower bound."""
        return self.base + (self.rewards or 0)

    def earned(self, staked: Decimal) -> Decimal | None:
        """For a holding of which this part, from 0 to 1, is staked."""
        return None if staked and self.lacks_rewards else self.base + (self.rewards or 0) * staked


@dataclass(frozen=True)
class Unknown:
    reason: str
    # A node or a service failed, and the reason is in words that are not for a page.
    failed: bool = False

    @classmethod
    def after(cls, error: WetinkError) -> "Unknown":
        return cls(error.message, failed=True)


@dataclass(frozen=True)
class FeeRates:
    performance_bps: int
    management_bps: int
    source: str = CHAIN


@dataclass(frozen=True)
class Slice:
    name: str
    address: str | None
    assets: int
    exchange: str | None = None


@dataclass(frozen=True)
class Spread:
    destinations: Sequence[Slice]
    # None where the source does not break it down by token.
    tokens: Sequence[Slice] | None
    source: str = CHAIN


@dataclass(frozen=True)
class PricePoint:
    timestamp: int
    # Assets for one whole share.
    share_price: int
    apy: Decimal | None
    source: str = CHAIN
    # As for a `Yield`.
    gap: str | None = None


@dataclass(frozen=True)
class Change:
    vault: str
    timestamp: int | None
    kind: Kind
    shares: int
    assets: int | None
    tx_hash: str | None = None
    # With no timestamp, an estimate that only places it among the others.
    about: int = 0


@dataclass(frozen=True)
class Trail:
    """Changes, oldest first, and a sentence on how far back they go."""

    changes: Sequence[Change]
    complete: bool
    note: str


class Insights(Protocol):
    async def yields(
        self, node: Node, vaults: Sequence["VaultTokens"]
    ) -> Mapping[str, Yield | Unknown]:
        """An answer for each vault, by its address."""

    async def fees(self, node: Node, vaults: Sequence[str]) -> Mapping[str, FeeRates | Unknown]:
        """Empty where vaults have no standard way to state them."""

    async def spread(self, node: Node, vault: "VaultTokens") -> Spread | None:
        """None where vaults have no standard way to state it."""

    async def prices(self, node: Node, vault: "VaultTokens", days: int) -> Sequence[PricePoint]:
        """Oldest first, at most one a day."""

    async def trail(self, node: Node, vaults: Sequence[str], holder: str) -> Trail:
        """It may name vaults beside those asked for."""
