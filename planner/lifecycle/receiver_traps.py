"""Receivers at which money would be lost, and which the config alone does not show."""

import asyncio
from weakref import WeakKeyDictionary

from planner.context import Context
from planner.core.build import Build
from planner.core.intent import Intent
from planner.interfaces.chains import ChainClient

# Each payee costs a few requests, and a page rebuilds every ten seconds. So a list of payees is
# asked about a few at a time, and one of them that is no trap is taken as safe for a while.
PAYEES_AT_ONCE = 4
CLEARED_SECONDS = 10 * 60

# When each owner's payee was found to be no trap.
_cleared: WeakKeyDictionary[ChainClient, dict[tuple[str, str], int]] = WeakKeyDictionary()


async def read_traps(context: Context, intent: Intent, build: Build) -> dict[str, str]:
    """Why a payee must not be paid, by its address. Paying the owner costs no read."""
    if all(step.relayed for step in build.steps):
        return {}
    payees = set(intent.payees) - {intent.owner}
    landing = {
        effect.party: effect.chain_id or step.chain_id
        for step in build.actions
        for effect in step.effects
        if effect.kind == "receive" and effect.bounded and effect.party in payees
    }
    turns = asyncio.Semaphore(PAYEES_AT_ONCE)

    async def reason(payee: str) -> str | None:
        async with turns:
            paying = intent.model_copy(update={"receiver": payee})
            client = context.client(landing[payee])
            if len(payees) == 1:
                return await client.trap(paying)
            return await _ask_seldom(context, client, paying)

    reasons = await asyncio.gather(*map(reason, landing))
    return {payee: why for payee, why in zip(landing, reasons, strict=True) if why}


async def _ask_seldom(context: Context, client: ChainClient, intent: Intent) -> str | None:
    now, key = context.plans.now(), (intent.owner, intent.receiver)
    cleared = _cleared.setdefault(client, {})
    for stale in [each for each, at in cleared.items() if abs(now - at) > CLEARED_SECONDS]:
        del cleared[stale]
    if key in cleared:
        return None
    if (reason := await client.trap(intent)) is None:
        cleared[key] = now
    return reason
