"""The operator's limits, and what is left of them. Dollars are decimal strings."""

from pydantic import BaseModel

from planner import registry
from planner.toolkit.common import Gap


@registry.extended
class Limits(BaseModel):
    """Null is no limit."""

    plan_cap_usd: str | None
    review_above_usd: str | None
    daily_budget_usd: str | None
    vault_exposure_usd: str | None
    total_exposure_usd: str | None
    allowed_vaults: list[str] | None
    max_slippage_bps: int | None
    hours: str | None
    outside_hours: str
    breaker_failures: int | None
    review_all: bool
    saved_receivers_only: bool


class Budget(BaseModel):
    # Null when something counted had no price; `left_usd` also when there is no budget.
    spent_usd: str | None
    reserved_usd: str | None
    left_usd: str | None
    resets_at: str


class VaultExposure(BaseModel):
    chain_id: int
    vault: str
    usd: str | None
    left_usd: str | None


class Exposure(BaseModel):
    usd: str | None
    left_usd: str | None
    vaults: list[VaultExposure]
    gaps: list[Gap]


@registry.extended
class PolicyStatus(BaseModel):
    profile: str
    summary: str
    limits: Limits
    # Null on a server whose callers are anonymous.
    budget: Budget | None
    # Read only when a wallet is linked and exposure is limited.
    exposure: Exposure | None
    within_hours: bool
    breaker_open: bool
    failures_since_reset: int
    # A broken config file, a restart that is due, or a figure that may have been misread.
    warnings: list[str]
