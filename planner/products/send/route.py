"""Payments whose money is in a vault, or on another chain."""

from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.intent import Asset, Intent
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, parse_amount
from planner.products.routes.find import Hop, legs_between, route_of, sized_to_deliver, slippage_for
from planner.products.send.resolve import TypedPayment, send_intent
from planner.products.vaults.amounts import size_spend
from planner.products.vaults.legs import exit_leg
from planner.products.vaults.resolve import find_token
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
    owner, slippage = await context.require_owner(), slippage_for(context, None)
    token = await find_token(context, context.node(there.id), typed_token)
    send = await send_intent(context, there, owner, token, payments, whole=MAX_UINT256, source=here)
    part = payments[0][1] if isinstance(parse_amount(payments[0][1], token), Portion) else None

    legs: list[Intent] = []
    if from_vault:
        leave = await exit_leg(context, here, from_vault, part, slippage)
        legs, source = [leave], leave.asset
    else:
        source = _usdc_to_bridge(here, there, token)
    hop = Hop(owner, Asset(here.id, source), Asset(there.id, token), slippage)
    first, *between = [*legs, *await legs_between(context, hop)]

    if part is None:
        guess = send.total * 10**source.decimals // 10**token.decimals
        first = await sized_to_deliver(context, first, between, send.total, max(1, guess))
    else:
        send = send.model_copy(update={"sends_all": True}).fed(0)
        if not from_vault:
            first = first.fed(await size_spend(context.node(here.id), owner, source, part))
    return route_of(context, [first, *between, send], slippage)


def _usdc_to_bridge(here: Chain, there: Chain, token: Token) -> Token:
    if here.usdc is None or there.usdc is None or there.usdc.key != token.key:
        message = (
            f"From the wallet, only USDC can be sent to another chain, and not {token.symbol}."
        )
        raise WetinkError("token_not_supported", message, "prepare_swap can turn it into USDC.")
    return here.usdc
