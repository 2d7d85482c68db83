"""The sentence that an agent reads to the user."""

from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.core.effects import in_words
from planner.core.step import Effect
from planner.products.vaults.intents import VaultIntent


def summarise(chain: Chain, intent: VaultIntent, effects: Sequence[Effect] = ()) -> str:
    """`effects` runs from what the owner pays to what they end up with."""
    ask = f"{_ask(intent)} on {chain.name}"
    bounded = [effect for effect in effects if effect.bounded]
    if not bounded or intent.action in ("stake", "unstake"):
        return f"{ask}."
    spend, receive = bounded[0], bounded[-1]
    prices = []
    # An exit by amount is asked for in the asset, so the shares are what it costs.
    by_amount = intent.action != "deposit" and intent.shares is None
    if by_amount:
        prices.append(in_words(spend, exact=False))
    if not by_amount or receive.token != intent.asset or receive.limit != intent.amount:
        prices.append(in_words(receive, exact=by_amount and not swaps_out(chain, intent)))
    parts = [f"{ask} for {', to get '.join(prices)}", receive.note]
    parts += [
        f"plus about {each.token.show(each.expected)} {each.note}"
        for each in effects
        if not each.bounded and each.kind == "receive" and each.expected
    ]
    if intent.action == "deposit":
        parts += [f"after a first step wraps it into {each.token.symbol}" for each in bounded[1:-1]]
    if receive.party != intent.owner:
        name = f" ({intent.receiver_name})" if intent.receiver_name else ""
        parts.append(f"paid to {receive.party}{name}")
    sentence = ", ".join(filter(None, parts)) + "."
    if by_amount and swaps_out(chain, intent):
        sentence += f" The amount is in {intent.asset.symbol}, not in {intent.paid_in.symbol}."
    return sentence


def swaps_out(chain: Chain, intent: VaultIntent) -> bool:
    """Whether a withdrawal pays another token than its asset. Unwrapping is no swap."""
    listed = chain.token(intent.asset.address)
    unwraps = intent.paid_in.is_native and listed is not None and listed.peg == "native"
    return intent.action == "withdraw" and intent.token is not None and not unwraps


def _ask(intent: VaultIntent) -> str:
    verb, share = intent.action.capitalize(), intent.share
    if intent.action == "deposit":
        return f"{verb} {intent.paid_in.show(intent.amount or 0, up=True)} into {share.symbol}"
    into = f" to {intent.target.share.symbol}" if intent.target else ""
    if intent.shares is None:
        return f"{verb} {intent.asset.show(intent.amount or 0)} from {share.symbol}{into}"
    return f"{verb} {share.show(intent.shares, up=True)}{into}"
