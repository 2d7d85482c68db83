"""Gamma's events, which group markets: by search, by name, as fixtures, and around one market."""

import asyncio
import re
from collections import Counter
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.http.services import Query
from planner.text import quoted, timestamp
from planner.values import OrNone, Record
from planner.venues.polymarket.api.gamma import SLUG, Market, last_part
from planner.venues.polymarket.api.paced import GAMMA, ask, ask_if_there
from planner.venues.polymarket.api.pages import Listed
from planner.venues.polymarket.api.replies import Millionths, Row, Sentence, readable
from planner.venues.polymarket.api.search import (
    ORDERS,
    VERSIONS,
    Sort,
    Tag,
    busiest,
    find_tag,
    matching_events,
    tradable,
)
from planner.venues.polymarket.api.traders import Period

PAGE = 25
MOST_TAGS = 3
# A game that started this long ago may still be on.
UNDER_WAY_SECONDS, AHEAD_SECONDS = 6 * 3_600, 7 * 86_400


class Event(Record, Row):
    slug: Sentence
    title: Sentence = ""
    entries: list[object] = Field(default_factory=list, alias="markets")
    neg_risk: bool | None = None
    # More outcomes may still be added.
    neg_risk_augmented: bool | None = None
    volume_24h: Annotated[Millionths | None, OrNone] = Field(default=None, alias="volume24hr")
    start_time: Annotated[datetime | None, OrNone] = None
    end_date: Annotated[datetime | None, OrNone] = None

    def trading(self) -> list[Market]:
        """The busiest first."""
        return sorted(tradable(self.entries)[0], key=lambda it: -(it.volume_24h or 0))


class _Events(BaseModel):
    events: list[object]
    next_cursor: str | None = None


class Sport(Row):
    sport: str
    series: str


async def find_event(node: Node, typed: str) -> Event:
    slug = last_part(typed).lower()
    path = f"/events/{slug}" if slug.isdecimal() else f"/events/slug/{slug}"
    event: Event | None = None
    if re.fullmatch(SLUG, slug):
        event = await ask_if_there(node, GAMMA, Event, path)
    if event is None:
        hint = 'search_markets with show="events" gives their slugs.'
        raise WetinkError("unknown_event", f"There is no event {quoted(typed)}.", hint)
    return event


async def search_events(
    node: Node, text: str | None, category: str | None, sort: Sort | None, period: Period, now: int
) -> Listed[Event]:
    slug, tag_id = await find_tag(node, category) if category else (None, None)
    if text:
        found = _read(*await matching_events(node, text, slug))
    else:
        # An event's lifetime volume goes by another name than a market's.
        query = {"order": "volume" if period == "all" else ORDERS[period]}
        if sort == "ending_soon":
            query = {"order": "endDate", "ascending": "true", "end_date_min": timestamp(now)}
        found = await _listed(node, query | ({"tag_id": tag_id} if tag_id else {}))
    events = found.rows
    if sort == "ending_soon":
        events = sorted(
            (it for it in events if seconds(it.end_date) > now), key=lambda it: seconds(it.end_date)
        )
    elif sort and text:
        events.sort(key=lambda it: -sum(each.volume_in(period) or 0 for each in it.trading()))
    return Listed(events, found.cut, found.unreadable)


async def read_fixtures(node: Node, league: str | None, now: int) -> Listed[Event]:
    """The week's busiest games, the earliest first. A league's code is tried before a category."""
    first, last = now - UNDER_WAY_SECONDS, now + AHEAD_SECONDS
    query: dict[str, str | list[str]] = {
        "order": ORDERS["day"],
        "start_time_min": timestamp(first),
        "start_time_max": timestamp(last),
    }
    sports = await read_sports(node) if league else []
    named = [it.series for it in sports if it.sport.lower() == (league or "").strip().lower()]
    if series := re.findall(r"[0-9]{1,12}", ",".join(named)):
        query["series_id"] = series[:PAGE]
    else:
        query["tag_id"] = (await find_tag(node, league or "sports"))[1]
    found = await _listed(node, query)
    games = [it for it in found.rows if first <= seconds(it.start_time) <= last]
    return Listed(sorted(games, key=lambda it: seconds(it.start_time)), found.cut, found.unreadable)


async def read_sports(node: Node) -> list[Sport]:
    return readable(Sport, await ask(node, GAMMA, list[object], "/sports"))


async def in_same_event(node: Node, market: Market) -> list[Market]:
    if not (slug := market.event_slug):
        return []
    return [it for it in (await find_event(node, slug)).trading() if it.id != market.id]


async def in_same_categories(node: Node, market: Market) -> list[Market]:
    """Those that share the most of its tags first."""
    if not market.id.isdecimal():
        return []
    tags = readable(Tag, await ask(node, GAMMA, list[object], f"/markets/{market.id}/tags"))
    lists = await asyncio.gather(*(busiest(node, tag.id) for tag in tags[:MOST_TAGS]))
    shared = Counter(it.id for found in lists for it in found)
    others = {it.id: it for found in lists for it in found if it.id != market.id}
    return sorted(others.values(), key=lambda it: (-shared[it.id], -(it.volume_24h or 0)))


def seconds(moment: datetime | None) -> int:
    return int(moment.timestamp()) if moment else 0


async def _listed(node: Node, query: Query) -> Listed[Event]:
    usual = {"closed": "false", "limit": str(PAGE), "ascending": "false", "version": VERSIONS}
    page: _Events = await ask(node, GAMMA, _Events, "/events/keyset", {**usual, **query})
    return _read(page.events, bool(page.next_cursor))


def _read(entries: list[object], cut: bool) -> Listed[Event]:
    events = readable(Event, entries)
    return Listed([it for it in events if it.trading()], cut, len(entries) - len(events))
