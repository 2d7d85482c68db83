"""The operator's limits: a profile, and the `[policy]` table over it."""

import re
from collections import ChainMap
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, ValidationInfo, field_validator

from planner import registry
from planner.config.catalog import ListedVault
from planner.config.policy_values import (
    DAYS,
    Usd,
    Weekday,
    Window,
    Word,
    Zone,
    lower,
    parse_dollars,
)
from planner.inputs.amounts import DEFAULT_SLIPPAGE_BPS, MOST_SLIPPAGE_BPS
from planner.text import money
from planner.values import Frozen

Profile = Literal["default", "agent", "user", "conservative"]
# Much of the world writes twenty-five thousand so.
DOTTED_THOUSANDS = re.compile(r"\$?([1-9][0-9]{0,2})\.([0-9]{3})")


@registry.extended
class Policy(Frozen):
    """None is no limit."""

    plan_cap_usd: Usd | None = None
    review_above_usd: Usd | None = None
    daily_budget_usd: Usd | None = None
    vault_exposure_usd: Usd | None = None
    total_exposure_usd: Usd | None = None
    allowed_vaults: tuple[Word, ...] | None = None
    max_slippage_bps: StrictInt | None = Field(default=None, ge=0, le=MOST_SLIPPAGE_BPS)
    hours: Window | None = None
    days: tuple[Weekday, ...] | None = Field(default=None, min_length=1)
    time_zone: Zone = "UTC"
    outside_hours: Annotated[Literal["review", "halt"], BeforeValidator(lower)] = "halt"
    breaker_failures: StrictInt | None = Field(default=None, ge=1)
    review_all: StrictBool = False
    saved_receivers_only: StrictBool = False

    @field_validator("*", mode="before")
    @classmethod
    def _switched_off(cls, typed: object, about: ValidationInfo) -> object:
        """TOML has no null."""
        optional = cls.model_fields[about.field_name or ""].default is None
        return None if typed is False and optional else typed

    def allows(self, vault: ListedVault | None) -> bool:
        if self.allowed_vaults is None:
            return True
        names = (vault.symbol, vault.address) if vault else ()
        return any(name.lower() in self.allowed_vaults for name in names)

    @property
    def default_slippage_bps(self) -> int:
        most = self.max_slippage_bps
        return DEFAULT_SLIPPAGE_BPS if most is None else min(DEFAULT_SLIPPAGE_BPS, most)


_WEEKDAYS = DAYS[:5]
_QUIET = {"breaker_failures": 5}
_CAPS = {"plan_cap_usd": 10_000, "daily_budget_usd": 25_000, "max_slippage_bps": 100}
PROFILES: dict[Profile, dict[str, Any]] = {
    # No cap in dollars: one would have to stop every token that has no price.
    "default": _QUIET,
    "agent": {**_QUIET, "hours": "09:00-18:00", "days": _WEEKDAYS},
    "user": {
        **_CAPS,
        "review_above_usd": 2_500,
        "breaker_failures": 3,
        "hours": "07:00-22:00",
        "days": _WEEKDAYS,
        "outside_hours": "review",
    },
    "conservative": {**_CAPS, "breaker_failures": 2, "review_all": True},
}


def policy_of(profile: Profile, table: dict[str, Any] | None = None) -> Policy:
    of_venues = (each.get(profile, {}) for each in registry.additions("PROFILES"))
    return Policy.model_validate(dict(ChainMap(table or {}, PROFILES[profile], *of_venues)))


def ambiguous_dollars(table: Mapping[str, object]) -> dict[str, str]:
    """By key: how each figure of a `[policy]` table that could mean two things is read."""
    doubts = {}
    for key, typed in table.items():
        in_dollars = key in Policy.model_fields and key.endswith("_usd") and isinstance(typed, str)
        if in_dollars and (found := DOTTED_THOUSANDS.fullmatch(str(typed).strip())):
            meant = found[1] + found[2]
            doubts[key] = (
                f'{key} = "{found[0]}" is read as {money(parse_dollars(typed))}, since a dot marks '
                f"decimals. For {money(parse_dollars(meant))}, write {meant}."
            )
    return doubts
