"""Many markets' books, details or results, in few requests."""

import asyncio
from collections.abc import Iterable
from itertools import product
from typing import Annotated

from pydantic import BaseModel, Field

from planner.chains.evm.rpc.node import Node
from planner.venues.polymarket.api.data import Condition
from planner.venues.polymarket.api.gamma import Market
from planner.venues.polymarket.api.paced import CLOB, DATA, GAMMA, ask
from planner.venues.polymarket.api.replies import Row, TokenId, readable
from planner.venues.polymarket.api.search import VERSIONS, Listing
from planner.venues.polymarket.build.book import Book
from planner.venues.polymarket.markets import ONE

MOST_IDS, MOST_BOOKS = 20, 50

# Already in millionths.
Payout = Annotated[int, Field(ge=0, le=ONE)]


class _NamedBook(Book, Row):
    asset_id: TokenId


class _Resolution(Row):
    condition_id: Condition
    status: str
    payouts: tuple[Payout, Payout]


class _Resolutions(BaseModel):
    data: list[object]


async def read_books(node: Node, token_ids: Iterable[str]) -> dict[str, Book]:
    """By token id. An outcome with no book is left out."""
    bodies = [[{"token_id": it} for it in ids] for ids in _batches(token_ids, MOST_BOOKS)]
    replies = await asyncio.gather(
        *(ask(node, CLOB, list[object], "/books", body=body) for body in bodies)
    )
    return {it.asset_id: it for reply in replies for it in readable(_NamedBook, reply)}


async def read_markets(node: Node, conditions: Iterable[str]) -> dict[str, Market]:
    """By condition id, closed or not."""
    queries = [
        {"condition_ids": ids, "closed": closed, "version": VERSIONS, "limit": str(MOST_IDS)}
        for ids, closed in product(_batches(conditions, MOST_IDS), ("false", "true"))
    ]
    pages: list[Listing] = await asyncio.gather(
        *(ask(node, GAMMA, Listing, "/markets/keyset", query) for query in queries)
    )
    markets = (it for page in pages for it in readable(Market, page.markets))
    return {it.condition_id: it for it in markets if it.condition_id}


async def read_payouts(node: Node, conditions: Iterable[str]) -> dict[str, tuple[int, int]]:
    """What a share of each outcome pays, for those that have resolved."""
    replies: list[_Resolutions] = await asyncio.gather(
        *(
            ask(node, DATA, _Resolutions, "/v2/resolutions", {"condition_id": ",".join(ids)})
            for ids in _batches(conditions, MOST_IDS)
        )
    )
    return {
        it.condition_id.lower().ljust(66, "0"): it.payouts
        for reply in replies
        for it in readable(_Resolution, reply.data)
        if it.status == "resolved"
    }


def _batches(ids: Iterable[str], size: int) -> list[list[str]]:
    distinct = list(dict.fromkeys(ids))
    return [distinct[start : start + size] for start in range(0, len(distinct), size)]
