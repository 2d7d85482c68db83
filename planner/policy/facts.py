"""What the rules are told: the request, what the chains show, and what the store has counted."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, assert_never

from pydantic import Field

from planner.config.catalog import Chain, ListedVault
from planner.config.policy import Policy
from planner.plans.draft import Build, Draft, Effect
from planner.plans.intents import (
    AnyIntent,
    CancelIntent,
    CashOutIntent,
    ClaimIntent,
    FundingIntent,
    MarketIntent,
    OrderIntent,
    OutcomeIntent,
    RevokeIntent,
    VaultIntent,
)
from planner.plans.markets import MarketRef, OrderType, Trade
from planner.values import Frozen, Token

Direction = Literal["adds_risk", "neutral", "exit"]


class UsdValuation(Frozen):
    """So many units of a token were worth so much. `usd` is None without a price."""

    token: Token
    units: int
    usd: int | None

    def worth(self, units: int) -> int | None:
        return None if self.usd is None else -(-self.usd * units // self.units)


class Holdings(Frozen):
    """The owner's dollars in each vault, by chain id and address, at these blocks or later."""

    usd: dict[tuple[int, str], int | None] = Field(default_factory=dict)
    blocks: dict[int, int] = Field(default_factory=dict)
    # Whether every listed vault was read.
    complete: bool = False


class Reading(Frozen):
    """What the policy needs from the chains."""

    valuation: UsdValuation | None = None
    holdings: Holdings = Holdings()
    drafter: "Drafter | None" = None


class Drafter(Frozen):
    """The process that prepared a plan, when its config is not this one's."""

    policy: Policy
    # With the vaults and tokens that it lists.
    chain: Chain
    reading: Reading


class JudgedDraft(Draft):
    """A draft with the reading that it was judged by, which is not part of the stored plan."""

    reading: Reading = Field(exclude=True)


def reading_of(draft: Draft) -> Reading:
    return draft.reading if isinstance(draft, JudgedDraft) else Reading()


@dataclass(frozen=True)
class Entry:
    """The vault that a plan puts money into. `listed` is the config's word, not the contract's."""

    address: str
    listed: ListedVault | None


@dataclass(frozen=True)
class OrderFacts:
    """An order, or a split."""

    action: str
    market: MarketRef
    trade: Trade
    order_type: OrderType | None = None
    # What other plans' orders in this market may spend, and `trade.exposure` has not seen.
    unlisted: int = 0


@dataclass(frozen=True)
class PolicyInput:
    """One request as the rules see it. A figure in dollars is None when it is not known."""

    now: int
    usd: int | None = None
    # Whether it draws on the cap and the budget.
    counts: bool = True
    # It only brings the owner's money back to the owner's address.
    is_exit: bool = False
    # It has moved money already.
    begun: bool = False
    slippage_bps: int = 0
    enters: Entry | None = None
    # False for money that only moves between listed vaults.
    adds_to_total: bool = True
    used_today: int | None = 0
    in_vault: int | None = 0
    in_all_vaults: int | None = 0
    breaker_open: bool = False
    order: OrderFacts | None = None
    cancels_all: bool = False


def is_exit(intent: AnyIntent, *, begun: bool = False) -> bool:
    return _direction(intent, begun=begun) == "exit" and intent.receiver == intent.owner


def is_counted(intent: AnyIntent) -> bool:
    return not is_exit(intent) and _direction(intent, begun=False) != "neutral"


def _direction(intent: AnyIntent, *, begun: bool) -> Direction:
    """Each class is named, so that a new one is not exempt for what its action is called."""
    match intent:
        case VaultIntent(action="stake") | OrderIntent(action="sell"):
            # Staking only changes where the shares sit, and a sale takes money off the table.
            return "neutral"
        case VaultIntent():
            leaves = intent.action in ("withdraw", "unstake")
        case CashOutIntent():
            leaves = begun or not intent.bridges
        case ClaimIntent() | RevokeIntent() | CancelIntent():
            leaves = True
        case OrderIntent():
            leaves = False
        case FundingIntent():
            leaves = intent.action == "defund"
        case OutcomeIntent():
            leaves = intent.action in ("merge", "redeem")
        case _:
            assert_never(intent)
    return "exit" if leaves else "adds_risk"


def entered_vault(intent: AnyIntent) -> str | None:
    if not isinstance(intent, VaultIntent):
        return None
    if intent.target:
        return intent.target.share.address
    return intent.vault if intent.action == "deposit" else None


def entry(chain: Chain, intent: AnyIntent) -> Entry | None:
    staked = intent.vault if isinstance(intent, VaultIntent) and intent.action == "stake" else None
    address = entered_vault(intent) or staked
    return Entry(address, chain.vault(address)) if address else None


def at_stake(intent: AnyIntent, build: Build) -> tuple[Token, int] | None:
    """The token that measures a plan, and the most of it that the next action moves."""
    tokens = []
    if isinstance(intent, CashOutIntent):
        tokens = [intent.token]
    elif isinstance(intent, MarketIntent):
        tokens = [effect.token for effect in build.payments if effect.kind == "spend"]
    elif isinstance(intent, VaultIntent):
        tokens = [intent.share, intent.paid_in] if intent.target else [intent.paid_in]
        if intent.action == "deposit":
            # Once the chain's coin is wrapped, it is the wrapped one that is left to pay in.
            tokens += [step.effects[0].token for step in build.actions]
    for token in tokens:
        for step in build.actions:
            if units := most_moved(token, step.effects):
                return token, units
    return None


def measures(token: Token, effect: Effect) -> bool:
    moves = effect.kind != "allowance" and not effect.is_change
    return moves and effect.token.address == token.address


def most_moved(token: Token, effects: Iterable[Effect]) -> int:
    return max((max(e.limit, e.expected) for e in effects if measures(token, e)), default=0)


def total(figures: Collection[int | None]) -> int | None:
    return None if None in figures else sum(each or 0 for each in figures)
