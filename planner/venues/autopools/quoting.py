"""Gathering a quote: the pool's own readings, and a swap or routes where they are needed."""

from contextlib import suppress
from dataclasses import replace

from planner.chains.evm.abi import erc4626
from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.rpc.node import Node, RevertedError
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.core.head import Head
from planner.errors import WetinkError
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.rules import not_a_vault
from planner.values import Call, Token, less
from planner.venues.autopools import reads, swaps
from planner.venues.autopools.layout import Layout, Seen, layout_of, wrapped
from planner.venues.autopools.reads import Quote
from planner.venues.autopools.routing import find_routes

# As the makers' SDK signs. A swap's quote claims about a minute, too little for a hardware wallet,
# and routes claim nothing. It is our minimum that protects the owner from an old price.
QUOTED_CALL_SECONDS = 5 * 60


async def gather_quote(
    speculative: SpeculativeReads, node: Node, intent: VaultIntent, seen: Seen = ()
) -> tuple[Head, Quote]:
    head, quote, token = await _read(speculative, node, intent, seen)
    layout = quote.layout
    if token != layout.asset and (intent.action == "deposit" or quote.preview):
        if intent.action == "deposit":
            trade = (token, layout.asset, intent.amount or 0)
        else:
            least = intent.amount or less(quote.preview or 0, swaps.exit_share(intent))
            trade = (layout.asset, token, least)
        if not trade[2]:
            raise WetinkError("invalid_amount", "That is too little to swap.", "Ask for more.")
        swap = await swaps.fetch_swap(node, layout.router, *trade, intent.slippage_bps)
        # The chain's coin is wrapped before a swap, so it is the wrapped one that is spent.
        spending = intent.paid_with(token) if intent.action == "deposit" else intent
        head, quote, _ = await _read(speculative, node, spending, seen, swap)
    elif intent.shares and intent.action == "withdraw" and quote.preview and quote.idle is not None:
        shortfall = (quote.middle or quote.preview) - quote.idle
        routes = (
            await find_routes(speculative, node, layout, intent, shortfall)
            if shortfall > 0
            else None
        )
        if routes and routes.assets > quote.preview:
            quote = replace(quote, routes=routes, preview=routes.assets)
    if quote.swap or quote.routes:
        quote = replace(quote, ends_at=head.now + QUOTED_CALL_SECONDS)
    return head, quote


def require_layout(look: ReadSet, pool: str, seen: Seen = ()) -> Layout:
    if layout := layout_of(look, pool, seen):
        return layout
    raise not_a_vault(look.chain, pool, "an Autopool")


async def _read(
    speculative: SpeculativeReads,
    node: Node,
    intent: VaultIntent,
    seen: Seen,
    swap: swaps.Swap | None = None,
) -> tuple[Head, Quote, Token]:
    """The quote, and the token that the router takes in or pays out before any unwrapping."""
    buys_assets = swap is not None and intent.action == "deposit"
    size = swap.buy_amount if swap and buys_assets else intent.amount or intent.shares or 0

    def ask(look: ReadSet) -> Token | None:
        layout = layout_of(look, intent.vault, seen)
        look.want(*(reads.quote_reads(layout, intent, size) if layout else ()))
        look.want(*(swaps.check_reads(look, swap) if swap else ()))
        if intent.token:
            return wrapped(look, intent.token)
        return layout.asset if layout else None

    look, readings = await speculative.read(node, intent.owner, ask)
    layout = require_layout(look, intent.vault, seen)
    quote = reads.quote(node.chain, layout, intent, size, readings)
    token = ask(look)
    if token is None:
        message = "The Autopool system did not name its wrapped coin."
        raise WetinkError("read_failed", message, "Use the vault's own asset.")
    if intent.action == "withdraw" and quote.preview is None:
        quote = replace(quote, preview=await _tried_exit(node, quote.layout, intent, readings.head))
    if swap:
        quote = replace(quote, swap=swaps.checked(look, swap, readings))
    return readings.head, quote, token


async def _tried_exit(node: Node, layout: Layout, intent: VaultIntent, head: Head) -> int | None:
    """A preview can revert inside Balancer V3 where the exit works, so a dry run stands in for it.

    Staked shares are the rewarder's to redeem, at the same price.
    """
    function = erc4626.WITHDRAW if intent.shares is None else erc4626.REDEEM
    for holder in (intent.owner, *layout.rewarders):
        data = function.encode(intent.shares or intent.amount, holder, holder)
        with suppress(RevertedError):
            answer = await node.call(Call(to=layout.pool, data=to_hex(data)), holder, head.number)
            result: int | None = function.result(answer)
            return result
    return None
