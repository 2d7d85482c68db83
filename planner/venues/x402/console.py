"""The console's list of purchases. It comes from the store alone."""

from planner.context import Context
from planner.core.plan import Plan
from planner.text import timestamp
from planner.toolkit.console_words import words
from planner.venues.x402 import SPEC
from planner.venues.x402.budget import read_budget
from planner.venues.x402.intents import KEY_PREFIX, PurchaseIntent
from planner.venues.x402.sources import sources_of
from planner.venues.x402.standing import outcome_of

MOST_LISTED = 20


async def purchases(context: Context) -> dict[str, object]:
    owner, plans = await context.owner(), []
    is_on = context.settings.is_on(SPEC.name)
    if owner and is_on:
        plans = await context.plans.look(
            lambda store: store.asked_of_kind(owner, KEY_PREFIX, MOST_LISTED + 1)
        )
    return {
        "budget": (await read_budget(context))[2] if is_on else None,
        "sources": list(sources_of(context.settings)) if is_on else [],
        "purchases": [_row(plan) for plan in plans[:MOST_LISTED] if plan.filed],
        "more": len(plans) > MOST_LISTED,
    }


def _row(plan: Plan) -> dict[str, object]:
    intent, outcome = plan.intent, outcome_of(plan)
    assert isinstance(intent, PurchaseIntent)
    assert outcome.attempt is not None
    [price], received = outcome.attempt.payments, outcome.received
    # A refusal is written for programs.
    answer = received if received and received.delivery != "failed" else None
    return {
        "id": plan.id,
        "url": f"/sign#{plan.link_token}",
        "source": intent.source,
        "query": intent.query,
        "price": words(price.token, price.limit),
        "signed_at": timestamp(outcome.attempt.opened_at),
        "payment": outcome.payment,
        "delivery": outcome.delivery,
        "answer": answer and answer.text,
        "cut": bool(answer and answer.cut),
    }
