"""A share's price, and one word out of a few."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import TypeVar

from planner.errors import WetinkError
from planner.inputs.amounts import Typed
from planner.text import quoted
from planner.venues.polymarket.markets import ONE

T = TypeVar("T")

PRICE = re.compile(r"\$?([0-9]{0,3}\.?[0-9]{1,12}) ?(c|¢|cents?|%|pusd)?")


def parse_price(typed: Typed) -> int:
    """In millionths. A bare 52 could be cents or a slip, so it is refused."""
    found = PRICE.fullmatch(str(typed).strip().lower())
    in_cents = found and found[2] not in (None, "pusd")
    price = Fraction(found[1]) * ONE / (100 if in_cents else 1) if found else Fraction(0)
    if not 0 < price < ONE or price.denominator != 1:
        raise WetinkError(
            "invalid_price",
            f"The price {quoted(typed)} is refused: a share costs between 0 and 1.",
            'Write it as in "0.52", or "52c".',
        )
    return int(price)


def parse_choice(argument: str, typed: str, choices: Mapping[str, T]) -> T:
    word = " ".join(re.split(r"[\s_-]+", typed.strip().lower()))
    if word not in choices:
        message = f"There is no {argument} {quoted(typed)}."
        raise WetinkError("invalid_argument", message, f"Choose from: {', '.join(choices)}.")
    return choices[word]
