"""Owners and receivers as they were typed: an address, an ENS name, a label or a wallet's name."""

from planner import registry
from planner.config.catalog import Chain
from planner.config.lookup import marked_chains, parse_chain_address
from planner.context import Context
from planner.errors import WetinkError
from planner.inputs.addresses import family_of, is_ens_name, looks_like_address
from planner.inputs.labels import is_label
from planner.policy.receivers import SavedReceiver
from planner.store.receivers import unknown_receiver
from planner.values import ZERO_ADDRESS


async def find_account(context: Context, chain: Chain, typed: str) -> tuple[str, str | None]:
    """The address, and the ENS name that it came from."""
    if not is_ens_name(typed):
        return parse_chain_address(typed, chain), None
    name, address = await context.client(chain.id).resolve_name(typed)
    return address, name


async def find_receiver(
    context: Context, chain: Chain, typed: str, source: Chain | None = None
) -> tuple[str, str | None]:
    """The address, and the label or ENS name that it came from. The money lands on `chain`, and
    starts there too unless `source` says otherwise.

    A label saved for another chain resolves too: the receiver rule halts it, with the reason.
    A linked wallet's name is not passed on, since beside an address it would read as a label.
    """
    if not is_label(typed):
        return await find_account(context, chain, typed)
    start = source or chain
    saved = await context.receivers.for_wallet(await context.owner(start.family), start.id)
    if found := next((each for each in saved if each.is_called(typed)), None):
        if family_of(found.address) != chain.family:
            message = (
                f'"{found.label}" is saved as {found.address}, which is no address on {chain.name}.'
            )
            raise WetinkError("invalid_address", message, "Ask the user which chain they mean.")
        return found.address, found.label
    wallets = await context.linked_wallets()
    if wallet := next((each for each in wallets if each.is_called(typed)), None):
        return parse_chain_address(wallet.address, chain), None
    for wallet in wallets:
        for other in await context.receivers.for_wallet(wallet.address):
            if other.is_called(typed):
                raise _held_elsewhere(other)
    raise unknown_receiver(typed, [*(it.label for it in saved), *(it.name for it in wallets)])


def _held_elsewhere(saved: SavedReceiver) -> WetinkError:
    start = f", on plans that start on chain {saved.signed_on}" if saved.signed_on else ""
    return WetinkError(
        "unknown_receiver",
        f'"{saved.label}" is a saved receiver only for the wallet {saved.wallet}{start}.',
        "Ask the user whether to pay from there, or to save it for this payment in the console.",
    )


async def linked_names(context: Context) -> dict[str, str]:
    return {each.address: each.name for each in await context.linked_wallets()}


async def name_among_several(context: Context, owner: str) -> str | None:
    names = await linked_names(context)
    return names.get(owner) if len(names) > 1 else None


def require_family_on(context: Context, typed: str) -> None:
    family = family_of(typed.rpartition(":")[2])
    if looks_like_address(typed) and family not in context.settings.families:
        spec = registry.families()[family]
        either = f"{spec.same_form}, or else " * bool(spec.same_form)
        raise WetinkError(
            "unknown_chain",
            f"That is {either}an address for {spec.title}, which is switched off in this Wetink.",
            "Only its operator can switch it on, under `chains` in the config.",
        )


async def find_owner(context: Context, typed: str, chain: str | int | None = None) -> str:
    require_family_on(context, typed)
    chains = context.settings.enabled_chains if chain is None else [context.chain(chain)]
    address, _name = await find_account(context, marked_chains(typed, chains)[0], typed)
    if address == ZERO_ADDRESS:
        message = "The zero address is no one's wallet."
        raise WetinkError("invalid_address", message, "Use the wallet's own address.")
    return address
