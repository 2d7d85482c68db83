"""Linking a wallet by hand, and the names that wallets may have."""

from planner import registry
from planner.context import Context
from planner.errors import WetinkError
from planner.inputs.addresses import family_of
from planner.inputs.labels import parse_label
from planner.lifecycle.accounts import find_owner, require_family_on
from planner.store.accounts import require_checkable
from planner.store.wallets import family_named, require_free_name
from planner.text import quoted


def wallet_name(context: Context, typed: str | None) -> str | None:
    """A name follows the rules of a label, so that none can pass for an address."""
    if typed is None or not typed.strip():
        return None
    if not context.settings.links_wallets:
        message = "This server remembers no wallet, so it keeps no names."
        raise WetinkError("invalid_argument", message, "Leave the name out.")
    return parse_label(typed, "name", example="Ledger")


async def name_for_link(context: Context, typed: str | None) -> str | None:
    """In an account no wallet takes another's place, since that one could no longer sign in."""
    name = wallet_name(context, typed)
    if context.settings.oauth:
        if name is None:
            message = "The wallet that signed in is linked already, so another one needs a name."
            raise WetinkError("invalid_argument", message, 'Give one, such as "Ledger".')
        require_free_name(await context.linked_wallets(), name)
        require_checkable(family_wanted(context, name) or registry.EVM)
    return name


def family_wanted(context: Context, name: str | None) -> str | None:
    """The only family whose wallet may have this name, if there is one."""
    family = family_named(name)
    return family if family in context.settings.families else None


def require_wallet(context: Context, address: str, name: str | None) -> None:
    """That the address can be a wallet here, under that name."""
    require_family_on(context, address)
    spec = registry.families()[family_of(address)]
    if (wanted := family_wanted(context, name)) not in (None, spec.name):
        title = registry.families()[wanted or ""].title
        message = f"The name {quoted(name or '')} is for a wallet on {title}, and this is none."
        raise WetinkError("wrong_wallet", message, f"Use an address for {title}, or another name.")
    if spec.name == registry.EVM:
        return
    if spec.lack:
        raise WetinkError("package_missing", spec.lack, "Then restart Wetink.")
    if why := spec.module("signing").why_no_wallet(address):
        message = f"{address} is no one's wallet. {why}"
        raise WetinkError("invalid_address", message, "Use the wallet's own address.")


async def link_owner(context: Context, typed: str, name: str | None = None) -> str:
    context.require_linkable()
    called, address = wallet_name(context, name), await find_owner(context, typed)
    require_wallet(context, address, called)
    await context.connections.link(address, called)
    return address
