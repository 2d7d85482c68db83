"""Owners and receivers as they were typed: an address, an ENS name or a saved label."""

from planner.chains.evm.rpc.ens import resolve_name
from planner.config.catalog import Chain
from planner.config.lookup import marked_chains, parse_chain_address
from planner.context import Context
from planner.errors import WetinkError
from planner.inputs.addresses import is_ens_name
from planner.inputs.labels import is_label
from planner.values import ZERO_ADDRESS

ETHEREUM = 1


async def find_account(context: Context, chain: Chain, typed: str) -> tuple[str, str | None]:
    """The address, and the ENS name that it came from."""
    if not is_ens_name(typed):
        return parse_chain_address(typed, chain), None
    name, address = await resolve_name(context.node(ETHEREUM), typed)
    return address, name


async def find_receiver(context: Context, chain: Chain, typed: str) -> tuple[str, str | None]:
    """The address, and the label or ENS name that it came from. The money lands on `chain`.

    A label saved for another chain resolves too: the receiver rule halts it, with the reason.
    """
    if not is_label(typed):
        return await find_account(context, chain, typed)
    saved = await context.receivers.get(typed)
    return saved.address, saved.label


async def find_owner(context: Context, typed: str, chain: str | int | None = None) -> str:
    chains = context.settings.enabled_chains if chain is None else [context.chain(chain)]
    address, _name = await find_account(context, marked_chains(typed, chains)[0], typed)
    if address == ZERO_ADDRESS:
        message = "The zero address is no one's wallet."
        raise WetinkError("invalid_address", message, "Use the wallet's own address.")
    return address
