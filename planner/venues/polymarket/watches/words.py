"""Strangers' text, made fit for a notice that goes to a chat app or a phone."""

import re
import unicodedata

from planner.text import clean

# A dot survives only before a number's last digits: apps make a link of any name with a dot in it.
LINK = re.compile(r"\S*(://|www\.)\S*|<[^>]*>|\d+(\.\d+){3}", re.IGNORECASE)
UNSAFE = re.compile(r"[^\w ,.?'%$+-]|_|(?<!\d)\.|\.(?!\d+[kmbKMB]?\b)")


def harmless(text: str, limit: int = 100) -> str:
    """Words and figures only: no link, markup, mention or command."""
    plain = clean(unicodedata.normalize("NFKC", text), 400)
    return clean(UNSAFE.sub(" ", LINK.sub(" ", plain)), limit) or "unnamed"


def outcome_words(outcome: str, question: str) -> str:
    return f"{harmless(outcome, 40)} in {market_words(question)}"


def market_words(question: str) -> str:
    return f"“{harmless(question)}”"
