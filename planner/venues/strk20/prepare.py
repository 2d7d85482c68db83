"""From a tool's arguments, as they were typed, to an intent."""

from planner.chains.starknet import CHAIN_ID
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.intent import Asset, Intent
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.lifecycle.accounts import find_receiver
from planner.products.cash_out.intents import Speed
from planner.products.cash_out.prepare import BRIDGE
from planner.products.routes.find import Hop, legs_between, route_of, slippage_for
from planner.products.vaults.amounts import size_spend
from planner.products.vaults.legs import exit_leg
from planner.values import Token
from planner.venues.strk20 import SPEC
from planner.venues.strk20.intents import ShieldIntent, UnshieldIntent

# The pool keeps an amount in 128 bits.
MOST_UNITS = 2**128 - 1


async def shield_intent(
    context: Context,
    amount: Typed,
    chain: str | int | None,
    vault: str | None,
    receiver: str | None,
) -> Intent:
    starknet = context.chain(CHAIN_ID)
    here, usdc = starknet if chain is None else context.chain(chain), _usdc(starknet)
    if here.id != starknet.id:
        return await _route(context, here, starknet, amount, vault, receiver)
    if vault or receiver:
        message = "On Starknet a wallet shields only its own USDC, and only for itself."
        raise WetinkError(
            "invalid_argument", message, "For a route, give the `chain` it starts on."
        )
    owner, size = await context.require_owner(SPEC.family), parse_amount(amount, usdc)
    if isinstance(size, Portion):
        held = await context.client(starknet.id).balance(owner, usdc)
        if not (size := size.of(held)):
            message = f"The wallet holds {usdc.show(held)} on {starknet.name}."
            raise WetinkError("insufficient_balance", message, "get_positions shows what is held.")
    return _shield(owner, usdc, _within_reason(size))


async def unshield_intent(
    context: Context, amount: Typed, to_chain: str | int | None, receiver: str | None, speed: Speed
) -> Intent:
    starknet = context.chain(CHAIN_ID)
    there, usdc = starknet if to_chain is None else context.chain(to_chain), _usdc(starknet)
    owner, size = await context.require_owner(SPEC.family), parse_amount(amount, usdc)
    if isinstance(size, Portion):
        message = "Wetink cannot see the shielded balance, so it needs a number of USDC."
        hint = "The user's wallet shows the balance. Leave some of it for the pool's fee."
        raise WetinkError("invalid_amount", message, hint)
    if there.id != starknet.id:
        _require_bridge(context, there)
        if receiver is None:
            message = f"A Starknet wallet has no address on {there.name}, so this needs a receiver."
            raise WetinkError("invalid_argument", message, "Ask the user. It must be a saved one.")
    address, name = owner, None
    if receiver is not None:
        address, name = await find_receiver(context, there, receiver, starknet)
    return UnshieldIntent(
        chain_id=starknet.id,
        owner=owner,
        receiver=address,
        receiver_name=name,
        token=usdc,
        amount=_within_reason(size),
        to_chain_id=there.id,
        to_chain_name=there.name,
        bridge=BRIDGE,
        speed=speed,
    )


async def _route(
    context: Context,
    here: Chain,
    starknet: Chain,
    amount: Typed,
    vault: str | None,
    typed: str | None,
) -> Intent:
    _require_bridge(context, here)
    owner, slippage = await context.require_owner(), slippage_for(context, None)
    if typed is None and not (typed := await _linked(context)):
        message = "This needs the address of the user's Starknet wallet, and none is linked."
        raise WetinkError("no_wallet", message, "Give it as `receiver`. It must be a saved one.")
    payee = await find_receiver(context, starknet, typed, here)
    usdc, arriving = Asset(here.id, _usdc(here)), Asset(starknet.id, _usdc(starknet))
    hop = Hop(owner, usdc, arriving, slippage, payee, signer=payee[0])
    legs = await legs_between(context, hop)
    if vault:
        leave = await exit_leg(context, here, vault, amount, slippage)
        to_usdc = Hop(owner, Asset(here.id, leave.asset), usdc, slippage)
        legs = [leave, *await legs_between(context, to_usdc), *legs]
    else:
        size = await size_spend(context.node(here.id), owner, usdc.token, amount)
        legs[0] = legs[0].fed(_within_reason(size))
    shield = _shield(payee[0], arriving.token, 0).model_copy(update={"receiver_name": payee[1]})
    return route_of(context, [*legs, shield], slippage)


async def _linked(context: Context) -> str | None:
    return next((it.address for it in await context.linked_wallets(SPEC.family)), None)


def _shield(owner: str, usdc: Token, amount: int) -> ShieldIntent:
    return ShieldIntent(chain_id=CHAIN_ID, owner=owner, receiver=owner, token=usdc, amount=amount)


def _usdc(chain: Chain) -> Token:
    if chain.usdc is None:
        message = f"No USDC of Circle's own is listed on {chain.name}."
        raise WetinkError(
            "token_not_supported", message, "The chain's `tokens` setting decides that."
        )
    return chain.usdc


def _require_bridge(context: Context, other: Chain) -> None:
    if not other.is_evm:
        message = f"Wetink does not join the privacy pool to {other.name}."
        raise WetinkError("chain_not_supported", message, "Name Ethereum or a chain like it.")
    if not context.settings.is_on(BRIDGE):
        message = "Circle's bridge is switched off."
        raise WetinkError("venue_unavailable", message, f"The `venues` setting lacks {BRIDGE}.")


def _within_reason(units: int) -> int:
    if units > MOST_UNITS:
        message = "That is more than the privacy pool can hold."
        raise WetinkError("invalid_amount", message, "Amounts are in whole USDC, not raw units.")
    return units
