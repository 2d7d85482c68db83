"""Polymarket's Data API: a wallet's positions and an outcome's past prices. It can lag."""

import asyncio
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.text import decimal
from planner.values import OrNone
from planner.venues.polymarket.api.paced import DATA, ask_if_there
from planner.venues.polymarket.api.pages import read_entries
from planner.venues.polymarket.api.replies import (
    Entries,
    Millionths,
    Name,
    Row,
    Sentence,
    Signed,
    TokenId,
    readable,
)
from planner.venues.polymarket.build.amounts import LOT
from planner.venues.polymarket.contracts import DECIMALS
from planner.venues.polymarket.markets import ONE

MOST_ENTRIES = 2_000
Window = Literal["1h", "6h", "1d", "1w", "1m", "max"]
# None is finer than what Polymarket keeps for that long, which would give a sparse page.
BUCKET_SECONDS = {"1h": 60, "6h": 300, "1d": 1_800, "1w": 43_200, "1m": 43_200, "max": 86_400}
LAST_TIMESTAMP = 2**33
# Unless it is asked, the list leaves out archived markets, and anything under 0.1 share.
UNFILTERED = {"include_archived": "true", "filter_amount": decimal(LOT, DECIMALS)}

# The newer system's condition ids are a byte shorter.
Condition = Annotated[str, StringConstraints(pattern=r"^0x[0-9a-fA-F]{62}([0-9a-fA-F]{2})?$")]


class InMarket(Row):
    """What a position and a trade both say of their outcome."""

    token_id: TokenId
    condition_id: Condition
    # None in place of 999, which stands for an outcome that Polymarket could not label.
    outcome_index: Annotated[Annotated[int, Field(ge=0, le=1)] | None, OrNone] = None
    title: Sentence | None = None
    slug: Sentence | None = None
    event_slug: Sentence | None = None
    outcome: Name | None = None

    @property
    def condition(self) -> str:
        return self.condition_id.lower().ljust(66, "0")

    @property
    def handle(self) -> str:
        """What finds the market again: a slug that was cut short would not."""
        return self.slug if self.slug and "…" not in self.slug else self.condition


class Holding(InMarket):
    current_size: Millionths
    # Without fees.
    avg_price: Millionths | None = None
    # What the shares that are still held cost with the fees for buying them, and those fees.
    total_cost_usdc: Millionths | None = None
    entry_fees_usdc: Millionths | None = None
    current_price: Annotated[Annotated[Millionths, Field(le=ONE)] | None, OrNone] = None
    realized_pnl: Signed | None = None
    # True of a lost position too.
    redeemable: bool | None = None

    @property
    def is_v2(self) -> bool:
        """There an id is its condition and one byte. In the older system it is a hash."""
        return int(self.token_id) >> 8 == int(self.condition[:64], 16)


class Point(Row):
    timestamp: int = Field(ge=0, lt=LAST_TIMESTAMP)
    price: Millionths


class _Points(BaseModel):
    data: Entries


async def read_holdings(node: Node, wallet: str) -> tuple[list[Holding], int]:
    """The positions, and how many more entries could not be read."""
    lists = await asyncio.gather(
        *(
            _all(node, "/v2/positions", {"user": wallet, "status": status} | UNFILTERED)
            for status in ("OPEN", "REDEEMABLE")
        )
    )
    entries = {str(each.get("token_id")): each for found in lists for each in found}
    holdings = readable(Holding, entries.values())
    return holdings, len(entries) - len(holdings)


async def read_history(node: Node, token_id: str, window: Window = "1w") -> list[Point]:
    """Oldest first. The last point of a resolved market is its payout."""
    bucket = str(BUCKET_SECONDS[window])
    query = {"token_id": token_id, "interval": window, "bucket_seconds": bucket}
    points = readable(Point, await _all(node, "/v2/prices-history", query))
    return sorted(points, key=lambda point: point.timestamp)


async def read_price_at(node: Node, token_id: str, moment: int) -> int | None:
    query = {"token_id": token_id, "as_of": str(moment)}
    page: _Points | None = await ask_if_there(node, DATA, _Points, "/v2/prices-history", query)
    points = [it for it in readable(Point, page.data if page else ()) if it.price <= ONE]
    return max(points, key=lambda it: it.timestamp).price if points else None


async def _all(node: Node, path: str, query: dict[str, str]) -> Entries:
    entries, cut = await read_entries(node, path, query, MOST_ENTRIES)
    if cut:
        message = f"Polymarket lists more than {len(entries)} of them."
        raise WetinkError("service_unavailable", message, "Use Polymarket's own site for now.")
    return entries
