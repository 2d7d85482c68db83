"""Linking a wallet by hand, and the names that wallets may have."""

from planner.context import Context
from planner.errors import WetinkError
from planner.inputs.labels import parse_label
from planner.lifecycle.accounts import find_owner


def wallet_name(context: Context, typed: str | None) -> str | None:
    """A name follows the rules of a label, so that none can pass for an address."""
    if typed is None or not typed.strip():
        return None
    if context.settings.hosted:
        message = "This server remembers no wallet, so it keeps no names."
        raise WetinkError("invalid_argument", message, "Leave the name out.")
    return parse_label(typed, "name", example="Ledger")


async def link_owner(context: Context, typed: str, name: str | None = None) -> str:
    context.require_linkable()
    called, address = wallet_name(context, name), await find_owner(context, typed)
    await context.connections.link(address, called)
    return address
