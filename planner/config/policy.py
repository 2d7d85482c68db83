"""The operator's limits: a profile, and the `[policy]` table over it."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, Literal, get_args
from zoneinfo import available_timezones

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, ValidationInfo, field_validator

from planner.config.catalog import ListedVault
from planner.inputs.amounts import DEFAULT_SLIPPAGE_BPS, MOST_SLIPPAGE_BPS
from planner.text import money
from planner.values import Frozen

# Dollars are integers, in millionths.
USD_DECIMALS = 6
DOLLAR = 1_000_000
DOLLARS = re.compile(r"\$?((?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]{1,6})?)")
# Much of the world writes twenty-five thousand so.
DOTTED_THOUSANDS = re.compile(r"\$?([1-9][0-9]{0,2})\.([0-9]{3})")
MOST_DOLLARS = 10**9
WINDOW = re.compile(r"([0-9]{1,2}):([0-5][0-9])\s*[-\u2013]\s*([0-9]{1,2}):([0-5][0-9])")
DAY_MINUTES = 24 * 60

Profile = Literal["default", "agent", "user", "conservative"]
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def lower(typed: object) -> object:
    return typed.strip().lower() if isinstance(typed, str) else typed


def _dollars(typed: object) -> int:
    found = DOLLARS.fullmatch(str(typed).strip()) if isinstance(typed, int | str) else None
    if not found:
        raise ValueError('write dollars as a whole number, or in quotes as in "2500.50"')
    dollars = Fraction(found[1].replace(",", ""))
    if dollars > MOST_DOLLARS:
        raise ValueError("it is too large to be in dollars; false switches a limit off")
    return int(dollars * DOLLAR)


def _price(typed: object) -> int:
    text = str(typed).strip()
    if not re.fullmatch(r"0?\.[0-9]{1,6}", text):
        raise ValueError("write a price between 0 and 1, as in 0.97")
    return int(Fraction(text) * DOLLAR)


def _window(typed: object) -> tuple[int, int]:
    if found := WINDOW.fullmatch(str(typed).strip()):
        opens, closes = (int(found[n]) * 60 + int(found[n + 1]) for n in (1, 3))
        if opens < DAY_MINUTES and closes <= DAY_MINUTES and opens != closes:
            return opens, closes
    raise ValueError('write two different times on a 24-hour clock, as in "09:00-18:00"')


def _day(typed: object) -> object:
    name = lower(typed)
    return str(name)[:3] if name in DAY_NAMES else name


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone(typed: object) -> str:
    name = _zones().get(str(lower(typed)))
    if name is None:
        raise ValueError('name a time zone, as in "Europe/Berlin"')
    return name


Usd = Annotated[int, BeforeValidator(_dollars)]
Price = Annotated[int, BeforeValidator(_price)]
# Minutes after midnight. A window that closes before it opens runs into the next day.
Window = Annotated[tuple[int, int], BeforeValidator(_window)]
Word = Annotated[str, BeforeValidator(lower)]
Weekday = Annotated[Day, BeforeValidator(_day)]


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
    time_zone: Annotated[str, BeforeValidator(_zone)] = "UTC"
    outside_hours: Annotated[Literal["review", "halt"], BeforeValidator(lower)] = "halt"
    breaker_failures: StrictInt | None = Field(default=None, ge=1)
    review_all: StrictBool = False
    saved_receivers_only: StrictBool = False
    # For prediction markets, by an order's notional value.
    order_review_from_usd: Usd | None = None
    order_review_above_usd: Usd | None = None
    order_cap_usd: Usd | None = None
    fill_or_kill_cap_usd: Usd | None = None
    max_buy_price: Price | None = None
    min_sell_price: Price | None = None
    review_sells: StrictBool = False
    cancel_all: Annotated[Literal["allow", "review", "halt"], BeforeValidator(lower)] = "review"
    market_exposure_usd: Usd | None = None
    allowed_markets: tuple[Word, ...] | None = None
    min_liquidity_usd: Usd | None = None
    max_spread: Price | None = None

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
_QUIET = {"breaker_failures": 5, "order_review_from_usd": 25}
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
        "order_review_above_usd": 100,
        "order_cap_usd": 500,
        "fill_or_kill_cap_usd": 50,
        "max_buy_price": "0.97",
        "min_sell_price": "0.03",
        "review_sells": True,
        "cancel_all": "halt",
    },
    "conservative": {**_CAPS, "breaker_failures": 2, "review_all": True},
}


def policy_of(profile: Profile, table: dict[str, Any] | None = None) -> Policy:
    return Policy.model_validate(PROFILES[profile] | (table or {}))


def ambiguous_dollars(table: Mapping[str, object]) -> dict[str, str]:
    """By key: how each figure of a `[policy]` table that could mean two things is read."""
    doubts = {}
    for key, typed in table.items():
        in_dollars = key in Policy.model_fields and key.endswith("_usd") and isinstance(typed, str)
        if in_dollars and (found := DOTTED_THOUSANDS.fullmatch(str(typed).strip())):
            meant = found[1] + found[2]
            doubts[key] = (
                f'{key} = "{found[0]}" is read as {money(_dollars(typed))}, since a dot marks '
                f"decimals. For {money(_dollars(meant))}, write {meant}."
            )
    return doubts
