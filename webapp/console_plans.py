"""The console's two lists of plans: those waiting for a signature, and those signed."""

import asyncio
from typing import get_args

from planner.context import Context
from planner.flow.following import BACKGROUND_SECONDS, Followed, Follower
from planner.plans import progress, wording
from planner.plans.effects import Observation
from planner.plans.intents import BaseIntent
from planner.plans.plan import SIGNABLE, Plan, Status
from planner.text import timestamp
from webapp.console_words import chain_name, words
from webapp.view import Json

MOST_PLANS = 100
FINALITY_SECONDS = 10.0
# The figures tell the one, and the waiting list tells the other.
SAID_ELSEWHERE = ("confirmed", "partial")
MAYBE_SIGNED = [status for status in get_args(Status) if status not in ("prepared", "halted")]


async def waiting(context: Context) -> Json:
    """From the store alone, so that no node can hold it up."""
    plans = await context.owners_plans(MOST_PLANS + 1, (*SIGNABLE, "settling"))
    owner = await context.owner()
    rows = [
        _heading(context, plan, owner)
        | {
            "chain": chain_name(context, plan.signing_chain_id),
            "summary": plan.baseline.summary,
            "message": wording.describe(plan)
            if plan.attempts or plan.settlements or plan.doubt
            else None,
            "expires_at": None if plan.moved_money else timestamp(plan.expires_at),
            "asked": bool(plan.waiting),
        }
        for plan in plans[:MOST_PLANS]
        if plan.by_hand or plan.status not in ("sent", "settling")
    ]
    return {"owner": owner, "plans": rows, "gaps": _gaps(context, plans)}


async def signed(context: Context, follower: Follower) -> Json:
    plans = await context.owners_plans(MOST_PLANS + 1, MAYBE_SIGNED)
    owner = await context.owner()

    async def follow(plan: Plan) -> Followed:
        if not plan.watched:
            return Followed(plan)
        return await follower.refresh(
            plan.id, BACKGROUND_SECONDS if plan.unresolved else FINALITY_SECONDS
        )

    followed = await asyncio.gather(*map(follow, plans[:MOST_PLANS]))
    rows = [_entry(context, each, owner) for each in followed if _was_signed(each.plan)]
    return {"plans": rows, "gaps": _gaps(context, plans)}


def _gaps(context: Context, plans: list[Plan]) -> list[str]:
    if context.settings.anonymous:
        return ["Anyone can ask this server about any address, so it lists nobody's plans."]
    return [f"Only the newest {MOST_PLANS} plans are looked at."] * (len(plans) > MOST_PLANS)


def _was_signed(plan: Plan) -> bool:
    sent = any(each.seen_hash or each.hints for each in plan.unresolved)
    in_doubt = plan.status == "unknown" or (plan.may_have_moved and plan.status not in SIGNABLE)
    return (
        sent or in_doubt or bool(plan.settlements or plan.filed) or plan.unknown_wrapper is not None
    )


def _heading(context: Context, plan: Plan, owner: str | None) -> Json:
    return {
        "id": plan.id,
        "title": plan.intent.title,
        "status": plan.status,
        "chain": chain_name(context, plan.intent.chain_id),
        "other_owner": None if plan.intent.owner == owner else plan.intent.owner,
        "created_at": timestamp(plan.created_at),
        "url": f"/sign#{plan.link_token}",
    }


def _entry(context: Context, followed: Followed, owner: str | None) -> Json:
    plan = followed.plan
    chain = context.settings.known_chains.get(plan.intent.chain_id)
    receipts = [
        (each.step, each.hash, each.result, each.block_number, each.final)
        for each in plan.settlements
    ]
    pending = [(each.steps[-1], each.seen_hash) for each in plan.unresolved if each.seen_hash]
    paid = progress.gas_paid(plan)
    notes = [each.message for each in wording.outcome_warnings(plan) if each.level != "info"]
    if followed.problem:
        notes.insert(0, f"This may be behind the chain. {followed.problem}")
    return _heading(context, plan, owner) | {
        "message": None
        if plan.status in SAID_ELSEWHERE and plan.settlements
        else wording.describe(plan),
        "moved": [
            _moved(seen, plan.intent)
            for each in progress.outcomes(plan)
            if not each.step.is_approval
            for seen in each.observations
            if seen.effect.bounded or seen.amount
        ],
        "receipts": [
            {
                "title": step.title,
                "hash": tx_hash,
                "url": _tx_url(context, step.chain_id, tx_hash),
                "result": result,
                "block": block,
                "final": final,
            }
            for step, tx_hash, result, block, final in [
                *receipts,
                *((step, tx_hash, "pending", None, False) for step, tx_hash in pending),
            ]
        ],
        "fee": chain.native.show(paid, up=True) if chain and paid is not None else None,
        "notes": notes,
    }


def _tx_url(context: Context, chain_id: int, tx_hash: str | None) -> str | None:
    chain = context.settings.known_chains.get(chain_id)
    return chain.tx_url(tx_hash) if chain and tx_hash else None


def _moved(seen: Observation, intent: BaseIntent) -> Json:
    effect, token = seen.effect, seen.effect.token
    gets = effect.kind == "receive"
    label = {"spend": "Paid", "receive": "Received", "allowance": "Allowance"}[effect.kind]
    promised = f"{'at least' if gets else 'at most'} {words(token, effect.limit, up=not gets)}"
    # The chain's own coin leaves no log, but a contract held the transfer to its limit.
    unlogged = promised if effect.enforced else None
    if gets and not intent.is_own(effect.party):
        label = f"Sent to {effect.party}"
    return {
        "label": f"{label} {effect.note}" if effect.chain_id and effect.note else label,
        "actual": unlogged if seen.amount is None else words(token, seen.amount, up=not gets),
        "promised": promised if effect.bounded else None,
        "broken": effect.bounded and seen.breaks_limit,
    }
