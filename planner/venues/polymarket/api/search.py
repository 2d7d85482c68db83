"""Searching Gamma for markets that are trading now."""

import asyncio
import math
import re
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.http.services import ServiceError
from planner.text import clean, quoted, timestamp
from planner.venues.polymarket.api.gamma import NOT_FOUND, Market
from planner.venues.polymarket.api.replies import Handle, readable

Sort = Literal["volume", "ending_soon"]

# More than is ever shown, since some will not be trading.
PAGE = 50
MOST_EVENTS = 20


class _Listing(BaseModel):
    # Read one by one, so that one odd market does not hide the rest.
    markets: list[object]


class _Label(BaseModel):
    slug: str | None = None


class _Event(BaseModel):
    markets: list[object] | None = None
    tags: list[_Label] | None = None

    def may_be_in(self, tag_slug: str | None) -> bool:
        """Gamma ignores a filter that it does not know, without saying so."""
        return not (tag_slug and self.tags) or _Label(slug=tag_slug) in self.tags


class _Matches(BaseModel):
    events: list[_Event] | None = None


class _Tag(BaseModel):
    id: Annotated[Handle, Field(coerce_numbers_to_str=True)]


async def search(
    node: Node, text: str | None, category: str | None, sort: Sort | None, now: int
) -> tuple[list[Market], int]:
    """The markets in order, and how many entries were unreadable or of an unsupported kind."""
    slug, tag_id = await _find_tag(node, category) if category else (None, None)
    entries = await (_matching(node, text, slug) if text else _listed(node, tag_id, sort, now))
    read = list(filter(_is_supported, readable(Market, entries)))
    markets = list({it.id: it for it in read if it.is_trading}.values())
    if sort == "ending_soon":
        markets = sorted((it for it in markets if now < _end(it) < math.inf), key=_end)
    elif sort or not text:
        markets.sort(key=lambda it: -(it.volume_24h or 0))
    return markets, len(entries) - len(read)


async def _listed(node: Node, tag_id: str | None, sort: Sort | None, now: int) -> list[object]:
    query = {"closed": "false", "limit": str(PAGE), "order": "volume24hr", "ascending": "false"}
    if sort == "ending_soon":
        query |= {"order": "endDate", "ascending": "true", "end_date_min": timestamp(now)}
    if tag_id:
        query["tag_id"] = tag_id
    # Without a version, Gamma may list only the older system's markets.
    pages: list[_Listing] = await asyncio.gather(
        *(
            node.services.ask(
                "polymarket_gamma", _Listing, path="/markets/keyset", query=query | {"version": it}
            )
            for it in ("v1", "v2")
        )
    )
    return [entry for page in pages for entry in page.markets]


async def _matching(node: Node, text: str, tag_slug: str | None) -> list[object]:
    query = {"q": clean(text, 200), "limit_per_type": str(MOST_EVENTS), "events_status": "active"}
    if tag_slug:
        query["events_tag"] = tag_slug
    found: _Matches = await node.services.ask(
        "polymarket_gamma", _Matches, path="/public-search", query=query
    )
    events = [event for event in found.events or () if event.may_be_in(tag_slug)]
    return [entry for event in events for entry in event.markets or ()]


async def _find_tag(node: Node, typed: str) -> tuple[str, str]:
    if slug := "-".join(re.findall(r"[a-z0-9]+", typed[:80].lower())):
        try:
            tag: _Tag = await node.services.ask("polymarket_gamma", _Tag, path=f"/tags/slug/{slug}")
        except ServiceError as error:
            if error.status not in NOT_FOUND:
                raise
        else:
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
