"""A swap as a leg of a route."""

from planner.context import Context
from planner.products.routes.find import Hop
from planner.products.swaps.intents import SwapIntent
from planner.venues.uniswap import SPEC


async def hops(context: Context, hop: Hop) -> SwapIntent | None:
    """Whether a pool can fill it shows when it is quoted, at its real size."""
    chain = context.chain_of(hop.source.chain_id)
    if hop.target.chain_id != chain.id or not context.venue(SPEC.name).swaps_on(chain):
        return None
    return SwapIntent(
        venue=SPEC.name,
        chain_id=chain.id,
        owner=hop.owner,
        receiver=hop.owner,
        sell=hop.source.token,
        buy=hop.target.token,
        amount=0,
        slippage_bps=hop.slippage_bps,
    )
