"""How dollars, prices, hours and days are written in the `[policy]` table."""

import re
from fractions import Fraction
from functools import cache
from typing import Annotated, Literal, get_args
from zoneinfo import available_timezones

from pydantic import BeforeValidator

# Dollars are integers, in millionths.
USD_DECIMALS = 6
DOLLAR = 1_000_000
DOLLARS = re.compile(r"\$?((?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]{1,6})?)")
MOST_DOLLARS = 10**9
WINDOW = re.compile(r"([0-9]{1,2}):([0-5][0-9])\s*[-\u2013]\s*([0-9]{1,2}):([0-5][0-9])")
DAY_MINUTES = 24 * 60

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def lower(typed: object) -> object:
    return typed.strip().lower() if isinstance(typed, str) else typed


def parse_dollars(typed: object) -> int:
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


Usd = Annotated[int, BeforeValidator(parse_dollars)]
Price = Annotated[int, BeforeValidator(_price)]
# Minutes after midnight. A window that closes before it opens runs into the next day.
Window = Annotated[tuple[int, int], BeforeValidator(_window)]
Word = Annotated[str, BeforeValidator(lower)]
Weekday = Annotated[Day, BeforeValidator(_day)]
Zone = Annotated[str, BeforeValidator(_zone)]
