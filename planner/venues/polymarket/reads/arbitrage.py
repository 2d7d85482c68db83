"""Sets of shares that cost less than they must pay, priced from the books and after fees."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.batches import read_books
from planner.venues.polymarket.api.events import Event, search_events
from planner.venues.polymarket.api.gamma import Market
from planner.venues.polymarket.api.replies import readable
from planner.venues.polymarket.api.search import search
from planner.venues.polymarket.build.amounts import LEAST_CASH, to_lots
from planner.venues.polymarket.build.book import Book, FeeRate, Level, read_fee, walk
from planner.venues.polymarket.markets import ONE, Side
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.reads.quality import resolution_of
from planner.venues.polymarket.results.reads import figure
from planner.venues.polymarket.results.sections import Sample, fitted
from planner.venues.polymarket.results.traders import Arbitrage, Leg, Method, Scan

MOST_MARKETS, MOST_EVENTS, MOST_LEGS = 50, 10, 12
METHOD = (
    "The busiest markets and one-winner events, priced by walking their books for as long as one "
    "more share gains after taker fees. Each leg is a separate signature, and one can fill alone "
    "or move first. An event's set pays only when it resolves, and only as its rules say."
)


@dataclass(frozen=True)
class _Set:
    subject: str
    method: Method
    # Markets, each with one of its outcomes.
    legs: Sequence[tuple[Market, int]]
    # What one share of each is worth together.
    worth: int = ONE

    @property
    def side(self) -> Side:
        return "sell" if self.method == "split_and_sell_both" else "buy"

    @property
    def token_ids(self) -> list[str]:
        return [(market.token_ids or [])[outcome] for market, outcome in self.legs]

    def gain(self, cash: int, shares: int) -> int:
        worth = shares * self.worth // ONE
        return worth - cash if self.side == "buy" else cash - worth


async def scan_arbitrage(context: Context, category: str | None, limit: int) -> Scan:
    _, node = polymarket(context)
    gaps, now = Gaps(node.chain.id), context.plans.now()
    listed, grouped = await asyncio.gather(
        search(node, None, category, None, now),
        gaps.around("Events", search_events(node, None, category, None, "day", now)),
    )
    gaps.left_out("Markets", listed.unreadable)
    markets = listed.rows[:MOST_MARKETS]
    one_winner = [it for it in (grouped.rows if grouped else ()) if it.neg_risk]
    events = [(it, legs) for it in one_winner if (legs := _complete(it))]
    if skipped := len(one_winner) - len(events):
        gaps.add(f"Events skipped as incomplete, or of over {MOST_LEGS} markets: {skipped}.")
    cut = listed.cut or len(listed.rows) > MOST_MARKETS or len(events) > MOST_EVENTS
    sets = list(_sets(markets, events[:MOST_EVENTS]))
    books = await read_books(node, (token for it in sets for token in it.token_ids))
    read = [it for it in sets if books.keys() >= set(it.token_ids)]
    if unread := {it.subject for it in sets} - {it.subject for it in read}:
        gaps.add(f"Markets or events skipped because a book is missing: {len(unread)}.")
    found = await asyncio.gather(*(or_error(_price(node, it, books)) for it in read))
    for shares, error in zip(read, found, strict=True):
        if isinstance(error, WetinkError):
            gaps.add(f"A fee could not be read. {error.message}")
            unread.add(shares.subject)
    priced = [it for it in found if isinstance(it, tuple)]
    # One outcome's bids are the other's asks, so a subject's two methods take the same orders.
    best: dict[str, Arbitrage] = {}
    for _, each in sorted(priced, key=lambda pair: -pair[0]):
        best.setdefault(each.subject, each)
    result = Scan(
        arbitrage=list(best.values())[:limit],
        found=len(best),
        sample=Sample(
            size=len({it.subject for it in read} - unread),
            cut=cut or bool(unread) or grouped is None or grouped.cut,
        ),
        method=METHOD,
        gaps=gaps.listed(),
    )
    return fitted(result, node.chain.id, result.arbitrage)


def _complete(event: Event) -> list[Market]:
    """Its markets, if exactly one of them must win and all can be traded."""
    trading = event.trading()
    out = [
        it
        for it in readable(Market, event.entries)
        if resolution_of(it) == "resolved" and it.outcome_prices == [0, ONE]
    ]
    whole = len(trading) + len(out) == len(event.entries) and event.neg_risk_augmented is False
    plain = all(it.outcomes == ["Yes", "No"] for it in trading)
    return trading if whole and plain and 1 < len(trading) <= MOST_LEGS else []


def _sets(markets: list[Market], events: list[tuple[Event, list[Market]]]) -> Iterator[_Set]:
    for market in markets:
        both = [(market, 0), (market, 1)]
        yield _Set(market.handle, "buy_both_and_merge", both)
        yield _Set(market.handle, "split_and_sell_both", both)
    for event, legs in events:
        subject = f"event/{event.slug}"
        yield _Set(subject, "buy_every_yes", [(it, 0) for it in legs])
        yield _Set(subject, "buy_every_no", [(it, 1) for it in legs], (len(legs) - 1) * ONE)


async def _price(node: Node, shares: _Set, books: dict[str, Book]) -> tuple[int, Arbitrage] | None:
    """The gain after fees and its evidence, if the best prices leave a gap before fees."""
    sides = [books[it].facing(shares.side) for it in shares.token_ids]
    if not all(sides) or shares.gain(sum(it[0].price for it in sides), ONE) <= 0:
        return None
    fees = [await read_fee(node, market) for market, _ in shares.legs]
    size = _gainful_size(shares, sides, fees) or min(it[0].size for it in sides)
    walks = [walk(levels, size, fee) for levels, fee in zip(sides, fees, strict=True)]
    cash, paid = sum(it.cash for it in walks), sum(it.fee for it in walks)
    gain, buys = shares.gain(cash, size), shares.side == "buy"
    least = max(books[it].least_shares for it in shares.token_ids)
    return gain - paid, Arbitrage(
        subject=shares.subject,
        method=shares.method,
        survives_fees=gain > paid,
        shares=figure(size),
        outlay_usd=figure(cash + paid if buys else size),
        before_fees_usd=figure(gain),
        fees_usd=figure(paid),
        after_fees_usd=figure(gain - paid),
        meets_minimums=all(it.cash >= LEAST_CASH for it in walks) if buys else size >= least,
        legs=[
            Leg(
                market=it.handle, outcome=it.outcomes[outcome], worst_price=figure(taken.price or 0)
            )
            for (it, outcome), taken in zip(shares.legs, walks, strict=True)
        ],
    )


def _gainful_size(shares: _Set, sides: list[list[Level]], fees: list[FeeRate]) -> int:
    left, size = [[(it.price, it.size) for it in reversed(side)] for side in sides], 0
    while all(left):
        prices = [side[-1][0] for side in left]
        fee = sum(rate.on(ONE, price) for rate, price in zip(fees, prices, strict=True))
        if shares.gain(sum(prices), ONE) <= fee:
            break
        step = min(side[-1][1] for side in left)
        size += step
        for side in left:
            price, offered = side.pop()
            if offered > step:
                side.append((price, offered - step))
    return to_lots(size)
