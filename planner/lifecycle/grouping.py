"""Making a group. Its members are built afresh, and checked against each other."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import combinations

from planner.context import Context
from planner.core.build import Draft
from planner.core.group import MOST_MEMBERS, Group, stage_of
from planner.core.plan import Plan
from planner.core.status_text import describe
from planner.errors import WetinkError, or_error
from planner.lifecycle.attempts import is_signable
from planner.lifecycle.follow import QUIET_SECONDS, Follower
from planner.lifecycle.obstacles import obstacle_in, try_rebuild
from planner.lifecycle.rebuild import rebuild
from planner.lifecycle.same_money import refuse_double_spends
from planner.policy.budget import is_paid_for
from planner.policy.inputs import is_counted, reading_of, total
from planner.store.groups import GroupStore, is_group_id
from planner.store.plans import plain_id
from planner.text import money

LEAVE_IT_OUT = "No group was made. Tell the user why, and group the other plans."


async def make_group(context: Context, follower: Follower, typed_ids: Sequence[str]) -> Group:
    stored = [await context.plans.get(plan_id) for plan_id in _distinct(typed_ids)]
    _refuse_other_owners(stored)
    followed = await asyncio.gather(*(follower.refresh(it.id, QUIET_SECONDS) for it in stored))
    members, now = [each.plan for each in followed], context.plans.now()
    for plan in members:
        if not is_signable(plan, now) and stage_of(plan) not in ("done", "under_way"):
            code = "plan_halted" if plan.status == "halted" else "plan_finished"
            raise _cannot_join(code, plan, describe(plan))
    unsigned = [plan for plan in members if is_signable(plan, now)]
    if not unsigned:
        message = "None of these plans has anything left to sign."
        raise WetinkError("plan_finished", message, "Do not send them again.")
    _refuse_twins(unsigned)
    _refuse_conflicts(unsigned)
    ahead = await _rebuilt(context, unsigned)
    await refuse_double_spends(context, members, ahead)
    await _refuse_over_budget(context, unsigned, ahead)
    groups = GroupStore(context.database)
    return await groups.get((await groups.add(members)).id)


def _distinct(typed_ids: Sequence[str]) -> list[str]:
    ids = list(dict.fromkeys(map(plain_id, typed_ids)))
    if not 0 < len(ids) <= MOST_MEMBERS:
        message = f"A group holds 1 to {MOST_MEMBERS} plans, and this names {len(ids)}."
        hint = "Make several groups." if ids else "Pass the plan_id of each prepared plan."
        raise WetinkError("invalid_argument", message, hint)
    if any(map(is_group_id, ids)):
        hint = "Pass the ids of its plans, which plan_status lists."
        raise WetinkError("invalid_argument", "A group cannot hold another group.", hint)
    return ids


def _refuse_other_owners(plans: Sequence[Plan]) -> None:
    for plan in plans:
        if plan.intent.owner != plans[0].intent.owner:
            message = f"{plan.id} and {plans[0].id} are for different wallets."
            raise WetinkError("invalid_argument", message, "Make a group for each wallet.")


def _refuse_twins(plans: Sequence[Plan]) -> None:
    seen: dict[object, str] = {}
    for plan in (each for each in plans if each.intent.dedupe_key):
        intent = plan.intent
        request = (intent.dedupe_key, frozenset(intent.payees), intent.entered_vault)
        holders = {seen.setdefault(key, plan.id) for key in (request, *intent.payment_keys)}
        for first in holders - {plan.id}:
            raise WetinkError(
                "same_request",
                f"{first} and {plan.id} hold the same request, so signing both would do it twice.",
                "No group was made. Leave one out, or prepare one plan for the whole amount.",
            )


def _refuse_conflicts(plans: Sequence[Plan]) -> None:
    for one, other in combinations(plans, 2):
        if why := one.intent.excludes(other.intent):
            raise WetinkError(
                "plans_conflict",
                f"Only one of {one.id} and {other.id} can go through. {why}",
                "No group was made. Ask the user which they want, and cancel the other.",
            )


async def _rebuilt(context: Context, plans: Sequence[Plan]) -> dict[str, Draft]:
    # With a request in the wallet, a halt may only mean that it has just been mined.
    builds = await asyncio.gather(
        *(
            or_error(rebuild(context, plan, [plan.baseline.bounds]))
            if plan.waiting
            else try_rebuild(context, plan)
            for plan in plans
        )
    )
    ahead = {}
    for plan, fresh in zip(plans, builds, strict=True):
        if isinstance(fresh, WetinkError):
            message = f"{plan.id} could not be checked, so no group was made. {fresh.message}"
            raise WetinkError(fresh.code, message, fresh.hint) from fresh
        if obstacle := obstacle_in(fresh):
            raise _cannot_join("plan_halted", plan, obstacle.message)
        ahead[plan.id] = fresh.draft
    return ahead


async def _refuse_over_budget(
    context: Context, plans: Sequence[Plan], ahead: Mapping[str, Draft]
) -> None:
    """Each plan is held to the budget again when it is signed, which is what enforces it."""
    limit = context.settings.policy.daily_budget_usd
    if limit is None or context.settings.anonymous:
        return
    # A request that is open in a wallet has its share reserved already.
    counted = [
        reading_of(ahead[plan.id]).valuation
        for plan in plans
        if is_counted(plan.intent) and not plan.waiting
        if not is_paid_for(plan, ahead[plan.id].actions[0])
    ]
    usage = await context.plans.look(lambda store: store.spending.today())
    needed = total([each.usd for each in counted if each])
    used = total([usage.spent, usage.reserved])
    # A figure that is unknown has halted the member that needs it.
    if needed and used is not None and needed > (left := max(0, limit - used)):
        raise WetinkError(
            "over_budget",
            f"Together these plans move {money(needed)}, and {money(left)} is left of the budget "
            f"of {money(limit)} a day (daily_budget_usd).",
            "No group was made. Tell the user, and group only what fits.",
        )


def _cannot_join(code: str, plan: Plan, cause: str) -> WetinkError:
    return WetinkError(code, f"{plan.id} cannot be signed. {cause}", LEAVE_IT_OUT)
