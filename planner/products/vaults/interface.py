"""What Wetink asks of a venue that has vaults."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, Protocol, runtime_checkable

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.warnings import PlanWarning
from planner.interfaces.venues import Snapshot, Venue
from planner.products.vaults.insights import Insights
from planner.products.vaults.intents import ClaimIntent, VaultIntent
from planner.values import Call, Token

# Prices are read for this many whole shares, so that a six-decimal asset loses no precision.
PRICED_SHARES = 10**12

# Beside deposits and withdrawals: staking shares, taking and paying other tokens than the asset,
# and moving between two of its own vaults in one transaction.
Ability = Literal["stake", "swap", "move"]


@dataclass(frozen=True)
class VaultTokens:
    asset: Token
    share: Token
    # Whether the shares have somewhere to be staked.
    stakes: bool = field(default=False, compare=False)
    # The token's balance grows by itself, one for one with the asset. A plan counts that balance.
    # Holdings and prices count the scaled units behind it, which only a transaction changes.
    rebases: bool = field(default=False, compare=False)

    @property
    def priced_shares(self) -> int:
        return PRICED_SHARES * int(10**self.share.decimals)


@dataclass(frozen=True)
class Holdings:
    assets: int
    wallet_shares: int
    staked_shares: int
    # The part of those that is in contracts which the vault has since replaced, by contract.
    past_stakes: Mapping[str, int] = field(default_factory=dict)
    # Of a token that rebases: its balance, as a wallet shows it.
    rebased: int | None = None

    @property
    def past_shares(self) -> int:
        return sum(self.past_stakes.values())

    @property
    def shares(self) -> int:
        return self.wallet_shares + self.staked_shares

    @property
    def staked_part(self) -> Decimal:
        """The part of the shares, from 0 to 1, that earns rewards."""
        if not self.shares:
            return Decimal(0)
        return Decimal(self.staked_shares - self.past_shares) / self.shares

    @property
    def wallet_balance(self) -> int:
        return self.wallet_shares if self.rebased is None else self.rebased

    @property
    def balance(self) -> int:
        """All of the vault's token, as a plan counts it."""
        return self.wallet_balance + self.staked_shares


@dataclass(frozen=True)
class Reward:
    token: Token
    amount: int
    # A claim would lock it up instead of paying it to the wallet.
    locked: bool = False


@dataclass(frozen=True)
class Allowance:
    token: Token
    spender: str
    spender_name: str
    amount: int


@dataclass(frozen=True)
class VaultState:
    """A vault as one block shows it. A figure that could not be read is None."""

    tokens: VaultTokens
    status: str
    total_assets: int | None
    # Assets for `tokens.priced_shares`.
    price: int | None
    # The contracts in which shares can be held today: the vault, and any place to stake them.
    ledgers: tuple[str, ...] = ()
    # These three are read only for a holder. Rewards and allowances of zero are left out.
    holdings: Holdings | None = None
    rewards: tuple[Reward, ...] | None = None
    allowances: tuple[Allowance, ...] | None = None
    # What the holder's wallet has of each token that it pays rewards in.
    reward_balances: Mapping[Token, int | None] = field(default_factory=dict)

    @property
    def share_price(self) -> int | None:
        return self.worth(10**self.tokens.share.decimals)

    @property
    def value(self) -> int | None:
        return self.balance_worth(self.holdings.balance) if self.holdings else None

    def balance_worth(self, balance: int) -> int | None:
        """As `worth`, for an amount of the vault's token in a wallet or a plan."""
        return balance if self.tokens.rebases else self.worth(balance)

    def worth(self, shares: int) -> int | None:
        """In assets at the vault's own valuation, before any cost of leaving."""
        return None if self.price is None else shares * self.price // self.tokens.priced_shares


class VaultVenue(Venue, Protocol):
    abilities: Collection[Ability]
    insights: Insights

    def serves(self, node: Node) -> bool: ...

    async def tokens(self, node: Node, vault: str) -> VaultTokens:
        """May answer from memory. `snapshot` and `states` check that memory and correct it.

        Raises `not_a_vault` for an address that does not answer as one of this venue's.
        """

    async def states(
        self, node: Node, vaults: Sequence[str], holder: str | None
    ) -> dict[str, VaultState]:
        """Leaves out a vault that does not answer as one of this venue's."""

    async def holdings(self, node: Node, vault: str, holder: str) -> Holdings: ...

    async def snapshot(self, node: Node, intent: VaultIntent) -> Snapshot: ...


@runtime_checkable
class Measures(Protocol):
    async def shortage(
        self, node: Node, intent: VaultIntent, before: Sequence[Call], block: int
    ) -> PlanWarning | None:
        """A halt with its ceiling, if the vault refuses this intent for its size alone.

        `before` are the plan's earlier calls, which approve and fund it.
        """


@runtime_checkable
class PaysRewards(Protocol):
    async def claim_snapshot(
        self, node: Node, intent: ClaimIntent, done: Collection[str]
    ) -> Snapshot:
        """`done` holds the ids of the steps that are settled."""


def vault_venue(context: Context, name: str) -> VaultVenue:
    venue: VaultVenue = context.venue(name)
    return venue


def venues_on(context: Context, node: Node) -> list[VaultVenue]:
    """Those that are switched on and serve the chain."""
    names = [it.name for it in context.specs if it.has_vaults and context.settings.is_on(it.name)]
    return [venue for name in names if (venue := vault_venue(context, name)).serves(node)]
