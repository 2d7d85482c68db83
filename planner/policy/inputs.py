"""What the rules are told: the request, what the chains show, and what the store has counted."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from pydantic import Field

from planner.config.catalog import Chain, ListedVault
from planner.config.policy import Policy
from planner.core.build import Build, Draft
from planner.core.intent import Intent
from planner.core.step import Effect
from planner.core.warnings import PlanWarning
from planner.policy.trial_payments import Trial
from planner.values import Frozen, Token

# What a venue's own keys of the policy say of one request.
OwnRules = Callable[[Policy], Iterable[PlanWarning]]


class UsdValuation(Frozen):
    """So many units of a token were worth so much. `usd` is None without a price."""

    token: Token
    units: int
    usd: int | None

    def worth(self, units: int) -> int | None:
        return None if self.usd is None else -(-self.usd * units // self.units)


class Holdings(Frozen):
    """These wallets' dollars in each vault, by chain id and address, at these blocks or later."""

    wallets: tuple[str, ...] = ()
    usd: dict[tuple[int, str], int | None] = Field(default_factory=dict)
    blocks: dict[int, int] = Field(default_factory=dict)
    # Whether every listed vault was read.
    complete: bool = False


class Reading(Frozen):
    """What the policy needs from the chains."""

    valuation: UsdValuation | None = None
    # Where an outside service prices the token: a sentence that names it, or says why it did not.
    price_note: str | None = None
    holdings: Holdings = Holdings()
    drafter: "Drafter | None" = None


class Drafter(Frozen):
    """The process that prepared a plan, when its config is not this one's."""

    policy: Policy
    # With the vaults and tokens that it lists.
    chain: Chain
    reading: Reading


class JudgedDraft(Draft):
    """A draft with the reading that it was judged by, and the test payments that its notes offer.
    Neither is part of the stored plan."""

    reading: Reading = Field(exclude=True)
    trials: tuple[Trial, ...] = Field(default=(), exclude=True)


def trials_of(draft: Draft) -> tuple[Trial, ...]:
    return draft.trials if isinstance(draft, JudgedDraft) else ()


def reading_of(draft: Draft) -> Reading:
    return draft.reading if isinstance(draft, JudgedDraft) else Reading()


@dataclass(frozen=True)
class Entry:
    """The vault that a plan puts money into. `listed` is the config's word, not the contract's."""

    address: str
    listed: ListedVault | None


@dataclass(frozen=True)
class PolicyInput:
    """One request as the rules see it. A figure in dollars is None when it is not known."""

    now: int
    usd: int | None = None
    price_note: str | None = None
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
    own_rules: OwnRules | None = None


def is_exit(intent: Intent, *, begun: bool = False) -> bool:
    return intent.direction(begun=begun) == "exit" and set(intent.payees) == {intent.owner}


def is_counted(intent: Intent) -> bool:
    return not is_exit(intent) and intent.direction(begun=False) != "neutral"


def entry(chain: Chain, intent: Intent) -> Entry | None:
    address = intent.entered_vault or intent.staked_vault
    return Entry(address, chain.vault(address)) if address else None


def at_stake(intent: Intent, build: Build) -> tuple[Token, int] | None:
    """The token that measures a plan, and the most of it that the actions still to come move."""
    for token in intent.measured_in(build.actions):
        if sizes := [size for step in build.actions if (size := most_moved(token, step.effects))]:
            return token, sizes[0] if intent.steps_share_money else sum(sizes)
    return None


def measures(token: Token, effect: Effect) -> bool:
    moves = effect.kind != "allowance" and not effect.is_change
    return moves and effect.token.address == token.address


def most_moved(token: Token, effects: Iterable[Effect]) -> int:
    return max((max(e.limit, e.expected) for e in effects if measures(token, e)), default=0)


def total(figures: Collection[int | None]) -> int | None:
    return None if None in figures else sum(each or 0 for each in figures)
