"""How a notice speaks of markets, whose text strangers wrote."""

from planner.text import harmless


def outcome_words(outcome: str, question: str) -> str:
    return f"{harmless(outcome, 40)} in {market_words(question)}"


def market_words(question: str) -> str:
    return f"“{harmless(question)}”"
