"""A prediction market, and an order on one. Prices, shares and dollars are all in millionths."""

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
