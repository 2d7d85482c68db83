"""A prediction market, and a trade on one. Prices, shares and dollars are all in millionths."""

from typing import Literal

from planner.values import Frozen

ONE = 1_000_000

Side = Literal["buy", "sell"]
# The first two rest on the book. The others fill now, in part or whole, and never rest.
OrderType = Literal["GTC", "GTD", "FAK", "FOK"]


class Outcome(Frozen):
    name: str
    token_id: str


class MarketRef(Frozen):
    """What never changes about a market."""

    id: str
    slug: str
    question: str
    condition_id: str
    # Which of the venue's sets of contracts it is on.
    system: Literal["v1", "neg_risk", "v2"]
    outcomes: tuple[Outcome, Outcome]


class RestingOrder(Frozen):
    """An order as the book listed it at one moment."""

    id: str
    condition_id: str
    # None when the market's name could not be read.
    question: str | None = None
    side: Side
    outcome: str
    price: int
    shares: int
    filled: int
    placed_at: int = 0


class Trade(Frozen):
    """What the policy is told about an order or a split. A figure is None where it is unknown."""

    notional: int
    # For an order: the worst price that is signed, and the average that today's book gives.
    worst_price: int | None = None
    expected_price: int | None = None
    # How far the worst price lies past what today's book needs.
    room_bps: int = 0
    # The smallest order that may rest.
    least_shares: int = 0
    spread: int | None = None
    liquidity: int | None = None
    # The shares held in this market at today's prices, and what the open buys may still spend.
    exposure: int | None = None
    # The orders that `exposure` has counted.
    open_orders: tuple[str, ...] = ()
