"""One trader: their record, positions and trades, and their place on the watchlist."""

import asyncio
from typing import Literal

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError
from planner.text import timestamp
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.pages import Listed
from planner.venues.polymarket.api.traders import Bets, read_bets, read_profile, read_stats
from planner.venues.polymarket.api.trades import Fill, read_trades
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.reads.record import is_open, record_of
from planner.venues.polymarket.reads.replay import Copying, replay
from planner.venues.polymarket.results.reads import TradeRow, Trades, figure
from planner.venues.polymarket.results.sections import Sample, fitted
from planner.venues.polymarket.results.traders import (
    Lifetime,
    TraderDetail,
    TraderPosition,
    TraderPositions,
)
from planner.venues.polymarket.watchlist import trader_address, unwatch, watch, watched

Change = Literal["add", "remove"]

MOST_POSITIONS, MOST_TRADES = 5, 10


async def read_trader(
    context: Context,
    typed: str,
    change: Change | None,
    copying: Copying | None,
    *,
    since_watched: bool,
) -> TraderDetail:
    _, node = polymarket(context)
    gaps = Gaps(node.chain.id)
    has_list = change or since_watched or context.settings.links_wallets or await context.owner()
    address = trader_address(typed, await watched(context) if has_list else [])
    # An owner's address leads to their trading wallet, and the wrong one must not be kept.
    finding = read_profile(node, address)
    profile = await (finding if change == "add" else gaps.around("The profile", finding))
    wallet = (profile and profile.proxy_wallet) or address
    name = (profile.name or profile.pseudonym or None) if profile else None
    if change == "add":
        await watch(context, wallet, name)
    elif change == "remove":
        await unwatch(context, wallet)
    listed = await watched(context) if has_list else []
    added = next((it.added_at for it in listed if it.address == wallet), None)
    if since_watched and added is None:
        message = "since_watched needs a trader who is on the watchlist."
        raise WetinkError("invalid_argument", message, 'Leave it out, or give watchlist="add".')
    since = added if since_watched else None
    lifetime, bets, trades = await asyncio.gather(
        gaps.around("The lifetime totals", _lifetime(node, wallet)),
        gaps.around("The positions and the record", read_bets(node, wallet)),
        gaps.around("The trades", read_trades(node, wallet, MOST_TRADES)),
    )
    record = record_of(bets, since) if bets else None
    if bets:
        gaps.left_out("Positions", bets.closed.unreadable + bets.held.unreadable)
    if record and record.cut:
        gaps.add("The record was cut: it counts only the markets that were entered most recently.")
    result = TraderDetail(
        address=wallet,
        name=name,
        watched=added is not None if has_list else None,
        watched_since=timestamp(added) if added else None,
        lifetime=lifetime,
        record=record.result() if record else None,
        open_positions=_positions(bets) if bets else None,
        trades=shown_trades(trades, gaps) if trades else None,
        replay=await replay(node, wallet, copying, since, gaps) if copying else None,
        gaps=gaps.listed(),
    )
    held, made = result.open_positions, result.trades
    return fitted(result, node.chain.id, held.largest if held else [], made.newest if made else [])


def shown_trades(trades: Listed[Fill], gaps: Gaps) -> Trades:
    gaps.left_out("Trades", trades.unreadable)
    rows = [
        TradeRow(
            at=timestamp(it.timestamp),
            market=it.handle,
            outcome=it.outcome or None,
            side=it.side,
            shares=figure(it.size),
            price=figure(it.price),
        )
        for it in trades.rows
    ]
    return Trades(sample=Sample(size=len(rows), cut=trades.cut), newest=rows)


async def _lifetime(node: Node, wallet: str) -> Lifetime:
    stats = await read_stats(node, wallet)
    if stats is None:
        raise WetinkError("service_unavailable", "Polymarket has none for this address.")
    totals = stats.all_time_pnl
    return Lifetime(
        markets=stats.markets,
        trades=totals.trade_count if totals else None,
        volume_usd=figure(totals.volume_usdc) if totals else None,
        realized_profit_usd=figure(totals.realized_pnl) if totals else None,
        fees_usd=figure(totals.fees_paid) if totals else None,
        joined_at=timestamp(stats.join_date) if stats.join_date else None,
    )


def _positions(bets: Bets) -> TraderPositions:
    held = sorted(filter(is_open, bets.held.rows), key=lambda it: -it.current_value)
    return TraderPositions(
        sample=Sample(size=len(held), cut=bets.held.cut or bool(bets.held.unreadable)),
        value_usd=figure(sum(it.current_value for it in held)),
        profit_usd=figure(sum(it.total_pnl for it in held)),
        largest=[
            TraderPosition(
                market=it.handle,
                question=it.title or None,
                outcome=it.outcome or None,
                shares=figure(it.current_size),
                average_price=figure(it.avg_price),
                value_usd=figure(it.current_value),
                profit_usd=figure(it.total_pnl),
            )
            for it in held[:MOST_POSITIONS]
        ],
    )
