"""From a request in chat to a stored plan."""

import asyncio
from dataclasses import dataclass

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.routes.find import slippage_for
from planner.products.swaps.intents import SwapIntent
from planner.products.swaps.interface import swap_venue
from planner.products.vaults.amounts import spendable
from planner.products.vaults.resolve import find_token
from planner.values import Token

# Kept back from "max" of the chain's coin: this swap and one back, if gas should double.
RESERVE_GAS = 1_500_000


@dataclass(frozen=True)
class SwapRequest:
    """The arguments of `prepare_swap`, as they were typed."""

    chain: str | int
    sell: str
    buy: str
    amount: Typed | None = None
    receive: Typed | None = None
    slippage_bps: int | None = None


async def prepare_swap(context: Context, request: SwapRequest) -> Plan:
    return await keep_plan(context, await draft_plan(context, await _resolve(context, request)))


async def _resolve(context: Context, request: SwapRequest) -> SwapIntent:
    node = context.node(context.chain(request.chain).id)
    if (venue := swap_venue(context, node.chain.id)) is None:
        raise WetinkError(
            "venue_unavailable",
            f"No venue that is switched on swaps tokens on {node.chain.name}.",
            "The operator's `venues` setting and the chain's `contracts` decide that.",
        )
    slippage = slippage_for(context, request.slippage_bps)
    owner = await context.require_owner()
    sell, buy = await asyncio.gather(
        find_token(context, node, request.sell), find_token(context, node, request.buy)
    )
    if sell.address == buy.address:
        message = f"A swap needs two different tokens, and both are {sell.symbol}."
        raise WetinkError("invalid_argument", message, "Ask the user which token they want.")
    amount, receive = await _size(node, owner, sell, buy, request)
    return SwapIntent(
        venue=venue,
        chain_id=node.chain.id,
        owner=owner,
        receiver=owner,
        sell=sell,
        buy=buy,
        amount=amount,
        receive=receive,
        slippage_bps=slippage,
    )


async def _size(
    node: Node, owner: str, sell: Token, buy: Token, request: SwapRequest
) -> tuple[int | None, int | None]:
    """Raw units to sell or raw units to buy: one of the two."""
    units = f'amount is the {sell.symbol} to sell, or "max"; receive is the {buy.symbol} to get.'
    if request.amount is not None and request.receive is None:
        size = parse_amount(request.amount, sell)
        return size if isinstance(size, int) else await _part(node, owner, sell, size), None
    if request.receive is not None and request.amount is None:
        size = parse_amount(request.receive, buy)
        if isinstance(size, int):
            return None, size
        raise WetinkError("invalid_amount", "receive is a number, not a part of a balance.", units)
    raise WetinkError("invalid_argument", "Give one of amount and receive.", units)


async def _part(node: Node, owner: str, token: Token, portion: Portion) -> int:
    held = await spendable(node, owner, token, RESERVE_GAS)
    if raw := portion.of(held):
        return raw
    after = ", after a reserve for gas" if token.is_native else ""
    raise WetinkError(
        "insufficient_balance",
        f"{owner} holds {token.show(held)} on this chain{after}: nothing to swap.",
        "get_positions shows what is held, and on which chain.",
    )
