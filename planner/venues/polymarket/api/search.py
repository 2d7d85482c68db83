"""Searching Gamma for markets that are trading now."""

import math
import re
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.text import clean, quoted, timestamp
from planner.venues.polymarket.api.gamma import Market
from planner.venues.polymarket.api.paced import GAMMA, ask, ask_if_there
from planner.venues.polymarket.api.pages import Listed
from planner.venues.polymarket.api.replies import Handle, Row, readable
from planner.venues.polymarket.api.traders import Period

Sort = Literal["volume", "ending_soon"]

# More than is ever shown, since some will not be trading.
PAGE = 100
MOST_EVENTS = 20
# Without a version, Gamma lists only the older system's markets.
VERSIONS = ("v1", "v2")
ORDERS = {"day": "volume24hr", "week": "volume1wk", "month": "volume1mo", "all": "volumeNum"}


class Listing(BaseModel):
    # Read one by one, so that one odd market does not hide the rest.
    markets: list[object]
    next_cursor: str | None = None


class _Label(BaseModel):
    slug: str | None = None


class _Event(BaseModel, extra="allow"):
    markets: list[object] | None = None
    tags: list[_Label] | None = None

    def may_be_in(self, tag_slug: str | None) -> bool:
        """Gamma ignores a filter that it does not know, without saying so."""
        return not (tag_slug and self.tags) or _Label(slug=tag_slug) in self.tags


class _Paging(BaseModel):
    more: bool = Field(default=False, alias="hasMore")


class _Matches(BaseModel):
    events: list[_Event] | None = None
    pagination: _Paging | None = None


class Tag(Row):
    id: Annotated[Handle, Field(coerce_numbers_to_str=True)]


async def search(
    node: Node,
    text: str | None,
    category: str | None,
    sort: Sort | None,
    now: int,
    period: Period | None = None,
) -> Listed[Market]:
    """In order. Those of an unsupported kind count as unreadable."""
    slug, tag_id = await find_tag(node, category) if category else (None, None)
    if text:
        events, cut = await _matching(node, text, slug)
        entries = [entry for event in events for entry in event.markets or ()]
    else:
        order = {"order": ORDERS[period or "day"]}
        if sort == "ending_soon":
            order = {"order": "endDate", "ascending": "true", "end_date_min": timestamp(now)}
        entries, cut = await _listed(node, tag_id, order)
    markets, left_out = tradable(entries)
    if sort == "ending_soon":
        markets = sorted((it for it in markets if now < _end(it) < math.inf), key=_end)
    elif sort or period or not text:
        markets.sort(key=lambda it: -(it.volume_in(period or "day") or 0))
    return Listed(markets, cut, left_out)


async def busiest(node: Node, tag_id: str) -> list[Market]:
    entries, _ = await _listed(node, tag_id, {"order": ORDERS["day"]})
    return tradable(entries)[0]


def tradable(entries: list[object]) -> tuple[list[Market], int]:
    """Those that are trading, and how many were unreadable or of an unsupported kind."""
    read = list(filter(_is_supported, readable(Market, entries)))
    return list({it.id: it for it in read if it.is_trading}.values()), len(entries) - len(read)


async def matching_events(node: Node, text: str, tag_slug: str | None) -> tuple[list[object], bool]:
    events, cut = await _matching(node, text, tag_slug)
    return [event.model_dump() for event in events], cut


async def _listed(
    node: Node, tag_id: str | None, order: dict[str, str]
) -> tuple[list[object], bool]:
    query = {"closed": "false", "limit": str(PAGE), "ascending": "false", **order}
    if tag_id:
        query["tag_id"] = tag_id
    page: Listing = await ask(
        node, GAMMA, Listing, "/markets/keyset", {**query, "version": VERSIONS}
    )
    return page.markets, bool(page.next_cursor)


async def _matching(node: Node, text: str, tag_slug: str | None) -> tuple[list[_Event], bool]:
    query = {"q": clean(text, 200), "limit_per_type": str(MOST_EVENTS), "events_status": "active"}
    if tag_slug:
        query["events_tag"] = tag_slug
    found: _Matches = await ask(node, GAMMA, _Matches, "/public-search", query)
    events = [event for event in found.events or () if event.may_be_in(tag_slug)]
    return events, bool(found.pagination and found.pagination.more)


async def find_tag(node: Node, typed: str) -> tuple[str, str]:
    """Its slug and its id."""
    slug = "-".join(re.findall(r"[a-z0-9]+", typed[:80].lower()))
    if slug and (tag := await ask_if_there(node, GAMMA, Tag, f"/tags/slug/{slug}")):
        return slug, tag.id
    raise WetinkError(
        "unknown_category",
        f"Polymarket has no category {quoted(typed)}.",
        "Try a broad one, such as politics, sports or crypto, or give the words as `text`.",
    )


def _is_supported(market: Market) -> bool:
    with suppress(WetinkError):
        return bool(market.ref())
    return False


def _end(market: Market) -> float:
    return market.end_date.timestamp() if market.end_date else math.inf
