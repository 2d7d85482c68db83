"""What stops a plan's page is kept with the plan, so that the agent is told the same."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from planner.context import Context
from planner.core.plan import Plan
from planner.core.status_text import CONTRACTS_CHANGED
from planner.core.step import Bounds
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.lifecycle.attempts import is_signable
from planner.lifecycle.rebuild import Rebuild, rebuild
from planner.store.plans import StoreTransaction

RECHECK_SECONDS = 8


async def try_rebuild(
    context: Context, plan: Plan, accepted: Sequence[Bounds] = (), signing_hours: int | None = None
) -> Rebuild | WetinkError:
    fresh: Rebuild | WetinkError
    try:
        fresh = await rebuild(context, plan, [plan.baseline.bounds, *accepted], signing_hours)
    except WetinkError as error:
        fresh = error
    found = obstacle_in(fresh)

    def record(current: Plan, _store: StoreTransaction) -> None:
        # A step that was mined meanwhile may be the very cause, as of a balance that fell.
        if (current.settlements, current.done_steps) != (plan.settlements, plan.done_steps):
            return
        if found and found.level == "halt" and not current.is_blocked:
            current.record("blocked", found.message)
        current.obstacle = found

    if found != plan.obstacle:
        await context.plans.update(plan.id, record)
    return fresh


async def recheck(context: Context, plan: Plan) -> None:
    """The tab may have been closed since, and the cause be gone. A venue can go at any time."""
    suspect = plan.obstacle or not context.venues.keys() >= set(plan.intent.venue_names)
    if suspect and not plan.waiting and is_signable(plan, context.plans.now()):
        # What was last found stands if the node hangs, and the call keeps time for its own work.
        with suppress(TimeoutError):
            async with asyncio.timeout(RECHECK_SECONDS):
                await try_rebuild(context, plan)


def obstacle_in(fresh: Rebuild | WetinkError) -> PlanWarning | None:
    if isinstance(fresh, WetinkError):
        message = f"The page cannot get fresh figures, and keeps trying. {fresh.message}"
        return warning("quote_unavailable", "warn", message)
    if fresh.draft.halted:
        return fresh.draft.warnings[0]
    if fresh.drift == "changed":
        return warning("plan_changed", "halt", CONTRACTS_CHANGED)
    # It only needs a tick, but nobody may go on saying that the money is in the wallet.
    return next((each for each in fresh.draft.warnings if each.code == "funds_moved"), None)
