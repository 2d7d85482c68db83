"""How easy an outcome is to buy and sell. It says nothing of whether the price is right."""

from collections.abc import Iterator
from typing import Literal

from planner.text import decimal
from planner.venues.polymarket.api.gamma import Market
from planner.venues.polymarket.build.book import Book
from planner.venues.polymarket.contracts import DECIMALS
from planner.venues.polymarket.markets import ONE, Side

Verdict = Literal["good", "fair", "poor", "not_trading", "unknown"]

# Depth counts the orders this close to the best price.
NEAR = 50_000
GOOD_SPREAD, FAIR_SPREAD = 20_000, 50_000
GOOD_DEPTH, FAIR_DEPTH = 1_000 * ONE, 100 * ONE
GOOD_VOLUME = 1_000 * ONE


def depth(book: Book, side: Side) -> int:
    """The pUSD that an order on this side could trade near the best price."""
    levels = book.facing(side)
    return (
        sum(it.size * it.price for it in levels if abs(it.price - levels[0].price) <= NEAR) // ONE
    )


def judge(market: Market, book: Book | None, now: int) -> tuple[Verdict, list[str]]:
    if not market.is_trading:
        return "not_trading", ["It has closed." if market.closed else "It is not taking orders."]
    if book is None:
        return "unknown", ["Its order book could not be read."]
    if faults := [*_book_faults(book), *_market_faults(market, now)]:
        verdict: Verdict = "poor" if any(grade == "poor" for grade, _ in faults) else "fair"
        return verdict, [reason for _, reason in faults]
    return "good", [
        f"The spread is at most {_figure(GOOD_SPREAD)}, each side has at least "
        f"${_figure(GOOD_DEPTH)} near the best price, and at least ${_figure(GOOD_VOLUME)} "
        "traded in the last day."
    ]


def _book_faults(book: Book) -> Iterator[tuple[Verdict, str]]:
    if (spread := book.spread) is not None and spread > GOOD_SPREAD:
        reason = f"The spread is {_figure(spread)}: buying and selling again loses that on a share."
        yield "poor" if spread > FAIR_SPREAD else "fair", reason
    sides: dict[Side, str] = {"buy": "bought", "sell": "sold"}
    for side, traded in sides.items():
        if not book.facing(side):
            yield "poor", f"Nothing can be {traded} now: that side of the book is empty."
        elif (near := depth(book, side)) < GOOD_DEPTH:
            reason = (
                f"Only ${near // ONE} can be {traded} within {_figure(NEAR)} of the best price."
            )
            yield "poor" if near < FAIR_DEPTH else "fair", reason


def _market_faults(market: Market, now: int) -> Iterator[tuple[Verdict, str]]:
    if market.volume_24h is None:
        yield "fair", "The last day's volume is unknown."
    elif market.volume_24h < GOOD_VOLUME:
        yield "fair", f"Only ${market.volume_24h // ONE} traded in the last day."
    if (stage := (resolution_of(market) or "").lower()) in ("proposed", "disputed"):
        yield "poor", f"A result has been {stage}, so it may resolve at any moment."
    elif market.end_date and market.end_date.timestamp() <= now:
        yield "fair", "Its end date has passed, so the result may already be known."


def resolution_of(market: Market) -> str | None:
    return market.resolution_status if market.version == "v2" else market.uma_resolution_status


def _figure(millionths: int) -> str:
    return decimal(millionths, DECIMALS)
