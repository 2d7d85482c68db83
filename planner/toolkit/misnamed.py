"""What to say of an argument that a tool does not take. It is suggested, and never substituted."""

from collections.abc import Collection
from difflib import get_close_matches

# A name that agents reach for, and what tools call the same thing. The first that fits is meant.
USUAL_GUESSES = {
    "query": ("text",),
    "search": ("text",),
    "to": ("receiver", "to_vault"),
    "recipient": ("receiver",),
    "recipients": ("payments",),
    "from_chain": ("chain",),
    "chain_id": ("chain",),
    "network": ("chain",),
    "from_token": ("sell", "token"),
    "to_token": ("buy", "token"),
    "asset": ("token",),
    "token": ("asset", "target"),
    "from_vault": ("vault",),
    "to_vault": ("vault",),
    "vault": ("from_vault", "target"),
    "market": ("target",),
    "outcome": ("target",),
    "price": ("level",),
    "threshold": ("level",),
    "condition": ("when",),
    "amount": ("shares",),
    "period": ("since",),
    "days": ("since",),
    "owner": ("wallet",),
    "address": ("receiver", "wallet", "owner"),
    "wallet": ("owner",),
}
# Where the guess is for something that is done another way.
OTHER_WAYS = {
    ("prepare_withdraw", "to_chain"): "prepare_cash_out with from_vault pays on another chain.",
    ("prepare_deposit", "from_vault"): "prepare_move goes from one vault to another.",
    ("prepare_swap", "to_chain"): "prepare_cash_out takes USDC to another chain.",
    ("prepare_market_transfer", "to_chain"): "`chain` is where a cash_out arrives.",
    ("prepare_order", "to_chain"): "`chain` is where a sale's proceeds arrive.",
    ("wallet_connect", "chain"): "Give a `name`: the user chooses the kind of wallet on the page.",
    ("get_earnings", "vault"): "Leave it out: `positions` has each vault's earnings.",
    ("get_earnings", "chain"): "Leave it out: `positions` has each vault's earnings and chain.",
}
TO_REPLACE = "Call cancel_plan on the old plan, and then prepare the new one."


def advice_on(tool: str, guess: str, known: Collection[str]) -> str:
    listed = f"Its arguments are: {', '.join(known) or 'none'}."
    if way := TO_REPLACE if guess == "replaces" else OTHER_WAYS.get((tool, guess)):
        return f"{way} {listed}"
    meant = [each for each in USUAL_GUESSES.get(guess, ()) if each in known]
    meant += get_close_matches(guess, known, 1, 0.85)
    return f"Did you mean {meant[0]}? {listed}" if meant else listed
