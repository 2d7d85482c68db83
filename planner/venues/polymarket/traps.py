"""The owner's own trading wallet, at which a plain payment would be stuck."""

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.intent import Intent
from planner.venues.polymarket.wallets import kind_of

TRADING_WALLET = (
    "The receiver is your own Polymarket trading wallet. Money sent straight to it cannot be "
    "traded, and would be stuck there. To put money in, fund it from USDC.e in your own wallet."
)


async def trap(context: Context, _node: Node, intent: Intent) -> str | None:
    # On any other chain that address is nobody's, so it is no safer there.
    chains = context.settings.known_chains.values()
    is_theirs = any(kind_of(chain, intent.owner, intent.receiver) for chain in chains)
    return TRADING_WALLET if is_theirs else None
