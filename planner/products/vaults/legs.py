"""Leaving a vault and entering one, as the ends of a route."""

from planner.config.catalog import Chain
from planner.context import Context
from planner.inputs.amounts import Typed
from planner.products.vaults.amounts import size_exit
from planner.products.vaults.intents import VaultAction, VaultIntent
from planner.products.vaults.resolve import FoundVault, find_vault


def unsized(
    action: VaultAction, chain: Chain, vault: FoundVault, owner: str, slippage_bps: int
) -> VaultIntent:
    """In the vault's own asset, from and to the owner's wallet."""
    return VaultIntent(
        action=action,
        venue=vault.venue.name,
        chain_id=chain.id,
        owner=owner,
        receiver=owner,
        asset=vault.tokens.asset,
        share=vault.tokens.share,
        stake=action == "deposit" and vault.tokens.stakes,
        slippage_bps=slippage_bps,
    )


async def exit_leg(
    context: Context, chain: Chain, typed_vault: str, amount: Typed | None, slippage_bps: int
) -> VaultIntent:
    """With no amount it is left for the caller to size."""
    node, owner = context.node(chain.id), await context.require_owner()
    vault = await find_vault(context, node, typed_vault)
    leg = unsized("withdraw", chain, vault, owner, slippage_bps)
    if amount is None:
        return leg
    size = await size_exit(node, owner, vault, "withdraw", amount, None, leg.asset)
    return leg.model_copy(update=size)


async def deposit_leg(
    context: Context, chain: Chain, typed_vault: str, slippage_bps: int
) -> VaultIntent:
    vault = await find_vault(context, context.node(chain.id), typed_vault)
    return unsized("deposit", chain, vault, await context.require_owner(), slippage_bps)
