"""Receivers at which money would be lost, and which the config alone does not show.

A venue that is switched off is asked too, since its contracts would still keep the money.
"""

import asyncio

from planner.context import Context
from planner.plans.draft import Build
from planner.plans.intents import AnyIntent
from planner.plans.receivers import lost_at
from planner.venues.autopools import traps as autopools
from planner.venues.cctp import traps as cctp
from planner.venues.polymarket.wallets import kind_of

TRADING_WALLET = (
    "The receiver is your own Polymarket trading wallet. Money sent straight to it cannot be "
    "traded, and would be stuck there. To put money in, fund it from USDC.e in your own wallet."
)


async def read_traps(context: Context, intent: AnyIntent, build: Build) -> dict[str, str]:
    """Why the receiver must not be paid, by its address. Paying the owner costs no read."""
    receiver = intent.receiver
    paid = [it for it in build.payments if it.kind == "receive" and it.party == receiver]
    if receiver == intent.owner or not paid or all(step.relayed for step in build.steps):
        return {}
    # On any other chain that address is nobody's, so it is no safer there.
    chains = context.settings.known_chains.values()
    if any(kind_of(chain, intent.owner, receiver) for chain in chains):
        return {receiver: TRADING_WALLET}
    node = context.node(paid[-1].chain_id or intent.chain_id)
    names = await asyncio.gather(autopools.trap_at(node, receiver), cctp.trap_at(node, receiver))
    name = next(filter(None, names), None)
    return {receiver: lost_at(name)} if name else {}
