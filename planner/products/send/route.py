"""Payments whose money is in a vault, or on another chain."""

from collections.abc import Sequence
from dataclasses import replace

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.intent import Asset, Intent
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.products.cash_out.intents import CashOutIntent
from planner.products.cash_out.quote import read_bridge_route, require_speed
from planner.products.routes.find import Hop, legs_between, route_of, sized_to_deliver, slippage_for
from planner.products.send.intents import SendIntent
from planner.products.send.resolve import TypedPayment, send_intent
from planner.products.vaults.amounts import size_spend
from planner.products.vaults.legs import exit_leg
from planner.products.vaults.resolve import find_token_on
from planner.values import MAX_UINT256, Token


async def send_route(
    context: Context,
    here: Chain,
    there: Chain,
    typed_token: str,
    payments: Sequence[TypedPayment],
    from_vault: str | None,
) -> Intent:
    """An amount is what the payee gets, and a part such as "max" is of what the source holds."""
    node = context.node(here.id)
    owner, slippage = await context.require_owner(), slippage_for(context, None)
    token = await find_token_on(context, there, typed_token)
    if there.family != here.family:
        _require_one_in_usdc(there, token, payments)
    send = await send_intent(context, there, owner, token, payments, whole=MAX_UINT256, source=here)
    part = payments[0][1] if isinstance(parse_amount(payments[0][1], token), Portion) else None

    legs: list[Intent] = []
    if from_vault:
        leave = await exit_leg(context, here, from_vault, part, slippage)
        legs, source = [leave], leave.asset
    else:
        source = _usdc_to_bridge(here, there, token)
    hop = Hop(owner, Asset(here.id, source), Asset(there.id, token), slippage)
    last: Intent = send if part is None else send.model_copy(update={"sends_all": True}).fed(0)
    needed, unit = send.total, token
    if there.family != here.family:
        unit = _usdc_to_bridge(here, there, token)
        usdc = Asset(here.id, unit)
        last = bridge = await _paying_bridge(context, replace(hop, source=usdc), send, part)
        hop, needed = replace(hop, target=usdc), bridge.amount or 0
    first, *later = [*legs, *await legs_between(context, hop), last]

    if part is None and later:
        guess = needed * 10**source.decimals // 10**unit.decimals
        first = await sized_to_deliver(context, first, later[:-1], needed, max(1, guess))
    elif part is not None and not from_vault:
        first = first.fed(await size_spend(node, owner, source, part))
    return route_of(context, [first, *later], slippage)


def _require_one_in_usdc(there: Chain, token: Token, payments: Sequence[TypedPayment]) -> None:
    """The owner has no address there from which to swap or to pay on, so the bridge must pay."""
    hint = f"Or send USDC to a wallet of the user's on {there.name} first, and pay from that."
    if len(payments) > 1:
        message = f"A plan pays one receiver across to {there.name}, and this has {len(payments)}."
        raise WetinkError("too_many_payments", message, f"Prepare one plan for each. {hint}")
    if there.usdc is None or there.usdc.key != token.key:
        message = f"Only USDC can be sent across to {there.name}, and not {token.symbol}."
        raise WetinkError("token_not_supported", message, "Ask the user whether USDC will do.")


async def _paying_bridge(
    context: Context, hop: Hop, send: SendIntent, part: Typed | None
) -> CashOutIntent:
    (leg,) = await legs_between(context, replace(hop, payee=(send.receiver, send.receiver_name)))
    assert isinstance(leg, CashOutIntent)
    if part is not None:
        return leg
    fees = require_speed((await read_bridge_route(context, leg)).fees_by_speed, leg.speed)
    return leg.model_copy(update={"amount": fees.debit_for(send.total), "fixed": True})


def _usdc_to_bridge(here: Chain, there: Chain, token: Token) -> Token:
    if here.usdc is None or there.usdc is None or there.usdc.key != token.key:
        message = (
            f"From the wallet, only USDC can be sent to another chain, and not {token.symbol}."
        )
        raise WetinkError("token_not_supported", message, "prepare_swap can turn it into USDC.")
    return here.usdc
