"""Vaults, as a list and one in detail. A percentage is a decimal string: "5.2" is 5.2%."""

from pydantic import BaseModel

from planner.toolkit.common import Amount, Gap


class Apy(BaseModel):
    total: str
    base: str
    # Paid on staked shares only. None where the source does not cover rewards.
    rewards: str | None
    source: str


class Fees(BaseModel):
    # Of the gains, and of the assets each year.
    performance_percent: str
    management_percent: str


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


class Vaults(BaseModel):
    vaults: list[Vault]
    # How many more matched than are shown.
    omitted: int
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
    notes: list[str]
    gaps: list[Gap]
