"""Finding markets: by words, by trend, by event, as fixtures, and around another market."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError
from planner.text import timestamp
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api import events
from planner.venues.polymarket.api.events import Event
from planner.venues.polymarket.api.gamma import Market, find_market
from planner.venues.polymarket.api.search import Sort, search, tradable
from planner.venues.polymarket.api.traders import Period
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.reads.research import market_row, whole_dollars
from planner.venues.polymarket.results.reads import (
    EventMarket,
    EventRow,
    FoundMarket,
    Markets,
    Trend,
    figure,
)
from planner.venues.polymarket.results.sections import Sample, fitted

Show = Literal["markets", "events", "fixtures"]

USUAL_LIMIT, MOST_IN_EVENT = 10, 3


@dataclass(frozen=True)
class Browsing:
    text: str | None
    category: str | None
    sort: Sort | None
    period: Period | None
    show: Show | None
    event: str | None
    related_to: str | None

    def refuse_mixed(self) -> None:
        """An argument that would be ignored is refused instead."""
        given = {name for name, value in vars(self).items() if value}
        given -= {"show"} if self.show == "markets" else set()
        alone: str | None = next((name for name in ("event", "related_to") if name in given), None)
        if alone:
            extra = given - {alone}
        else:
            alone, extra = "fixtures", given & {"sort", "period"} if self.is_fixtures else set()
        if extra:
            message = f"{alone} cannot be combined with {', '.join(sorted(extra))}."
            raise WetinkError("invalid_argument", message, "Leave one of them out.")

    @property
    def is_fixtures(self) -> bool:
        return self.show == "fixtures"


async def search_markets(context: Context, asked: Browsing, limit: int) -> Markets:
    asked.refuse_mixed()
    _, node = polymarket(context)
    gaps, now = Gaps(node.chain.id), context.plans.now()
    rows: list[FoundMarket] = []
    groups: list[EventRow] | None = None
    if asked.related_to:
        rows, cut = await _related(node, await find_market(node, asked.related_to), gaps), True
    elif asked.event:
        event = await events.find_event(node, asked.event)
        rows, cut = [_found(it) for it in event.trading()], False
        _note_left_out(gaps, tradable(event.entries)[1])
    elif asked.show in ("events", "fixtures"):
        groups, cut = await _events(node, asked, now, gaps)
    else:
        found = await search(node, asked.text, asked.category, asked.sort, now, asked.period)
        rows, cut = [_found(it, asked.period) for it in found.rows], found.cut
        _note_left_out(gaps, found.unreadable)
    count = len(rows if groups is None else groups)
    result = Markets(
        markets=rows[:limit],
        events=None if groups is None else groups[:limit],
        sample=Sample(size=min(count, limit), cut=cut or count > limit),
        gaps=gaps.listed(),
    )
    if limit > USUAL_LIMIT:
        return result
    return fitted(result, node.chain.id, result.markets, result.events)


async def _events(node: Node, asked: Browsing, now: int, gaps: Gaps) -> tuple[list[EventRow], bool]:
    if asked.is_fixtures:
        found = await events.read_fixtures(node, asked.category, now)
        words = (asked.text or "").casefold().split()
        kept = [it for it in found.rows if all(word in it.title.casefold() for word in words)]
    else:
        sort = asked.sort or ("volume" if asked.period else None)
        found = await events.search_events(
            node, asked.text, asked.category, sort, asked.period or "day", now
        )
        kept = found.rows
    gaps.left_out("Events", found.unreadable)
    return [_event(it) for it in kept], found.cut


async def _related(node: Node, market: Market, gaps: Gaps) -> list[FoundMarket]:
    siblings, similar = await asyncio.gather(
        gaps.around("Its event", events.in_same_event(node, market)),
        gaps.around("Its categories", events.in_same_categories(node, market)),
    )
    rows = {it.id: _found(it, relation="same_event") for it in siblings or ()}
    for it in similar or ():
        rows.setdefault(it.id, _found(it, relation="same_category"))
    return list(rows.values())


def _note_left_out(gaps: Gaps, count: int) -> None:
    if count:
        gaps.add(f"Markets left out because Wetink cannot read or trade them: {count}.")


def _found(
    market: Market, period: Period | None = None, relation: str | None = None
) -> FoundMarket:
    trend = period and Trend(
        volume_usd=whole_dollars(market.volume_in(period)),
        price_change=figure(market.change_in(period)),
    )
    return FoundMarket(**dict(market_row(market)), trend=trend, relation=relation)


def _event(event: Event) -> EventRow:
    markets = event.trading()
    return EventRow(
        event=event.slug,
        title=event.title,
        starts_at=timestamp(events.seconds(event.start_time)) if event.start_time else None,
        volume_24h_usd=whole_dollars(event.volume_24h),
        markets_trading=len(markets),
        busiest=[
            EventMarket(
                market=it.handle,
                label=it.group_item_title or it.question,
                outcome=it.outcomes[0],
                price=figure(it.outcome_prices[0]) if it.outcome_prices else None,
            )
            for it in markets[:MOST_IN_EVENT]
        ],
    )
