"""Leaderboards, and the review of the watchlist."""

import asyncio
import re
from fractions import Fraction
from typing import Literal, get_args

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError
from planner.http.services import ServiceError
from planner.text import quoted, timestamp
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.pages import Listed
from planner.venues.polymarket.api.traders import (
    Leader,
    Period,
    read_bets,
    read_dollars_traded,
    read_leaders,
)
from planner.venues.polymarket.api.trades import read_trades
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.reads.record import LEAST_MARKETS, Record, record_of
from planner.venues.polymarket.results.reads import figure, percentage
from planner.venues.polymarket.results.sections import Sample, fitted
from planner.venues.polymarket.results.traders import LeaderRow, ReviewRow, Standing, Traders
from planner.venues.polymarket.watchlist import Watched, watched

Ranking = Literal["profit", "volume", "return"]

DAY = 86_400
DAYS = {"day": 1, "week": 7, "month": 30}
# Polymarket ranks nobody by return, so these leaders by profit are put in that order.
RETURN_POOL = 50
IDLE_DAYS = 14
SURVIVORS = "These wallets were picked for past results, which says little of the next trade."
BY_RETURN = (
    "The leaders by profit, reordered by profit over the dollars that they traded in whole UTC "
    "days. That is not a return on capital."
)
BY_SHARE = (
    "The leaders by profit, reordered by profit for each share traded: Polymarket gives no dollar "
    "volume within a category."
)
REVIEW = (
    "Only markets first entered after a trader was added count. losing: a loss, with or without "
    f"open ones. inactive: no trade in {IDLE_DAYS} days. rests_on_one_bet: no profit without the "
    f"best. too_early: under {LEAST_MARKETS} finished markets."
)


async def rank_traders(
    context: Context, period: Period, category: str | None, by: Ranking, limit: int
) -> Traders:
    _, node = polymarket(context)
    gaps = Gaps(node.chain.id)
    category = category_of(category)
    found = await leaders(node, period, category, by, RETURN_POOL if by == "return" else limit)
    gaps.left_out("Traders", found.unreadable)
    marks = "realized only" if period == "all" else "with open positions at today's prices"
    method = f"Profit is Polymarket's figure for period={period}, {marks}. {SURVIVORS}"
    rows = [_row(it) for it in found.rows]
    if by == "return" and category:
        rows, method = _by_share(found.rows), f"{BY_SHARE} {method}"
    elif by == "return":
        since = context.plans.now() - DAYS[period] * DAY if period in DAYS else None
        rows, method = await _by_return(node, found.rows, since, gaps), f"{BY_RETURN} {method}"
    sample = Sample(size=len(rows), cut=found.cut)
    result = Traders(traders=rows[:limit], sample=sample, method=method, gaps=gaps.listed())
    return fitted(result, node.chain.id, result.traders)


def category_of(typed: str | None) -> str | None:
    slug = "-".join(re.findall(r"\w+", (typed or "")[:80].lower()))
    return None if slug in ("", "all", "overall") else slug


async def leaders(
    node: Node, period: Period, category: str | None, by: Ranking, most: int
) -> Listed[Leader]:
    try:
        return await read_leaders(
            node, period, category, "VOLUME" if by == "volume" else "PNL", most
        )
    except ServiceError as error:
        if not (category and error.status == 400):
            raise
        message = f"Polymarket has no leaderboard for {quoted(category)}."
        hint = "Try a broad category, such as politics, sports or crypto, or leave it out."
        raise WetinkError("unknown_category", message, hint) from error


async def review_watchlist(context: Context) -> Traders:
    """Those who have stopped performing come first."""
    _, node = polymarket(context)
    gaps, now = Gaps(node.chain.id), context.plans.now()
    rows = await asyncio.gather(*(_review(node, it, now, gaps) for it in await watched(context)))
    rows.sort(key=lambda it: get_args(Standing).index(it.standing))
    sample = Sample(size=len(rows), cut=False)
    result = Traders(watchlist=rows, sample=sample, method=REVIEW, gaps=gaps.listed())
    return fitted(result, node.chain.id, result.watchlist)


async def _review(node: Node, trader: Watched, now: int, gaps: Gaps) -> ReviewRow:
    bets, trades = await asyncio.gather(
        gaps.around("A trader's positions", read_bets(node, trader.address)),
        gaps.around("A trader's last trade", read_trades(node, trader.address, 5)),
    )
    record = record_of(bets, trader.added_at) if bets else None
    last = trades.rows[0].timestamp if trades and trades.rows else None
    known = trades is not None and (last is not None or not trades.unreadable)
    idle = known and now - max(last or 0, trader.added_at) > IDLE_DAYS * DAY
    return ReviewRow(
        address=trader.address,
        name=trader.name,
        added_at=timestamp(trader.added_at),
        standing=_standing(record, idle=idle) if known else "unknown",
        finished=record.sample if record else None,
        won=record.won if record else None,
        profit_usd=figure(record.profit) if record else None,
        open_profit_usd=figure(record.open_profit) if record else None,
        last_trade_at=timestamp(last) if last else None,
    )


def _standing(record: Record | None, *, idle: bool) -> Standing:
    if record is None:
        return "unknown"
    enough = len(record.finished) >= LEAST_MARKETS
    if enough and min(record.profit + record.open_profit, record.profit) < 0:
        return "losing"
    if idle:
        return "inactive"
    if not enough:
        return "too_early"
    return "profitable" if record.is_good else "rests_on_one_bet"


async def _by_return(
    node: Node, found: list[Leader], since: int | None, gaps: Gaps
) -> list[LeaderRow]:
    volumes = await asyncio.gather(
        *(gaps.around("A volume", read_dollars_traded(node, it.user_id, since)) for it in found)
    )
    known = [(it, volume) for it, volume in zip(found, volumes, strict=True) if volume]
    if unranked := len(found) - len(known):
        gaps.add(f"Traders left out because no dollar volume is known for them: {unranked}.")
    known.sort(key=lambda pair: -Fraction(pair[0].pnl, pair[1]))
    return [
        _row(it, volume_usd=figure(volume), return_percent=percentage(it.pnl, volume))
        for it, volume in known
    ]


def _by_share(found: list[Leader]) -> list[LeaderRow]:
    ranked = sorted((it for it in found if it.volume), key=lambda it: -Fraction(it.pnl, it.volume))
    return [_row(it, profit_per_share_usd=figure(it.pnl * ONE // it.volume)) for it in ranked]


def _row(leader: Leader, **more: str | None) -> LeaderRow:
    return LeaderRow(
        rank=leader.rank,
        address=leader.user_id,
        name=leader.user_name or None,
        profit_usd=figure(leader.pnl),
        volume_shares=figure(leader.volume),
        **more,
    )
