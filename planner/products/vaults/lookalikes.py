"""Symbols that a reader could take for one another."""

import unicodedata
from collections.abc import Iterable

ALIKE = str.maketrans("01i5", "olls")


def lookalike(symbol: str, others: Iterable[str]) -> str | None:
    """The first of the others that it could pass for."""
    own = _shape(symbol)
    for other in others:
        theirs = _shape(other)
        # A letter of another script may be drawn like any of ours.
        pairs = list(zip(own, theirs, strict=False))
        if len(own) == len(theirs) and all(a == b or not a.isascii() for a, b in pairs):
            return other
    return None


def _shape(symbol: str) -> str:
    plain = unicodedata.normalize("NFKD", symbol).casefold().translate(ALIKE)
    return "".join(char for char in plain if char.isalnum())
