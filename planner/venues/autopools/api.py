"""The APR service and the subgraph, each reply bounded and turned into plain values."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, Field, OnErrorOmit

from planner.chains.evm.abi.records import Account
from planner.chains.evm.rpc.node import Node
from planner.http.services import ServiceError
from planner.products.vaults.insights import (
    MOST_APY_PERCENT,
    Change,
    Kind,
    PricePoint,
    Trail,
    Yield,
)
from planner.products.vaults.interface import VaultTokens
from planner.text import moment
from planner.values import MAX_UINT256, Record

T = TypeVar("T")

PAGE_ROWS = 1_000
MOST_PAGES = 5
YEAR_2100 = 4_102_444_800

Percent = Annotated[
    Decimal, Field(ge=-100, le=MOST_APY_PERCENT), AfterValidator(lambda value: round(value, 6))
]
Unsigned = Annotated[int, Field(ge=0, le=MAX_UINT256)]
Signed = Annotated[int, Field(ge=-MAX_UINT256, le=MAX_UINT256)]
Seconds = Annotated[int, Field(ge=0, le=YEAR_2100)]


class _Reward(Record):
    reward_apy: Percent


class _Pool(Record):
    id: Account
    base_apy: Percent
    rewards: list[_Reward] | None = Field(default=None, max_length=20)


class _Listing(Record):
    # One pool's rubbish does not cost the others their figures.
    autopools: list[OnErrorOmit[_Pool]]


class _Day(Record):
    timestamp: Seconds
    nav: Unsigned
    total_supply: Unsigned
    autopool_apy: Signed | None = None


class _Item(Record):
    share_change: Signed
    asset_change: Signed
    staked: bool


class _BalanceChange(Record):
    id: str
    vault_address: Account
    timestamp: Seconds
    items: list[_Item] = Field(max_length=100)


class _Reply(Record, Generic[T]):
    data: dict[str, list[T]] = Field(min_length=1, max_length=1)
    # A reply with errors may lack rows.
    errors: list[Any] | None = Field(default=None, max_length=0)


async def pool_yields(node: Node) -> dict[str, Yield]:
    listing: _Listing = await node.services.ask("apr", _Listing)
    return {pool.id: _yield(pool) for pool in listing.autopools}


async def pool_days(node: Node, vault: VaultTokens, days: int) -> list[PricePoint]:
    where = {"id_contains_nocase": vault.share.address.lower()}
    fields = "timestamp nav totalSupply autopoolApy"
    rows: list[_Day] = await _newest(node, _Reply[_Day], "AutopoolDayData", fields, where, days)
    points = [_point(row, vault) for row in rows if row.total_supply]
    return sorted(points, key=lambda point: point.timestamp)


async def balance_changes(node: Node, holder: str) -> Trail:
    """Pages by time, since a new row would shift pages that are counted from the top."""
    entity, shape = "UserAutopoolBalanceChange", _Reply[_BalanceChange]
    fields = "id vaultAddress timestamp items { shareChange assetChange staked }"
    where = {"walletAddress": holder.lower()}
    rows: dict[str, _BalanceChange] = {}
    stop = "Wetink reads no more pages than that"
    for _ in range(MOST_PAGES):
        try:
            page = await _newest(node, shape, entity, fields, where, PAGE_ROWS)
        except ServiceError:
            if not rows:
                raise
            stop = "the next page failed"
            break
        rows |= {row.id: row for row in page}
        if len(page) < PAGE_ROWS:
            has = (
                "All that the subgraph has" if rows else "The subgraph has nothing for this wallet"
            )
            return Trail(_changes(rows), True, f"{has}. It may lag the chain.")
        where["timestamp_lte"] = str(min(row.timestamp for row in page))
    reached = moment(int(where["timestamp_lte"]))
    return Trail(_changes(rows), False, f"The subgraph was read back to {reached} only: {stop}.")


async def _newest(
    node: Node, shape: object, entity: str, fields: str, where: dict[str, str], count: int
) -> list[Any]:
    query = (
        f"query($first: Int, $where: {entity}_filter, $orderBy: {entity}_orderBy, "
        f"$orderDirection: OrderDirection) {{ {entity[0].lower()}{entity[1:]}s(first: $first, "
        f"where: $where, orderBy: $orderBy, orderDirection: $orderDirection) {{ {fields} }} }}"
    )
    variables = {"first": count, "where": where, "orderBy": "timestamp", "orderDirection": "desc"}
    reply = await node.services.ask("subgraph", shape, {"query": query, "variables": variables})
    (rows,) = reply.data.values()
    return list(rows[:count])


def _yield(pool: _Pool) -> Yield:
    rewards = None
    if pool.rewards is not None:
        rewards = sum((each.reward_apy for each in pool.rewards), Decimal(0))
    return Yield(pool.base_apy, rewards, "Auto Finance's API")


def _point(row: _Day, vault: VaultTokens) -> PricePoint:
    apy = None
    if row.autopool_apy is not None:
        apy = Decimal(row.autopool_apy * 100) / 10**vault.asset.decimals
    price = row.nav * 10**vault.share.decimals // row.total_supply
    apy = apy if abs(apy or 0) <= MOST_APY_PERCENT else None
    return PricePoint(row.timestamp, price, apy, "Auto Finance's records")


def _changes(rows: dict[str, _BalanceChange]) -> list[Change]:
    return [change for row in reversed(rows.values()) for change in _row_changes(row)]


def _row_changes(row: _BalanceChange) -> Iterator[Change]:
    for item in row.items:
        if item.share_change:
            shares, assets = abs(item.share_change), abs(item.asset_change) or None
            yield Change(row.vault_address, row.timestamp, _kind(item), shares, assets)


def _kind(item: _Item) -> Kind:
    """The schema does not give the signs. They are taken to follow the wallet's own balance."""
    gained = item.share_change > 0
    if item.staked:
        return "unstake" if gained else "stake"
    if item.asset_change:
        return "deposit" if gained else "withdraw"
    return "transfer_in" if gained else "transfer_out"
