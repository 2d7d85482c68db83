"""The sentence that an agent reads to the user."""

from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.plans.draft import Effect
from planner.plans.intents import Intent


def summarise(chain: Chain, intent: Intent, effects: Sequence[Effect] = ()) -> str:
    """`effects` runs from what the owner pays to what they end up with."""
    ask = f"{_ask(intent)} on {chain.name}"
    bounded = [effect for effect in effects if effect.bounded]
    if not bounded or intent.action in ("stake", "unstake"):
        return f"{ask}."
    spend, receive = bounded[0], bounded[-1]
    prices = []
    if spend.expected != spend.limit:
        most = spend.token.show(spend.limit, up=True)
        prices.append(f"about {spend.token.show(spend.expected, up=True)} (at most {most})")
    if receive.expected != receive.limit or receive.token != intent.asset or not prices:
        least = receive.token.show(receive.limit)
        prices.append(f"about {receive.token.show(receive.expected)} (at least {least})")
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
    return ", ".join(filter(None, parts)) + "."


def _ask(intent: Intent) -> str:
    verb, share = intent.action.capitalize(), intent.share
    if intent.action == "deposit":
        return f"{verb} {intent.paid_in.show(intent.amount or 0, up=True)} into {share.symbol}"
    into = f" to {intent.target.share.symbol}" if intent.target else ""
    if intent.shares is None:
        return f"{verb} {intent.asset.show(intent.amount or 0)} from {share.symbol}{into}"
    return f"{verb} {share.show(intent.shares, up=True)}{into}"
