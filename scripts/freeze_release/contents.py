"""What a store holds, as this release reads it. A later release must read the same from it."""

from dataclasses import astuple
from typing import Any

from pydantic_core import to_jsonable_python

from planner.context import Context
from planner.core.plan import Plan
from planner.store.plans import StoreTransaction


async def contents(context: Context) -> dict[str, Any]:
    def plans(store: StoreTransaction) -> dict[str, object]:
        return {plan.id: _facts(plan, store) for plan in reversed(store.select())}

    receivers = await context.receivers.all()
    held = {
        "owner": await context.key_values.get("owner"),
        "seal_key": await context.seal_key(),
        "receivers": [(it.label, it.address, it.chain_id) for it in receivers],
    }
    return to_jsonable_python(held | await context.plans.look(plans))


def _facts(plan: Plan, store: StoreTransaction) -> dict[str, object]:
    return {
        "action": plan.intent.action,
        "status": plan.status_at(store.now),
        "owner": plan.intent.owner,
        "link": plan.link_token,
        "summary": plan.baseline.summary,
        "steps": [step.id for step in plan.baseline.steps],
        "attempts": [(it.id, it.state, it.hints, it.lapses_at) for it in plan.attempts],
        "settlements": [
            (it.step.id, it.result, it.hash, [seen.amount for seen in it.observations])
            for it in plan.settlements
        ],
        "events": [astuple(event) for event in store.events(plan.id)],
    }
