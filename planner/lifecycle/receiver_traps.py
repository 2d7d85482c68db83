"""Receivers at which money would be lost, and which the config alone does not show.

A venue that is switched off is asked too, since its contracts would still keep the money.
"""

import asyncio

from planner import registry
from planner.context import Context
from planner.core.build import Build
from planner.core.intent import Intent


async def read_traps(context: Context, intent: Intent, build: Build) -> dict[str, str]:
    """Why the receiver must not be paid, by its address. Paying the owner costs no read."""
    receiver = intent.receiver
    paid = [it for it in build.payments if it.kind == "receive" and it.party == receiver]
    if receiver == intent.owner or not paid or all(step.relayed for step in build.steps):
        return {}
    node = context.node(paid[-1].chain_id or intent.chain_id)
    asked = (trap(context, node, intent) for trap in registry.hooks("trap").values())
    reason = next(filter(None, await asyncio.gather(*asked)), None)
    return {receiver: reason} if reason else {}
