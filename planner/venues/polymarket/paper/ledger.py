"""An owner's paper cash and positions, in millionths, kept as one document."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, Field

from planner.context import Context
from planner.errors import WetinkError
from planner.text import money
from planner.venues.polymarket.build.book import Walk
from planner.venues.polymarket.markets import ONE, MarketRef

T = TypeVar("T")

STARTING_CASH, MOST_STARTING_CASH = 1_000 * ONE, 10_000_000 * ONE
MOST_POSITIONS = 20
KEY = "polymarket:paper:"


class Held(BaseModel):
    market: MarketRef
    outcome: int
    shares: int = 0
    # With the fees for buying them.
    cost: int = 0

    @property
    def token_id(self) -> str:
        return self.market.outcomes[self.outcome].token_id


class Ledger(BaseModel):
    started_with: int = STARTING_CASH
    cash: int = STARTING_CASH
    # By token id.
    positions: dict[str, Held] = Field(default_factory=dict)
    realized: int = 0
    fees: int = 0
    trades: int = 0

    def buy(self, of: Held, fill: Walk) -> None:
        if (cost := fill.cash + fill.fee) > self.cash:
            message = (
                f"This takes {money(cost)} with its fee, and paper cash is {money(self.cash)}."
            )
            hint = 'Buy less, sell something, or start again with action="reset".'
            raise WetinkError("insufficient_balance", message, hint)
        if of.token_id not in self.positions and len(self.positions) >= MOST_POSITIONS:
            message = f"The paper ledger is full: it holds {MOST_POSITIONS} positions."
            raise WetinkError("paper_ledger_full", message, "Sell or settle one first.")
        held = self.positions.setdefault(of.token_id, of)
        held.shares, held.cost = held.shares + fill.shares, held.cost + cost
        self.cash, self.fees, self.trades = self.cash - cost, self.fees + fill.fee, self.trades + 1

    def sell(self, token_id: str, fill: Walk) -> None:
        self._close(self.positions[token_id], fill.shares, fill.cash - fill.fee)
        self.fees, self.trades = self.fees + fill.fee, self.trades + 1

    def settle(self, token_id: str, payout: int) -> int:
        held = self.positions[token_id]
        self._close(held, held.shares, proceeds := held.shares * payout // ONE)
        return proceeds

    def reset(self, cash: int) -> None:
        for name, value in Ledger(started_with=cash, cash=cash):
            setattr(self, name, value)

    def _close(self, held: Held, shares: int, proceeds: int) -> None:
        cost = held.cost * shares // held.shares
        held.shares, held.cost = held.shares - shares, held.cost - cost
        self.cash, self.realized = self.cash + proceeds, self.realized + proceeds - cost
        if not held.shares:
            del self.positions[held.token_id]


async def read_ledger(context: Context) -> Ledger:
    return _parsed(await context.key_values.venue_value(await _key(context)))


async def change_ledger(context: Context, edit: Callable[[Ledger], T]) -> tuple[Ledger, T]:
    """`edit` runs inside the transaction, so two calls cannot spend the same cash or shares."""
    outcomes: list[tuple[Ledger, T]] = []

    def change(stored: str | None) -> str:
        ledger = _parsed(stored)
        outcomes.append((ledger, edit(ledger)))
        return ledger.model_dump_json()

    await context.key_values.change_venue_value(await _key(context), change)
    return outcomes[-1]


async def _key(context: Context) -> str:
    """What was traded before any wallet was linked goes to the first wallet that asks."""
    owner = await (context.owner() if context.settings.links_wallets else context.require_owner())
    if owner is None:
        return f"{KEY}unlinked"
    store, own = context.key_values, KEY + owner
    if not context.settings.links_wallets or await store.venue_value(own):
        return own
    if not await store.venue_value(f"{KEY}unlinked"):
        return own
    await store.change_venue_value(f"{KEY}heir", lambda heir: heir or owner)
    return f"{KEY}unlinked" if await store.venue_value(f"{KEY}heir") == owner else own


def _parsed(stored: str | None) -> Ledger:
    return Ledger.model_validate_json(stored) if stored else Ledger()
