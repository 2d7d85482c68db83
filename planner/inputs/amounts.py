"""Amounts: from what was typed to raw units, never rounded."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from planner.errors import WetinkError
from planner.text import percent, quoted
from planner.values import MAX_UINT256, Token

Typed = str | int | float

DEFAULT_SLIPPAGE_BPS = 50
MOST_SLIPPAGE_BPS = 500
EXACT_JSON_DIGITS = 15

PLAIN = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
GROUPED = re.compile(r"[1-9][0-9]{0,2}([, _])[0-9]{3}(\1[0-9]{3})*(\.[0-9]+)?")
NUMBER_AND_UNIT = re.compile(r"([0-9., _]*[0-9.]) ?(.*)")
SPELLING = 'Write whole tokens with a point for decimals, such as "1250.5", or "max", or "50%".'


@dataclass(frozen=True)
class Portion:
    """A part of a balance that has yet to be read."""

    fraction: Fraction

    def of(self, balance: int) -> int:
        return int(balance * self.fraction)


def parse_amount(typed: Typed, token: Token, others: Collection[str] = ()) -> int | Portion:
    """`others` are the symbols that the `token` argument could have named instead."""
    text = " ".join(typed.split()) if isinstance(typed, str) else _json_number(typed)
    if text.lower() in ("max", "all"):
        return Portion(Fraction(1))
    # A symbol such as 1INCH would otherwise lend the number its first digit.
    text = re.sub(rf" {re.escape(token.symbol)}$", "", text, flags=re.IGNORECASE)
    if any(unicodedata.category(char) == "Sc" for char in text[:200]):
        cause = f"it has a currency sign, and amounts are counted in {token.symbol}"
        worth = f"If one {token.symbol} is worth more or less than that currency, ask how many."
        raise _refused(typed, cause, f"{_number_alone(token)} {worth}")
    parts = NUMBER_AND_UNIT.fullmatch(text) if len(text) <= 200 else None
    if parts is None:
        raise _refused(typed, "it is not a number above zero")
    number, unit = _number(typed, parts[1]), parts[2]
    if unit == "%":
        if not 0 < number <= 100:
            raise _refused(typed, "a percentage is above 0 and at most 100")
        return Portion(number / 100)
    if re.match(r"[eE][-+]?[0-9]", unit):
        raise _refused(typed, "it has an exponent")
    if unit and unit.casefold() != token.symbol.casefold():
        meant = next((each for each in others if each.casefold() == unit.casefold()), None)
        hint = (
            f'If the user means {meant}, pass token: "{meant}".' if meant else _number_alone(token)
        )
        raise _refused(typed, f"the token is {token.symbol}", hint)
    raw = number * 10**token.decimals
    if raw.denominator != 1:
        raise _refused(typed, f"{token.symbol} has {token.decimals} decimals; nothing is rounded")
    if not 0 < raw <= MAX_UINT256:
        raise _refused(typed, "it is zero" if raw == 0 else "it is too large for any token")
    return int(raw)


def parse_slippage(bps: int | None) -> int:
    if bps is None:
        return DEFAULT_SLIPPAGE_BPS
    if not 0 <= bps <= MOST_SLIPPAGE_BPS:
        raise WetinkError(
            "invalid_slippage",
            f"A slippage of {quoted(bps)} basis points is refused: it runs from 0 to "
            f"{MOST_SLIPPAGE_BPS} ({percent(MOST_SLIPPAGE_BPS)}).",
            f"Leave it out for the default, {DEFAULT_SLIPPAGE_BPS}.",
        )
    return bps


def refuse_percentage(typed: object) -> object:
    """A slippage with a fraction or a percent sign was not meant as basis points."""
    if re.fullmatch(r"[0-9]*\.[0-9]*[1-9]0*|[0-9.]+ ?%", str(typed).strip()[:200]):
        raise WetinkError(
            "invalid_slippage",
            f"A slippage of {quoted(typed)} is refused: slippage_bps is in whole basis points, "
            "so 50 is 0.5%.",
            "Multiply a percentage by 100, or leave it out for the default.",
        )
    return typed


def _json_number(number: int | float) -> str:
    exact = Decimal(repr(number))
    if max(len(exact.as_tuple().digits), exact.adjusted() + 1) > EXACT_JSON_DIGITS:
        raise WetinkError(
            "invalid_amount",
            f"A JSON number of more than {EXACT_JSON_DIGITS} digits may have been rounded on "
            "its way here.",
            "Send the amount as a string, in whole tokens.",
        )
    return format(exact, "f")


def _number(typed: Typed, digits: str) -> Fraction:
    if PLAIN.fullmatch(digits):
        return Fraction(Decimal(digits))
    lone_comma = digits.count(",") == 1 and "." not in digits
    if GROUPED.fullmatch(digits) and not lone_comma:
        return Fraction(Decimal(re.sub("[, _]", "", digits)))
    if "," in digits:
        raise _refused(typed, "the comma could be a decimal mark")
    raise _refused(typed, "it is not a number")


def _number_alone(token: Token) -> str:
    return f'If the user means {token.symbol}, write whole tokens with no unit, such as "1250.5".'


def _refused(typed: Typed, cause: str, hint: str = SPELLING) -> WetinkError:
    message = f"The amount {quoted(typed)} is refused: {cause}."
    return WetinkError("invalid_amount", message, hint)
