"""A receiver from what was typed, and saving one from the terminal. No tool reaches this."""

from planner.config.catalog import Chain
from planner.config.lookup import parse_listed
from planner.context import Context
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, parse_amount
from planner.inputs.labels import parse_label
from planner.lifecycle.accounts import find_account
from planner.policy.receivers import SavedReceiver, traps_on
from planner.products.send.intents import SendIntent
from planner.products.vaults.resolve import find_token_on
from planner.text import quoted
from planner.values import Token


async def save_receiver(
    context: Context,
    label: str,
    address: str,
    chain: str | int,
    token: str | None = None,
    least: str | None = None,
) -> tuple[SavedReceiver, SavedReceiver | None]:
    """The saved receiver, and the one that it replaces. Its first day starts now either way."""
    new = await parse_receiver(context, label, address, chain, token, least)
    # Not a linked owner: the agent could link the lookalike of an address to keep that out.
    return new, await context.receivers.save(new, context.settings.owner)


async def parse_receiver(
    context: Context,
    label: str,
    address: str,
    chain: str | int,
    token: str | None = None,
    least: str | None = None,
) -> SavedReceiver:
    label, home = parse_label(label), context.chain(chain)
    account, _name = await find_account(context, home, address)
    if trap := traps_on(home).get(account):
        message = f"{account} is {trap} on {home.name}. Money sent there is lost."
        raise WetinkError("receiver_unsafe", message, "Give the address of a wallet.")
    if not home.is_evm and (reason := await _trap(context, home, account)):
        raise WetinkError("receiver_unsafe", reason, "Give the address of a wallet.")
    only = None if token is None else await _token(context, home, token)
    return SavedReceiver(
        label=label,
        address=account,
        chain_id=home.id,
        token=only,
        least=None if least is None else _least(least, only),
        saved_at=context.plans.now(),
    )


async def _trap(context: Context, chain: Chain, address: str) -> str | None:
    """Outside the EVM, only the chain shows whether an address is a wallet's."""
    paying = SendIntent(
        chain_id=chain.id, owner=address, receiver=address, token=chain.native, payments=()
    )
    return await context.client(chain.id).trap(paying)


async def _token(context: Context, chain: Chain, typed: str) -> Token:
    """A listed symbol needs no node."""
    if any(each.symbol.casefold() == typed.strip().casefold() for each in chain.tokens):
        listed = chain.token(parse_listed(typed, "token", chain.tokens, chain))
        assert listed is not None
        return listed.as_token()
    return await find_token_on(context, chain, typed)


def _least(typed: str, token: Token | None) -> int:
    if token is None:
        message = "A least amount needs the token that it is counted in."
        raise WetinkError("invalid_argument", message, "Name the token too, such as USDC.")
    least = parse_amount(typed, token)
    if isinstance(least, Portion):
        message = f"The least amount {quoted(typed)} is refused: it is a part of a balance."
        raise WetinkError("invalid_amount", message, 'Write whole tokens, such as "10".')
    return least
