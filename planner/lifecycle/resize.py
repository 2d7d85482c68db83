"""When a plan halts only because it is too large: how much would go, and the plan that does it."""

from contextlib import suppress

from planner.chains.evm.rpc.multicall import Head
from planner.context import Context
from planner.core.build import Build, Draft
from planner.core.intents.cash_out import CashOutIntent
from planner.core.intents.stored import AnyIntent
from planner.core.intents.vault import VaultIntent
from planner.core.warnings import PlanWarning
from planner.errors import WetinkError
from planner.interfaces.vaults import Measures
from planner.lifecycle.ceilings import smaller
from planner.lifecycle.simulate_and_check import draft
from planner.lifecycle.snapshot import quote

# A plan meets at most this many limits in turn: the vault that it leaves, and where that goes.
MOST_LIMITS = 3


async def draft_or_resize(context: Context, intent: AnyIntent, head: Head, build: Build) -> Draft:
    """A halted draft names, as `instead`, a smaller intent that was drafted too and passed."""
    first = latest = await _explained_draft(context, intent, head, build)
    # The halt stands by itself, so a node or a service that fails here costs only the offer.
    with suppress(WetinkError):
        for _ in range(MOST_LIMITS):
            if (resized := smaller(intent, latest.warnings)) is None:
                break
            intent = resized
            latest = await _explained_draft(context, intent, *await quote(context, intent))
            if not latest.halted:
                return first.model_copy(update={"instead": intent})
    return first


async def _explained_draft(context: Context, intent: AnyIntent, head: Head, build: Build) -> Draft:
    drafted = await draft(context, intent, head, build)
    others = [each for each in drafted.warnings if each.code != "simulation_reverted"]
    if len(others) < len(drafted.warnings):
        with suppress(WetinkError):
            if found := await _shortage(context, intent, drafted):
                return drafted.model_copy(update={"warnings": (found, *others)})
    return drafted


async def _shortage(context: Context, intent: AnyIntent, drafted: Draft) -> PlanWarning | None:
    node, steps = context.node(intent.chain_id), drafted.own_steps
    for position, step in enumerate(steps):
        leg = None if step.is_approval else _vault_leg(intent, step.leg, step.effects[0].expected)
        if leg and isinstance(venue := context.venues[leg.venue], Measures):
            before = [each.call for each in steps[:position]]
            if found := await venue.shortage(node, leg, before, drafted.block):
                return found
    return None


def _vault_leg(intent: AnyIntent, leg: int, spent: int) -> VaultIntent | None:
    if isinstance(intent, CashOutIntent):
        return None if leg else intent.exit
    if not isinstance(intent, VaultIntent):
        return None
    return intent.halves(spent)[min(leg, 1)] if intent.target else intent
