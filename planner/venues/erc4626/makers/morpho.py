"""Morpho's GraphQL API, which keeps its two versions of vaults in separate lists.

Fields are from @morpho-org/blue-api-sdk 2.17.3, except `listed`, `sharePriceNumber` and the APYs,
which are newer and were taken from queries that others published in 2026.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, Field, OnErrorOmit

from planner.chains.evm.abi.records import Account
from planner.chains.evm.rpc.node import Node
from planner.http import graphql
from planner.http.cache import BriefCache
from planner.http.graphql import Fields, fields
from planner.products.vaults.insights import DAY_SECONDS, YEAR_DAYS, PricePoint, Slice, Yield
from planner.products.vaults.interface import VaultTokens
from planner.products.vaults.offers import Offer
from planner.products.vaults.risk import MakersWarning
from planner.values import Record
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

SERVICE = "morpho"
SOURCE = "Morpho's API"
PAGE_ROWS = 100
MOST_PAGES = 5
# Rewards are left out, since they are paid in other tokens and Wetink cannot claim them.
FIGURES = "netApyExcludingRewards avgNetApyExcludingRewards totalAssetsUsd"
COMMON = fields(
    "address name symbol creationTimestamp",
    asset=fields("address symbol"),
    warnings=fields("type level"),
)
ADAPTER_NAMES = {"MetaMorpho": "Another Morpho vault", "MorphoMarketV1": "Morpho markets"}


@dataclass(frozen=True)
class Version:
    many: str
    one: str
    summary: Fields
    allocation: Fields
    price: str


V1 = Version(
    "vaults",
    "vaultByAddress",
    COMMON | fields(state=fields(FIGURES), liquidity=fields("underlying")),
    fields(
        state=fields(
            allocation=fields("supplyAssets", market=fields(collateralAsset=fields("symbol")))
        )
    ),
    "sharePriceNumber",
)
V2 = Version(
    "vaultV2s",
    "vaultV2ByAddress",
    COMMON | fields(f"{FIGURES} liquidity"),
    fields("idleAssets", adapters=fields(items=fields("address type assets"))),
    "sharePrice",
)


def _in_state(name: str) -> Any:
    """V1 keeps in `state` what V2 has at the top."""
    return Field(default=None, validation_alias=AliasChoices(AliasPath("state", name), name))


class _Warning(Record):
    type: Name
    level: str


class _Asset(Record):
    address: Account
    symbol: Maybe[Name] = None


class _Vault(Record):
    address: Account
    name: Maybe[Name] = None
    symbol: Maybe[Name] = None
    asset: Maybe[_Asset] = None
    creation_timestamp: Maybe[Seconds] = None
    warnings: Maybe[list[_Warning]] = None
    apy: Maybe[Percent] = _in_state("netApyExcludingRewards")
    recent_apy: Maybe[Percent] = _in_state("avgNetApyExcludingRewards")
    usd: Maybe[Dollars] = _in_state("totalAssetsUsd")
    liquidity: Maybe[Units] = Field(
        default=None,
        validation_alias=AliasChoices(AliasPath("liquidity", "underlying"), "liquidity"),
    )


class _Page(Record):
    items: list[Maybe[_Vault]] = Field(max_length=PAGE_ROWS)


class _Market(Record):
    # Null for the market that holds a vault's idle assets.
    collateral_asset: dict[str, Name] | None


class _Supply(Record):
    supply_assets: Units
    market: Maybe[_Market] = None


class _Adapter(Record):
    assets: Units
    address: Maybe[Account] = None
    type: Maybe[Name] = None


class _Markets(Record):
    supplies: Annotated[list[_Supply], Field(max_length=MOST_SLICES)] = Field(
        validation_alias=AliasPath("state", "allocation")
    )


class _Adapters(Record):
    idle_assets: Units
    adapters: Annotated[list[_Adapter], Field(max_length=MOST_SLICES)] = Field(
        validation_alias=AliasPath("adapters", "items")
    )


class _Point(Record):
    x: Seconds
    y: Price


class _History(Record):
    historical_state: dict[str, list[OnErrorOmit[_Point]]] = Field(min_length=1, max_length=1)


class MorphoApi:
    source = SOURCE

    def __init__(self, version: Version) -> None:
        self._version = version
        self._cache = BriefCache(CACHE_SECONDS)
        # The fields that the server has refused, for `wetink check`.
        self.dropped: set[str] = set()

    async def entries(self, node: Node, vaults: Sequence[str]) -> Mapping[str, Entry]:
        addresses = json.dumps(sorted(each.lower() for each in vaults))
        rows = await self._listed(node, f"address_in: {addresses}")
        return {row.address: _entry(row) for row in rows}

    async def offers(self, node: Node) -> Sequence[Offer]:
        return [
            Offer(
                address=row.address,
                symbol=row.symbol,
                name=row.name,
                asset_address=row.asset.address,
                asset_symbol=row.asset.symbol,
                usd=row.usd,
                earns=_yield(row),
                warnings=_warnings(row),
                source=SOURCE,
            )
            for row in await self._listed(node, "listed: true")
            if row.asset
        ]

    async def destinations(self, node: Node, vault: str) -> Sequence[Slice]:
        wanted = self._version.allocation
        if self._version is V1:
            markets: _Markets = await self._one(node, vault, _Markets, wanted)
            return [
                Slice(_market_name(each.market), None, int(each.supply_assets), "morpho")
                for each in markets.supplies
            ]
        found: _Adapters = await self._one(node, vault, _Adapters, wanted)
        places = [
            Slice(ADAPTER_NAMES.get(it.type or "", "An adapter"), it.address, int(it.assets))
            for it in found.adapters
        ]
        return [*places, Slice("Idle", None, int(found.idle_assets))]

    async def prices(self, node: Node, vault: VaultTokens) -> Sequence[PricePoint]:
        # From midnight, so that the query is the same all day, and is cached.
        start = (node.now() // DAY_SECONDS - YEAR_DAYS) * DAY_SECONDS
        series = f"{self._version.price}(options: {{startTimestamp: {start}, interval: DAY}})"
        wanted = fields(historicalState={series: fields("x y")})
        found: _History = await self._one(node, vault.share.address, _History, wanted)
        (points,) = found.historical_state.values()
        return daily_prices(((each.x, each.y) for each in points), vault, node.now(), SOURCE)

    async def _listed(self, node: Node, where: str) -> list[_Vault]:
        """The largest first."""
        rows: dict[str, _Vault] = {}
        for skip in range(0, MOST_PAGES * PAGE_ROWS, PAGE_ROWS):
            root = (
                f"{self._version.many}(first: {PAGE_ROWS}, skip: {skip}, orderBy: TotalAssetsUsd, "
                f"orderDirection: Desc, where: {{chainId_in: [{node.chain.id}], {where}}})"
            )
            page: _Page = await self._ask(node, _Page, root, fields(items=self._version.summary))
            if page.items and not any(page.items):
                raise node.services.failed(SERVICE, "listed no vault in a usable form")
            rows |= {row.address: row for row in page.items if row}
            if len(page.items) < PAGE_ROWS:
                break
        return list(rows.values())

    async def _one(self, node: Node, vault: str, shape: object, wanted: Fields) -> Any:
        root = f'{self._version.one}(address: "{vault.lower()}", chainId: {node.chain.id})'
        return await self._ask(node, shape, root, wanted)

    async def _ask(self, node: Node, shape: object, root: str, wanted: Fields) -> Any:
        answer = await self._cache.get(
            (root, str(wanted)),
            node.now(),
            lambda: graphql.query(node.services, SERVICE, shape, root, wanted),
        )
        self.dropped |= answer.dropped
        return answer.value


def _entry(row: _Vault) -> Entry:
    liquidity = None if row.liquidity is None else int(row.liquidity)
    return Entry(_yield(row), row.creation_timestamp, _warnings(row), liquidity)


def _yield(row: _Vault) -> Yield | None:
    for apy, which in ((row.apy, "the rate now"), (row.recent_apy, "a recent average")):
        if apy is not None:
            return Yield(apy, None, f"{SOURCE}: {which}, after fees and without rewards")
    return None


def _warnings(row: _Vault) -> list[MakersWarning] | None:
    if row.warnings is None:
        return None
    return [
        MakersWarning("red" if each.level == "RED" else "yellow", each.type.replace("_", " "))
        for each in row.warnings
        if each.level != "GREEN"
    ]


def _market_name(market: _Market | None) -> str:
    if market is None:
        return "A market"
    if market.collateral_asset is None:
        return "Idle"
    return f"Lent against {market.collateral_asset.get('symbol') or 'a token'}"
