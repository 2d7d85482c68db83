"""What the Data API and Gamma say of any wallet: its rank, its totals and its positions."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from planner.chains.evm.abi.records import Account
from planner.chains.evm.rpc.node import Node
from planner.values import OrNone, Record
from planner.venues.polymarket.api.data import LAST_TIMESTAMP, UNFILTERED, Holding
from planner.venues.polymarket.api.paced import DATA, GAMMA, ask, ask_if_there
from planner.venues.polymarket.api.pages import Listed, read_entries, read_list
from planner.venues.polymarket.api.replies import Millionths, Name, Row, Signed, readable

Period = Literal["day", "week", "month", "all"]
Moment = Annotated[Annotated[int, Field(gt=0, lt=LAST_TIMESTAMP)] | None, OrNone]

MOST_POSITIONS = 500


class Leader(Row):
    rank: int = Field(ge=0, lt=10**9)
    user_id: Account
    pnl: Signed
    # In shares.
    volume: Millionths
    user_name: Name | None = None


class Profile(Record):
    proxy_wallet: Account | None = None
    name: Name | None = None
    pseudonym: Name | None = None


class Totals(Row):
    trade_count: int = Field(ge=0, lt=10**12)
    realized_pnl: Signed
    volume_usdc: Millionths
    fees_paid: Signed | None = None


class Stats(Row):
    markets: int = Field(alias="trades", ge=0, lt=10**12)
    join_date: Moment = None
    all_time_pnl: Totals | None = None


class Bet(Holding):
    """A position, with its whole life's figures."""

    avg_price: Millionths
    # Every share that was ever bought.
    total_size: Millionths
    current_value: Millionths
    # Realized and unrealized. The fees are already taken out.
    total_pnl: Signed
    first_entry_at: Moment = None
    last_event_at: Moment = None


@dataclass(frozen=True)
class Bets:
    """Each list has the latest activity first."""

    closed: Listed[Bet]
    # Resolved and still held, won or lost.
    unredeemed: Listed[Bet]
    # Polymarket counts the unredeemed among these.
    held: Listed[Bet]


class Holder(Row):
    proxy_wallet: Account
    amount: Millionths
    name: Name | None = None
    display_username_public: bool = False
    avg_price: Millionths | None = None
    total_pnl: Signed | None = None


class _Holders(Row):
    token_id: str
    holders: list[object]


class _Volume(Row):
    volume_usdc: Millionths


class _VolumeReply(BaseModel):
    data: _Volume


class _StatsReply(BaseModel):
    data: Stats | None


async def read_leaders(
    node: Node, period: Period, category: str | None, by: Literal["PNL", "VOLUME"], most: int
) -> Listed[Leader]:
    query = {"time_period": period, "sort_by": by, "category": category or "overall"}
    found = await read_list(node, Leader, "/v2/leaderboard", query, most)
    # Its pages can repeat a row.
    return Listed(list({it.user_id: it for it in found.rows}.values()), found.cut, found.unreadable)


async def read_profile(node: Node, address: str) -> Profile | None:
    query = {"address": address}
    profile: Profile | None = await ask_if_there(node, GAMMA, Profile, "/public-profile", query)
    return profile


async def read_stats(node: Node, wallet: str) -> Stats | None:
    reply: _StatsReply = await ask(node, DATA, _StatsReply, "/v2/user-stats", {"user": wallet})
    return reply.data


async def read_dollars_traded(node: Node, wallet: str, since: int | None) -> int:
    """From the start of that UTC day."""
    query = {"user": wallet} | ({"start": str(since)} if since else {})
    reply: _VolumeReply = await ask(node, DATA, _VolumeReply, "/v2/user-volume", query)
    return reply.data.volume_usdc


async def read_bets(node: Node, wallet: str) -> Bets:
    async def listed(status: str) -> Listed[Bet]:
        # Left to itself, the closed list starts with the biggest wins.
        query = {"user": wallet, "status": status, "sort_by": "TIMESTAMP", "sort_direction": "DESC"}
        query |= {} if status == "CLOSED" else UNFILTERED
        return await read_list(node, Bet, "/v2/positions", query, MOST_POSITIONS)

    return Bets(*await asyncio.gather(*map(listed, ("CLOSED", "REDEEMABLE", "OPEN"))))


async def read_holders(node: Node, condition_id: str, most: int) -> dict[str, Listed[Holder]]:
    """The largest, by token id. Each outcome has a group on a page, of up to `most`."""
    query = {"condition_id": condition_id, "include_pnl": "true"}
    entries, more = await read_entries(node, "/v2/holders", query, most, pages=1)
    groups = {}
    for group in readable(_Holders, entries):
        rows = sorted(readable(Holder, group.holders), key=lambda it: -it.amount)
        cut = len(rows) > most or (more and len(group.holders) >= most)
        groups[group.token_id] = Listed(rows[:most], cut, len(group.holders) - len(rows))
    return groups
