"""A stored plan built again from fresh quotes, and held against what was agreed."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from planner.context import Context
from planner.core.build import Build, Draft, Terms
from planner.core.drift import Drift, fits, measure, require_within
from planner.core.head import Account, Head
from planner.core.payments import has_paid, with_one_spend
from planner.core.plan import Plan
from planner.core.progress import moved
from planner.core.step import Bounds, Step
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import take_snapshot
from planner.lifecycle.policy_inputs import drafters_context
from planner.lifecycle.simulate_and_check import CALL_SECONDS, deadline, draft
from planner.store.plans import StoreTransaction

LAG_RETRIES = 8
LAG_PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class Rebuild:
    draft: Draft
    head: Head
    account: Account
    deadline: int
    drift: Drift
    # False when the draft holds new bounds, to which the person has yet to say yes.
    agreed: bool


async def rebuild(
    context: Context, plan: Plan, agreements: Sequence[Bounds], signing_hours: int | None = None
) -> Rebuild:
    """Builds inside the first agreement that today's quote still fits.

    `signing_hours` is how long a Safe's signers have. Any other account gets the usual deadline.
    """
    if (stuck := plan.by_hand) and stuck.by_hand:
        return await _by_hand(context, plan, stuck.by_hand)
    client = context.client(plan.signing_chain_id)
    snapshot, account, drafters = await asyncio.gather(
        _snapshot(context, plan), client.account(plan.signer), _as_drafter(context, plan)
    )
    slow = account.kind == "safe" and signing_hours
    call_seconds = (signing_hours or 0) * 60 * 60 if slow else CALL_SECONDS
    due = deadline(snapshot.head, call_seconds)
    taken, original = await context.plans.look(
        lambda store: (_taken_deadlines(plan, store, snapshot.head), store.original_of(plan))
    )
    while due in taken:
        due += 1

    build = snapshot.build(Terms(due, taken=taken))
    drift = measure(plan.baseline, build, plan.done_steps)
    bounds = next((each for each in agreements if fits(build, each)), None)
    if bounds is not None:
        build = snapshot.build(Terms(due, bounds, taken))
        require_within(build, bounds)
    said = {(each.code, each.level) for each in build.warnings}
    more = (
        *(each for each in drafters if (each.code, each.level) not in said),
        *_original_sent(plan, original),
        *_step_undone(plan),
        *_approval_lost(plan, build),
        *_funds_moved(plan, build),
        *_short_quote(build, due, call_seconds),
    )
    build = build.model_copy(update={"warnings": (*build.warnings, *more)})
    checked = await draft(context, plan.intent, snapshot.head, build, plan.id)
    if account.kind == "safe":
        # Whoever executes a Safe's transaction pays its gas.
        kept = tuple(each for each in checked.warnings if each.code != "low_gas")
        checked = checked.model_copy(update={"warnings": kept})
    return Rebuild(checked, snapshot.head, account, due, drift, agreed=bounds is not None)


async def _by_hand(context: Context, plan: Plan, step: Step) -> Rebuild:
    """The money has left on the terms agreed then, so nothing can drift and no yes is needed."""
    client, owner = context.client(step.chain_id), plan.signer
    head, account = await asyncio.gather(client.head(owner), client.account(owner))
    build = Build(summary=plan.baseline.summary, steps=(step,))
    checked = await draft(context, plan.intent, head, build, plan.id)
    return Rebuild(checked, head, account, deadline(head), "none", agreed=True)


def _taken_deadlines(plan: Plan, store: StoreTransaction, head: Head) -> set[int]:
    """Each attempt gets a deadline of its own, so that no twin plan can hold the same bytes."""
    own = {step.deadline for tried in plan.attempts for step in tried.steps if step.deadline}
    return own | store.deadlines(plan, head.timestamp)


async def _snapshot(context: Context, plan: Plan) -> Snapshot:
    """A node can show a receipt before its state has caught up with it."""
    chain = context.chain_of(plan.signing_chain_id)
    here = [each for each in plan.settlements if each.step.chain_id == chain.id]
    newest = max((each.block_number for each in here), default=0)
    for _ in range(LAG_RETRIES):
        snapshot = await take_snapshot(context, plan.intent, plan.successes)
        if snapshot.head.number >= newest:
            return snapshot
        await asyncio.sleep(LAG_PAUSE_SECONDS)
    raise WetinkError(
        "node_behind",
        f"The {chain.name} node has not caught up with this plan's last transaction.",
        "Wait a moment, then try again.",
    )


async def _as_drafter(context: Context, plan: Plan) -> list[PlanWarning]:
    """What the venue has against it under the lists and pegs of the process that prepared it."""
    other = await drafters_context(context, plan.baseline.config)
    if other is None:
        return []
    snapshot = await _snapshot(other, plan)
    build = snapshot.build(Terms(deadline(snapshot.head)))
    return [each for each in build.warnings if each.level in ("halt", "review")]


def _original_sent(plan: Plan, original: Plan | None) -> list[PlanWarning]:
    if original is None or plan.moved_money:
        return []
    said = f"This plan replaces {original.id}, which {{}} after all. Signing it would pay twice."
    if original.moved_money or original.unknown_wrapper:
        return [warning("original_sent", "halt", said.format("has gone through"))]
    if original.may_have_moved or original.waiting:
        return [warning("original_in_doubt", "halt", said.format("may have been sent"))]
    return []


def _step_undone(plan: Plan) -> list[PlanWarning]:
    """A reorg took a step away while the next one was already in the wallet."""
    reached = max((it.step.leg for it in plan.successes if not it.step.is_approval), default=0)
    return [
        warning(
            "step_undone",
            "halt",
            f'A reorganisation of the chain undid the step "{step.title}" after a later one was '
            "sent, which therefore used money that was in your wallet. Wait in case it is mined "
            "again, or stop here.",
        )
        for step in plan.baseline.actions
        if step.leg < reached and step.id not in plan.done_steps
    ][:1]


def _funds_moved(plan: Plan, build: Build) -> list[PlanWarning]:
    """Tokens are all alike, so a fall in the balance is the only sign that a payout has gone."""
    after = {
        seen.effect.token: seen.balance_after
        for seen in moved(plan)
        # Once payments have begun, the balance is meant to fall.
        if seen.effect.kind == "receive" and seen.balance_after is not None and not has_paid(plan)
    }
    return [
        warning(
            "funds_moved",
            "review",
            f"The wallet holds {spend.token.show(after[spend.token] - spend.available)} less than "
            f"just after the {plan.intent.first_leg}. If that money has been used, this takes "
            "other funds.",
        )
        for spend in with_one_spend(build.actions)
        if spend.available is not None
        and spend.expected <= spend.available < after.get(spend.token, 0)
    ]


def _short_quote(build: Build, due: int, call_seconds: int) -> list[PlanWarning]:
    ends = min((step.deadline for step in build.steps if step.deadline), default=due)
    if call_seconds <= CALL_SECONDS or ends >= due:
        return []
    message = (
        "This plan rests on a quote that lasts five minutes, far less than the signers were to "
        "have. Unless all of them sign at once it will revert. Ask for a plan without a swap."
    )
    return [warning("quote_too_short", "review", message)]


def _approval_lost(plan: Plan, build: Build) -> list[PlanWarning]:
    """The person lowered the approval in their wallet, or something else has used it."""
    again = {step.id for step in build.steps if step.is_approval}
    granted = [
        seen
        for each in plan.successes
        for seen in each.observations
        if each.step.id in again and seen.effect.limit
    ]
    if not granted:
        return []
    given = granted[-1].effect.token.show(granted[-1].amount or 0)
    message = f"An approval for {given} was signed, but it does not cover this plan now. "
    return [warning("approval_too_low", "review", message + "Going on asks for a new one.")]
