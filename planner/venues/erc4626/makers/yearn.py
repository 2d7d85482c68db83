"""Yearn's REST API, Kong. Its shapes are from yearn/kong: docs/rest.md, and the code behind it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import AliasPath, Field, OnErrorOmit, StrictBool

from planner.chains.evm.abi.records import Account
from planner.chains.evm.rpc.node import Node
from planner.http.cache import BriefCache
from planner.products.vaults.insights import (
    DAY_SECONDS,
    YEAR_DAYS,
    FeeRates,
    PricePoint,
    Slice,
    Yield,
)
from planner.products.vaults.interface import VaultTokens
from planner.products.vaults.offers import Offer
from planner.products.vaults.risk import MakersWarning
from planner.values import BPS, Record
from planner.venues.erc4626.makers.records import (
    CACHE_SECONDS,
    MOST_SLICES,
    Dollars,
    Entry,
    Maybe,
    Name,
    Percent,
    Price,
    Seconds,
    Units,
    daily_prices,
)

SERVICE = "yearn"
SOURCE = "Yearn's API"

Bps = Annotated[int, Field(ge=0, le=BPS)]


def _historical(name: str) -> Any:
    return Field(default=None, validation_alias=AliasPath("performance", "historical", name))


class _Asset(Record):
    address: Account
    symbol: Maybe[Name] = None


class _Fees(Record):
    management_fee: Bps
    performance_fee: Bps


class _Vault(Record):
    chain_id: int
    address: Account
    name: Maybe[Name] = None
    symbol: Maybe[Name] = None
    asset: Maybe[_Asset] = None
    tvl: Maybe[Dollars] = None
    weekly: Maybe[Percent] = _historical("weeklyNet")
    monthly: Maybe[Percent] = _historical("monthlyNet")
    fees: Maybe[_Fees] = None
    v3: Maybe[StrictBool] = Field(default=None, alias="v3")
    is_retired: Maybe[StrictBool] = None
    is_hidden: Maybe[StrictBool] = None
    incept_time: Maybe[Seconds] = None


class _Strategy(Record):
    address: Account
    name: Maybe[Name] = None
    current_debt: Units


class _Snapshot(Record):
    total_idle: Units
    composition: list[_Strategy] = Field(max_length=MOST_SLICES)


class _Point(Record):
    time: Seconds
    value: Price


class YearnApi:
    source = SOURCE

    def __init__(self) -> None:
        self._cache = BriefCache(CACHE_SECONDS)

    async def entries(self, node: Node, vaults: Sequence[str]) -> Mapping[str, Entry]:
        return {
            row.address: Entry(_yield(row), row.incept_time, _warnings(row), fees=_fees(row))
            for row in await self._listed(node)
            if row.address in vaults
        }

    async def offers(self, node: Node) -> Sequence[Offer]:
        """Its older vaults do not follow ERC-4626."""
        return [
            Offer(
                address=row.address,
                symbol=row.symbol,
                name=row.name,
                asset_address=row.asset.address,
                asset_symbol=row.asset.symbol,
                usd=row.tvl,
                earns=_yield(row),
                warnings=_warnings(row),
                source=SOURCE,
            )
            for row in await self._listed(node)
            if row.asset and row.v3 and not (row.is_retired or row.is_hidden)
        ]

    async def destinations(self, node: Node, vault: str) -> Sequence[Slice]:
        path = f"/snapshot/{node.chain.id}/{vault.lower()}"
        found: _Snapshot = await self._ask(node, _Snapshot, path)
        places = [
            Slice(each.name or "A strategy", each.address, int(each.current_debt))
            for each in found.composition
        ]
        return [*places, Slice("Idle", None, int(found.total_idle))]

    async def prices(self, node: Node, vault: VaultTokens) -> Sequence[PricePoint]:
        path = f"/timeseries/pps/{node.chain.id}/{vault.share.address.lower()}"
        points: list[_Point] = await self._ask(node, list[OnErrorOmit[_Point]], path)
        start = node.now() - (YEAR_DAYS + 1) * DAY_SECONDS
        series = ((each.time, each.value) for each in points if each.time >= start)
        return daily_prices(series, vault, node.now(), SOURCE)

    async def _listed(self, node: Node) -> list[_Vault]:
        path, query = f"/list/vaults/{node.chain.id}", {"origin": "yearn"}
        rows: list[_Vault | None] = await self._ask(node, list[Maybe[_Vault]], path, query)
        if rows and not any(rows):
            raise node.services.failed(SERVICE, "listed no vault in a usable form")
        return [row for row in rows if row and row.chain_id == node.chain.id]

    async def _ask(
        self, node: Node, shape: object, path: str, query: dict[str, str] | None = None
    ) -> Any:
        return await self._cache.get(
            path, node.now(), lambda: node.services.ask(SERVICE, shape, path=path, query=query)
        )


def _yield(row: _Vault) -> Yield | None:
    for apy, span in ((row.weekly, "week"), (row.monthly, "month")):
        if apy is not None:
            return Yield(apy, None, f"{SOURCE}: the last {span}, after fees")
    return None


def _fees(row: _Vault) -> FeeRates | None:
    fees = row.fees
    return FeeRates(fees.performance_fee, fees.management_fee, SOURCE) if fees else None


def _warnings(row: _Vault) -> list[MakersWarning] | None:
    if row.is_retired is None:
        return None
    flags = {"retired": row.is_retired, "hidden from its maker's site": row.is_hidden}
    return [MakersWarning("yellow", text) for text, raised in flags.items() if raised]
