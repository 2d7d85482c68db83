"""The owner's trades, profit and concentration, and what their positions would fetch now."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from typing import Literal, TypeVar

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.venues.polymarket.api.batches import read_books, read_markets
from planner.venues.polymarket.api.traders import read_bets, read_stats
from planner.venues.polymarket.api.trades import read_trades
from planner.venues.polymarket.build.amounts import to_lots
from planner.venues.polymarket.build.book import Walk, read_fee, walk
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.reads.positions import Position, Positions, total
from planner.venues.polymarket.reads.record import every_bet, is_open
from planner.venues.polymarket.reads.trader import shown_trades
from planner.venues.polymarket.results.analysis import (
    Analysis,
    Concentration,
    Profit,
    Sale,
    SaleValue,
    Share,
)
from planner.venues.polymarket.results.reads import Trades, figure, percentage
from planner.venues.polymarket.results.sections import Sample, fitted

T = TypeVar("T")
Part = Literal["history", "profit", "concentration", "sale_value"]

MOST_TRADES, MOST_SHARES, MOST_SALES = 25, 5, 100


async def analyse(
    node: Node, wallet: str, positions: Positions | None, parts: Collection[Part]
) -> Analysis:
    gaps = Gaps(node.chain.id)

    async def part(name: Part, read: Callable[[], Awaitable[T]]) -> T | None:
        return await gaps.around(name, read()) if name in parts else None

    history, profit, concentration, sales = await asyncio.gather(
        part("history", lambda: _history(node, wallet, gaps)),
        part("profit", lambda: _profit(node, wallet, gaps)),
        part("concentration", lambda: _concentration(positions, gaps)),
        part("sale_value", lambda: _sale_value(node, positions, gaps)),
    )
    result = Analysis(
        history=history,
        profit=profit,
        concentration=concentration,
        sale_value=sales,
        gaps=gaps.listed(),
    )
    lists = (history.newest if history else None, sales.positions if sales else None)
    return fitted(result, node.chain.id, *lists)


async def _history(node: Node, wallet: str, gaps: Gaps) -> Trades:
    return shown_trades(await read_trades(node, wallet, MOST_TRADES), gaps)


async def _profit(node: Node, wallet: str, gaps: Gaps) -> Profit:
    bets, stats = await asyncio.gather(
        read_bets(node, wallet), gaps.around("The fees paid", read_stats(node, wallet))
    )
    every, lists = every_bet(bets), (bets.closed, bets.unredeemed, bets.held)
    fees = stats.all_time_pnl.fees_paid if stats and stats.all_time_pnl else None
    if fees is None:
        gaps.add("Polymarket gives no total of the fees paid.")
    whole = sum(it.total_pnl for it in every)
    unfinished = sum(it.total_pnl for it in every if is_open(it))
    return Profit(
        sample=Sample(size=len(every), cut=any(it.cut or it.unreadable for it in lists)),
        finished_usd=figure(whole - unfinished),
        open_usd=figure(unfinished),
        after_fees_usd=figure(whole),
        fees_paid_usd=figure(fees),
    )


async def _concentration(positions: Positions | None, gaps: Gaps) -> Concentration:
    """By value. The markets of one event tend to win or lose together."""
    held, partial = _unresolved(positions)
    priced = [it for it in held if it.value is not None]
    if unpriced := len(held) - len(priced):
        gaps.add(f"Positions left out of the concentration, having no price: {unpriced}.")
    if unplaced := sum(not it.listed.event_slug for it in priced):
        gaps.add(f"Positions whose event is unknown, each counted as its own: {unplaced}.")
    markets, events = Counter[str](), Counter[str]()
    for it in priced:
        markets[it.listed.handle] += it.value or 0
        events[it.listed.event_slug or it.listed.handle] += it.value or 0

    def largest(values: Counter[str]) -> list[Share]:
        return [
            Share(name=name, value_usd=figure(it), percent=percentage(it, values.total()) or "0")
            for name, it in values.most_common(MOST_SHARES)
        ]

    return Concentration(
        sample=Sample(size=len(priced), cut=partial or bool(unpriced)),
        value_usd=figure(markets.total()),
        markets=len(markets),
        events=len(events),
        by_market=largest(markets),
        by_event=largest(events),
    )


async def _sale_value(node: Node, positions: Positions | None, gaps: Gaps) -> SaleValue:
    every, partial = _unresolved(positions)
    held = every[:MOST_SALES]
    books, markets = await asyncio.gather(
        read_books(node, (it.listed.token_id for it in held)),
        read_markets(node, (it.listed.condition for it in held)),
    )

    async def sell(position: Position) -> Walk:
        book, market = books.get(position.listed.token_id), markets.get(position.listed.condition)
        if book is None or market is None:
            raise WetinkError("service_unavailable", "Polymarket has no book or no fee for it.")
        bids = book.facing("sell") if market.is_trading else []
        return walk(bids, to_lots(position.shares), await read_fee(node, market))

    sales = await asyncio.gather(*(gaps.around("A sale's value", sell(it)) for it in held))
    return SaleValue(
        sample=Sample(size=len(held), cut=partial or len(every) > len(held)),
        value_usd=figure(total(it.value for it in held)),
        proceeds_usd=figure(total(it.cash - it.fee if it else None for it in sales)),
        positions=[
            Sale(
                market=it.listed.handle,
                outcome=it.listed.outcome or None,
                shares=figure(it.shares),
                unsold_shares=figure(it.shares - sale.shares) if sale else None,
                worst_price=figure(sale.price) if sale else None,
                fee_usd=figure(sale.fee) if sale else None,
                proceeds_usd=figure(sale.cash - sale.fee) if sale else None,
            )
            for it, sale in zip(held, sales, strict=True)
        ],
    )


def _unresolved(positions: Positions | None) -> tuple[list[Position], bool]:
    """The largest first, and whether some position could not be read."""
    if positions is None:
        raise WetinkError("service_unavailable", "It needs the positions.")
    return [it for it in positions.held if it.status == "open"], bool(positions.unreadable)
