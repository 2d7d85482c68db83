"""When a plan halts only because it is too large: how much would go, and the plan that does it."""

from collections.abc import Iterable
from contextlib import suppress

from planner.context import Context
from planner.core.build import Build, Draft
from planner.core.head import Head
from planner.core.intent import Intent, ResizableIntent
from planner.core.warnings import PlanWarning
from planner.errors import WetinkError
from planner.lifecycle.handlers import handler_of
from planner.lifecycle.simulate_and_check import draft, quote

# A plan meets at most this many limits in turn: the vault that it leaves, and where that goes.
MOST_LIMITS = 3


async def draft_or_resize(context: Context, intent: Intent, head: Head, build: Build) -> Draft:
    """A halted draft names, as `instead`, a smaller intent that was drafted too and passed."""
    first = latest = await _explained_draft(context, intent, head, build)
    # The halt stands by itself, so a node or a service that fails here costs only the offer.
    with suppress(WetinkError):
        for _ in range(MOST_LIMITS):
            if (resized := _smaller(intent, latest.warnings)) is None:
                break
            intent = resized
            latest = await _explained_draft(context, intent, *await quote(context, intent))
            if not latest.halted:
                return first.model_copy(update={"instead": intent})
    return first


async def _explained_draft(context: Context, intent: Intent, head: Head, build: Build) -> Draft:
    drafted = await draft(context, intent, head, build)
    others = [each for each in drafted.warnings if each.code != "simulation_reverted"]
    if len(others) < len(drafted.warnings):
        with suppress(WetinkError):
            if found := await _shortage(context, intent, drafted):
                return drafted.model_copy(update={"warnings": (found, *others)})
    return drafted


async def _shortage(context: Context, intent: Intent, drafted: Draft) -> PlanWarning | None:
    handler, steps = handler_of(intent), drafted.own_steps
    for position, step in enumerate(steps):
        before = [each.call for each in steps[:position] if not each.message]
        if not step.is_approval and (
            found := await handler.shortage(context, intent, step, before, drafted.block)
        ):
            return found
    return None


def _smaller(intent: Intent, warnings: Iterable[PlanWarning]) -> ResizableIntent | None:
    """None with no ceiling, with one of nothing, or with one in another token than the amount's."""
    if not isinstance(intent, ResizableIntent):
        return None
    ceilings = [each.ceiling for each in warnings if each.ceiling]
    most = min((each.amount for each in ceilings if each.token == intent.unit), default=0)
    return intent.with_amount(most) if most else None
