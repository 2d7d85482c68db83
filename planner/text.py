"""Words and figures as a person reads them."""

import re
import unicodedata
from datetime import UTC, datetime

# Letters and marks that are drawn as nothing.
BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0"
# A dot survives only before a number's last digits: apps make a link of any name with a dot in it.
LINK = re.compile(r"\S*(://|www\.)\S*|<[^>]*>|\d+(\.\d+){3}", re.IGNORECASE)
UNSAFE = re.compile(r"[^\w ,.?'%$+-]|_|(?<!\d)\.|\.(?!\d+[kmbKMB]?\b)")


def is_hidden(char: str) -> bool:
    """Whether it could carry words that a model reads and a person cannot see."""
    is_selector = "VARIATION SELECTOR" in unicodedata.name(char, "")
    return is_selector or char in BLANKS or unicodedata.category(char).startswith("C")


def clean(text: str, limit: int = 64) -> str:
    """Outside text, cut short and without control or direction characters."""
    words = (
        "".join(char for char in word if not unicodedata.category(char).startswith("C"))
        for word in text[: limit * 8].split()
    )
    visible = " ".join(word for word in words if word)
    return visible if len(visible) <= limit else visible[: limit - 1] + "…"


def harmless(text: str, limit: int = 100) -> str:
    """A stranger's text, fit for a chat app or a phone: no link, markup, mention or command."""
    plain = clean(unicodedata.normalize("NFKC", text), 400)
    return clean(UNSAFE.sub(" ", LINK.sub(" ", plain)), limit) or "unnamed"


def quoted(typed: object, limit: int = 80) -> str:
    return f'"{clean(str(typed), limit)}"'


def decimal(raw: int, decimals: int) -> str:
    """Raw units as whole tokens, exactly."""
    whole, fraction = divmod(abs(raw), 10**decimals)
    digits = str(fraction).rjust(decimals, "0").rstrip("0")
    return f"{'-' if raw < 0 else ''}{whole}{'.' if digits else ''}{digits}"


def rounded(raw: int, decimals: int, *, up: bool = False) -> str:
    """Six places for reading, or four significant digits of a tiny amount.

    A minimum rounds down and a maximum up, so that the short figure is still true.
    """
    step = 10 ** max(0, min(decimals - 6, len(str(raw)) - 4))
    return decimal((-(-raw // step) if up else raw // step) * step, decimals)


def money(millionths: int) -> str:
    """Dollars, exactly, so that a figure over its limit never reads as equal to it."""
    dollars, _, cents = decimal(millionths, 6).partition(".")
    return f"${int(dollars):,}" + (f".{cents:0<2}" if cents else "")


def percent(bps: int) -> str:
    return f"{decimal(bps, 2)}%"


def timestamp(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def moment(seconds: int) -> str:
    """For people who may be in any time zone."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%d %b %Y, %H:%M UTC").lstrip("0")


def duration(seconds: int) -> str:
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {round(seconds / length)} {unit}"
    return "about a minute"
