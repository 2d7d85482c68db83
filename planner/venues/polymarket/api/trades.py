"""Any wallet's trades, from the Data API. It can lag, and it does not give their fees."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from planner.chains.evm.rpc.node import Node
from planner.venues.polymarket.api.data import LAST_TIMESTAMP, InMarket
from planner.venues.polymarket.api.pages import Listed, read_list
from planner.venues.polymarket.api.replies import Millionths, Sentence
from planner.venues.polymarket.markets import ONE


class Fill(InMarket):
    """One order can be many of these, and they can share a transaction."""

    side: Annotated[Literal["buy", "sell"], BeforeValidator(lambda text: str(text).lower())]
    # In shares.
    size: Annotated[Millionths, Field(gt=0)]
    price: Annotated[Millionths, Field(gt=0, le=ONE)]
    timestamp: int = Field(ge=0, lt=LAST_TIMESTAMP)
    transaction_hash: Sentence = ""

    @property
    def cash(self) -> int:
        return self.size * self.price // ONE


async def read_trades(
    node: Node, wallet: str, most: int = 100, since: int | None = None
) -> Listed[Fill]:
    """The newest first, with the fills of resting orders. `since` is the first second to count."""
    # Unless it is asked, the list leaves out a maker's fills, and goes back only three years.
    query = {"user": wallet, "taker_only": "false", "start": str(since or 1)}
    found = await read_list(node, Fill, "/v2/trades", query, most)
    rows = [it for it in found.rows if it.timestamp >= (since or 0)]
    return Listed(sorted(rows, key=lambda it: -it.timestamp), found.cut, found.unreadable)
