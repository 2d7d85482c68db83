"""From an intent to a stored plan."""

import asyncio
import secrets

from planner.context import Context
from planner.core.build import Build
from planner.core.head import Head
from planner.core.intent import Intent
from planner.core.plan import PLAN_SECONDS, Plan
from planner.lifecycle.resize import draft_or_resize
from planner.lifecycle.simulate_and_check import quote


async def draft_plan(context: Context, intent: Intent) -> Plan:
    """A plan that is not yet stored."""
    await context.require_own(intent.owner)
    head, build = await quote(context, intent)
    baseline, (nonce, pending) = await asyncio.gather(
        draft_or_resize(context, intent, head, build), _nonces(context, intent, build, head)
    )
    now = context.plans.now()
    return Plan(
        id=f"plan_{secrets.token_hex(10)}",
        link_token=secrets.token_urlsafe(16),
        created_at=now,
        expires_at=now + PLAN_SECONDS,
        intent=intent,
        baseline=baseline,
        nonce_floor=nonce,
        pending_floor=pending,
        chain_time=head.now,
    )


async def keep_plan(context: Context, plan: Plan) -> Plan:
    return await context.plans.add(plan, context.settings.policy.daily_budget_usd)


async def _nonces(
    context: Context, intent: Intent, build: Build, head: Head
) -> tuple[int | None, int | None]:
    if all(not step.has_calldata for step in build.actions):
        return None, None
    return await context.client(intent.chain_id).floors(intent.owner, head)
