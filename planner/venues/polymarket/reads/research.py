"""Looking closely at one market, and at others beside it."""

import asyncio
from collections.abc import Sequence

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError
from planner.text import clean, timestamp
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.data import Point, Window, read_history
from planner.venues.polymarket.api.gamma import Market, find_market, find_outcome
from planner.venues.polymarket.api.traders import read_holders
from planner.venues.polymarket.build.book import Book, FeeRate, read_book, read_fee
from planner.venues.polymarket.markets import ONE, MarketRef, Side
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.reads.quality import depth, judge, resolution_of
from planner.venues.polymarket.results.reads import (
    BookLevel,
    Compared,
    HolderRow,
    Holders,
    MarketDetail,
    MarketRow,
    OrderBook,
    OutcomePrice,
    PricePoint,
    Quality,
    TakerFee,
    figure,
)
from planner.venues.polymarket.results.sections import Sample, fitted

MOST_LEVELS = 5
MOST_POINTS = 14
MOST_HOLDERS = 5
MOST_COMPARED = 5
LONGEST_RULES = 800
FEE_NOTE = "Paid only on what fills at once: shares * rate * (price * (1 - price)) ^ exponent."


async def read_market(
    context: Context,
    typed: str,
    typed_outcome: str | None,
    window: Window = "1w",
    others: Sequence[str] = (),
    *,
    holders: bool = False,
) -> MarketDetail:
    _, node = polymarket(context)
    if len(names := {typed, *others}) > MOST_COMPARED:
        message = f"That is {len(names)} markets, and at most {MOST_COMPARED} can be compared."
        raise WetinkError("invalid_argument", message, "Give fewer in `compare`.")
    market, *compared = await asyncio.gather(
        *(find_market(node, it) for it in dict.fromkeys((typed, *others)))
    )
    ref, gaps = market.ref(), Gaps(node.chain.id)
    outcome = ref.outcomes[find_outcome(ref, typed_outcome) if typed_outcome else 0]
    book, fee, points = await asyncio.gather(
        gaps.around("The order book", _existing_book(node, outcome.token_id)),
        gaps.around("The fee", read_fee(node, market)),
        gaps.around("The price history", read_history(node, outcome.token_id, window)),
    )
    now = context.plans.now()
    verdict, reasons = judge(market, book, now)
    rest = {it.id: it for it in compared if it.id != market.id}.values()
    beside = await asyncio.gather(*(_other(node, it, outcome.name, now, gaps) for it in rest))
    result = MarketDetail(
        **dict(market_row(market)),
        condition_id=ref.condition_id,
        status="trading" if market.is_trading else "closed" if market.closed else "paused",
        resolution=resolution_of(market),
        outcome=outcome.name,
        book=_book(book) if book else None,
        fee=_fee(fee, book.best("buy") if book else None) if fee else None,
        price_history=None if points is None else _history(points),
        price_history_note=None if points is None else _history_note(market, window, len(points)),
        quality=Quality(verdict=verdict, reasons=reasons),
        rules=clean(market.description or "", LONGEST_RULES) or None,
        holders=await _holders(node, ref, gaps) if holders else None,
        comparison=[_compared(market, outcome.name, book, fee, now), *beside] if others else None,
        gaps=gaps.listed(),
    )
    lists = [it.largest for it in result.holders or ()]
    return fitted(result, node.chain.id, *lists, result.comparison)


async def _other(node: Node, market: Market, name: str, now: int, gaps: Gaps) -> Compared:
    """The outcome of the same name, or else its first."""
    outcomes = market.ref().outcomes
    outcome = next((it for it in outcomes if it.name == name), outcomes[0])
    book, fee = await asyncio.gather(
        gaps.around("A compared market's book", _existing_book(node, outcome.token_id)),
        gaps.around("A compared market's fee", read_fee(node, market)),
    )
    return _compared(market, outcome.name, book, fee, now)


def _compared(
    market: Market, outcome: str, book: Book | None, fee: FeeRate | None, now: int
) -> Compared:
    row, ask = market_row(market), book.best("buy") if book else None
    return Compared(
        market=row.market,
        outcome=outcome,
        best_bid=figure(book.best("sell")) if book else None,
        best_ask=figure(ask),
        bid_depth_usd=figure(depth(book, "sell")) if book else None,
        ask_depth_usd=figure(depth(book, "buy")) if book else None,
        fee_on_100_shares_usd=_fee(fee, ask).on_100_shares_usd if fee else None,
        volume_24h_usd=row.volume_24h_usd,
        ends_at=row.ends_at,
        quality=judge(market, book, now)[0],
    )


async def _holders(node: Node, market: MarketRef, gaps: Gaps) -> list[Holders]:
    groups = await gaps.around("The holders", read_holders(node, market.condition_id, MOST_HOLDERS))
    if groups is None:
        return [Holders(outcome=it.name, sample=None, largest=None) for it in market.outcomes]
    gaps.left_out("Holders", sum(it.unreadable for it in groups.values()))
    shown = []
    for outcome in market.outcomes:
        group = groups.get(outcome.token_id)
        rows = [
            HolderRow(
                address=it.proxy_wallet,
                name=(it.name or None) if it.display_username_public else None,
                shares=figure(it.amount),
                average_price=figure(it.avg_price),
                profit_usd=figure(it.total_pnl),
            )
            for it in (group.rows if group else ())
        ]
        sample = Sample(size=len(rows), cut=bool(group and group.cut))
        shown.append(Holders(outcome=outcome.name, sample=sample, largest=rows))
    return shown


async def _existing_book(node: Node, token_id: str) -> Book:
    if (book := await read_book(node, token_id)) is None:
        raise WetinkError("service_unavailable", "Polymarket has none for this outcome.")
    return book


def market_row(market: Market) -> MarketRow:
    prices = dict(enumerate(market.outcome_prices or ()))
    return MarketRow(
        market=market.handle,
        question=market.question,
        outcomes=[
            OutcomePrice(name=name, price=figure(prices.get(index)))
            for index, name in enumerate(market.outcomes)
        ],
        volume_24h_usd=whole_dollars(market.volume_24h),
        liquidity_usd=whole_dollars(market.liquidity),
        ends_at=timestamp(int(market.end_date.timestamp())) if market.end_date else None,
    )


def whole_dollars(millionths: int | None) -> str | None:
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


def _history_note(market: Market, window: Window, count: int) -> str:
    note = f"{min(count, MOST_POINTS)} of {count} points over {window}."
    resolved = resolution_of(market) == "resolved"
    return f"{note} The last may be the payout, and not a price." if resolved else note


def _history(points: list[Point]) -> list[PricePoint]:
    """Thinned evenly, with both ends kept."""
    last = len(points) - 1
    if last >= MOST_POINTS:
        points = [points[n * last // (MOST_POINTS - 1)] for n in range(MOST_POINTS)]
    return [PricePoint(at=timestamp(it.timestamp), price=figure(it.price)) for it in points]
