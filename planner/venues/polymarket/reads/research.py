"""Finding markets, and looking closely at one."""

import asyncio

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError
from planner.text import clean, timestamp
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.data import Point, read_week
from planner.venues.polymarket.api.gamma import Market, find_market, find_outcome
from planner.venues.polymarket.api.search import Sort, search
from planner.venues.polymarket.build.book import Book, FeeRate, read_book, read_fee
from planner.venues.polymarket.markets import ONE, Side
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.reads.quality import depth, judge, resolution_of
from planner.venues.polymarket.results.reads import (
    BookLevel,
    MarketDetail,
    MarketRow,
    Markets,
    OrderBook,
    OutcomePrice,
    PricePoint,
    Quality,
    TakerFee,
    figure,
)

MOST_LEVELS = 5
MOST_POINTS = 14
LONGEST_RULES = 800
FEE_NOTE = "Paid only on what fills at once: shares * rate * (price * (1 - price)) ^ exponent."


async def search_markets(
    context: Context, text: str | None, category: str | None, sort: Sort | None, limit: int
) -> Markets:
    _, node = polymarket(context)
    found, left_out = await search(node, text, category, sort, context.plans.now())
    gaps = Gaps(node.chain.id)
    if left_out:
        gaps.add(f"Markets left out because Wetink cannot read or trade them: {left_out}.")
    return Markets(markets=[_row(each) for each in found[:limit]], gaps=gaps.listed())


async def read_market(context: Context, typed: str, typed_outcome: str | None) -> MarketDetail:
    _, node = polymarket(context)
    market = await find_market(node, typed)
    ref, gaps = market.ref(), Gaps(node.chain.id)
    outcome = ref.outcomes[find_outcome(ref, typed_outcome) if typed_outcome else 0]
    book, fee, points = await asyncio.gather(
        gaps.around("The order book", _existing_book(node, outcome.token_id)),
        gaps.around("The fee", read_fee(node, market)),
        gaps.around("The price history", read_week(node, outcome.token_id)),
    )
    verdict, reasons = judge(market, book, context.plans.now())
    return MarketDetail(
        **dict(_row(market)),
        condition_id=ref.condition_id,
        status="trading" if market.is_trading else "closed" if market.closed else "paused",
        resolution=resolution_of(market),
        outcome=outcome.name,
        book=_book(book) if book else None,
        fee=_fee(fee, book.best("buy") if book else None) if fee else None,
        price_history=None if points is None else _history(points),
        quality=Quality(verdict=verdict, reasons=reasons),
        rules=clean(market.description or "", LONGEST_RULES) or None,
        gaps=gaps.listed(),
    )


async def _existing_book(node: Node, token_id: str) -> Book:
    if (book := await read_book(node, token_id)) is None:
        raise WetinkError("service_unavailable", "Polymarket has none for this outcome.")
    return book


def _row(market: Market) -> MarketRow:
    prices = dict(enumerate(market.outcome_prices or ()))
    return MarketRow(
        market=market.handle,
        question=market.question,
        outcomes=[
            OutcomePrice(name=name, price=figure(prices.get(index)))
            for index, name in enumerate(market.outcomes)
        ],
        volume_24h_usd=_whole_dollars(market.volume_24h),
        liquidity_usd=_whole_dollars(market.liquidity),
        ends_at=timestamp(int(market.end_date.timestamp())) if market.end_date else None,
    )


def _whole_dollars(millionths: int | None) -> str | None:
    return None if millionths is None else str(millionths // ONE)


def _book(book: Book) -> OrderBook:
    def facing(side: Side) -> list[BookLevel]:
        best = book.facing(side)[:MOST_LEVELS]
        return [BookLevel(price=figure(it.price), shares=figure(it.size)) for it in best]

    return OrderBook(
        bids=facing("sell"),
        asks=facing("buy"),
        midpoint=figure(book.midpoint),
        spread=figure(book.spread),
        bid_depth_usd=figure(depth(book, "sell")),
        ask_depth_usd=figure(depth(book, "buy")),
        tick=figure(book.tick),
        minimum_shares=figure(book.least_shares),
    )


def _fee(fee: FeeRate, best_ask: int | None) -> TakerFee:
    return TakerFee(
        rate=figure(int(fee.rate * ONE)),
        exponent=fee.exponent,
        on_100_shares_usd=figure(fee.on(100 * ONE, best_ask)) if best_ask else None,
        note=FEE_NOTE,
    )


def _history(points: list[Point]) -> list[PricePoint]:
    """Thinned evenly, with both ends kept."""
    last = len(points) - 1
    if last >= MOST_POINTS:
        points = [points[n * last // (MOST_POINTS - 1)] for n in range(MOST_POINTS)]
    return [PricePoint(at=timestamp(it.timestamp), price=figure(it.price)) for it in points]
