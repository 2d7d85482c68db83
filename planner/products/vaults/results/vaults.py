"""Vaults, as a list and one in detail. A percentage is a decimal string: "5.2" is 5.2%."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from planner.products.vaults.insights import FeeRates, Yield
from planner.products.vaults.results.risk import Fees, Risk, WarningResult
from planner.products.vaults.risk import MakersWarning
from planner.text import decimal
from planner.toolkit.common import Amount, Gap

MOST_WARNINGS = 10


class Apy(BaseModel):
    total: str
    base: str
    # Paid on staked shares only. None where the source does not cover rewards.
    rewards: str | None
    source: str


class Vault(BaseModel):
    chain_id: int
    venue: str
    symbol: str
    address: str
    asset: str
    asset_address: str
    status: str
    total_assets: Amount | None
    share_price: Amount | None
    tvl_usd: str | None
    apy: Apy | None
    # None without a gap: this kind of vault has no standard way to state its fees.
    fees: Fees | None


class UnlistedVault(BaseModel):
    chain_id: int
    status: str = "unlisted"
    symbol: str | None
    name: str | None
    address: str
    asset: str
    asset_address: str
    tvl_usd: str | None
    apy: Apy | None
    warnings: list[WarningResult] | None
    source: str


class Unlisted(BaseModel):
    vaults: list[UnlistedVault]
    omitted: int
    note: str


class Vaults(BaseModel):
    vaults: list[Vault]
    # How many more matched than are shown.
    omitted: int
    # Only when asked for.
    unlisted: Annotated[Unlisted | None, Field(exclude_if=lambda it: it is None)] = None
    usd_note: str
    gaps: list[Gap]


class Allocation(BaseModel):
    name: str
    address: str | None
    exchange: str | None = None
    # In the vault's asset, also for another token.
    value: Amount
    percent: str


class Day(BaseModel):
    date: str
    # Whole assets for one share.
    share_price: str
    # The base yield.
    apy: str | None


class VaultDetail(Vault):
    # Largest first. None when unknown: `gaps` or `notes` says why.
    destinations: list[Allocation] | None
    tokens: list[Allocation] | None
    # Oldest first.
    history: list[Day] | None
    # None only where a caller has no use for it. get_vault always gives it.
    risk: Risk | None = None
    notes: list[str]
    gaps: list[Gap]


def percentage(value: Decimal) -> str:
    return decimal(round(value * 100), 2)


def apy_result(earns: Yield) -> Apy:
    return Apy(
        total=percentage(earns.total),
        base=percentage(earns.base),
        rewards=None if earns.rewards is None else percentage(earns.rewards),
        source=earns.source,
    )


def fees_result(rates: FeeRates) -> Fees:
    return Fees(
        performance_percent=decimal(rates.performance_bps, 2),
        management_percent=decimal(rates.management_bps, 2),
    )


def warning_results(warnings: Sequence[MakersWarning]) -> list[WarningResult]:
    """The gravest first, so that a flood of mild ones cannot push one out."""
    ordered = sorted(dict.fromkeys(warnings), key=lambda it: (not it.is_grave, it.level))
    return [WarningResult(level=it.level, text=it.text) for it in ordered[:MOST_WARNINGS]]
