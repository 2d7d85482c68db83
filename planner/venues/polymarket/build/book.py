"""An outcome's order book and its market's fee, and what an order would get from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from pydantic import BaseModel, Field

from planner.chains.evm.rpc.node import Node
from planner.http.services import ServiceError
from planner.venues.polymarket.api.gamma import Market
from planner.venues.polymarket.api.replies import Millionths
from planner.venues.polymarket.markets import ONE, Side

Price = Annotated[Millionths, Field(gt=0, lt=ONE)]


class Level(BaseModel):
    price: Price
    size: Millionths


class Book(BaseModel):
    bids: list[Level]
    asks: list[Level]
    tick: Price = Field(alias="tick_size")
    # In shares, for an order that rests.
    least_shares: Millionths = Field(alias="min_order_size")

    def facing(self, side: Side) -> list[Level]:
        """What an order on this side trades with, the best first. Replies have it last."""
        levels = self.asks if side == "buy" else self.bids
        return sorted(
            (it for it in levels if it.size), key=lambda it: it.price, reverse=side == "sell"
        )

    def best(self, side: Side) -> int | None:
        return next((level.price for level in self.facing(side)), None)

    @property
    def spread(self) -> int | None:
        ask, bid = self.best("buy"), self.best("sell")
        return None if ask is None or bid is None else ask - bid

    @property
    def midpoint(self) -> int | None:
        ask, bid = self.best("buy"), self.best("sell")
        return None if ask is None or bid is None else (ask + bid) // 2


@dataclass(frozen=True)
class FeeRate:
    """Takers pay it in pUSD: on top of a buy, and out of a sale."""

    rate: Fraction = Fraction(0)
    exponent: int = 1

    def on(self, shares: int, price: int) -> int:
        chance = Fraction(price, ONE)
        return math.ceil(shares * self.rate * (chance * (1 - chance)) ** self.exponent)

    def most_on_shares(self, shares: int, lowest: int, highest: int) -> int:
        """It peaks at even odds."""
        return self.on(shares, min(max(ONE // 2, lowest), highest))

    def cash_within(self, whole: int) -> int:
        """The most that can be spent if the fee on top must come out of `whole` too."""
        return int(whole / (1 + self.rate))

    def most_on_cash(self, cash: int, tick: int) -> int:
        """Cash buys more shares at a lower price, so a better fill can cost a higher fee."""
        peak = Fraction(max(0, self.exponent - 1), max(1, 2 * self.exponent - 1))
        chance = max(peak, Fraction(tick, ONE))
        return math.ceil(cash / chance * self.rate * (chance * (1 - chance)) ** self.exponent)


@dataclass(frozen=True)
class Walk:
    shares: int = 0
    cash: int = 0
    fee: int = 0
    # The last level that it takes from.
    price: int | None = None
    # Whether the levels were enough.
    whole: bool = False


def walk(levels: Sequence[Level], size: int, fee: FeeRate, *, in_cash: bool = False) -> Walk:
    """Takes `size` shares from the levels, or spends that much cash on them."""
    shares = cash = fees = 0
    price = None
    for level in levels:
        price, left = level.price, size - (cash if in_cash else shares)
        wanted = left * ONE // price if in_cash else left
        taken = min(wanted, level.size)
        cost = left if in_cash and taken == wanted else taken * price // ONE
        shares, cash, fees = shares + taken, cash + cost, fees + fee.on(taken, price)
        if taken == wanted:
            return Walk(shares, cash, fees, price, whole=True)
    return Walk(shares, cash, fees, price)


class _FeeDetails(BaseModel):
    r: Annotated[Millionths, Field(le=ONE)] = 0
    e: int = Field(default=1, ge=0, le=8)


class _ClobMarket(BaseModel):
    fd: _FeeDetails | None = None


async def read_book(node: Node, token_id: str) -> Book | None:
    """None when the outcome has no book."""
    try:
        book: Book = await node.services.ask(
            "polymarket_clob", Book, path="/book", query={"token_id": token_id}
        )
    except ServiceError as error:
        if error.status == 404:
            return None
        raise
    return book


async def read_fee(node: Node, market: Market) -> FeeRate:
    if market.fees_enabled is False:
        return FeeRate()
    if schedule := market.fee_schedule:
        return FeeRate(Fraction(schedule.rate), schedule.exponent)
    found: _ClobMarket = await node.services.ask(
        "polymarket_clob", _ClobMarket, path=f"/clob-markets/{market.condition_id}"
    )
    return FeeRate(Fraction(found.fd.r, ONE), found.fd.e) if found.fd else FeeRate()
