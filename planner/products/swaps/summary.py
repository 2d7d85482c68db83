"""The sentence that an agent reads to the user."""

from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.core.effects import in_words
from planner.core.step import Effect
from planner.products.swaps.intents import SwapIntent


def summarise(chain: Chain, intent: SwapIntent, effects: Sequence[Effect] = ()) -> str:
    """`effects` are the spend and the receipt, or none where there is no quote."""
    sell, buy = intent.sell, intent.buy
    if effects:
        paid, got = map(in_words, effects)
    else:
        paid = sell.show(intent.amount, up=True) if intent.amount else sell.symbol
        got = buy.show(intent.receive) if intent.receive else buy.symbol
    name = f" ({intent.receiver_name})" if intent.receiver_name else ""
    to = "" if intent.receiver == intent.owner else f", paid to {intent.receiver}{name}"
    return f"Swap {paid} for {got} on {chain.name}{to}."
