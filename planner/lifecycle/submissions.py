"""Signed messages: asking the venue where each stands, and recording what our own node proves."""

from dataclasses import replace

from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.core.submission import SubmissionStatus
from planner.errors import WetinkError
from planner.interfaces.venues import SignatureSubmitter, SubmissionUpdate
from planner.store.plans import StoreTransaction

TAKEN = SubmissionStatus(
    outcome="refused", note="Another plan's request ran in its place.", watched=False, spent=True
)


async def follow_submissions(context: Context, plan: Plan) -> tuple[Plan, str | None]:
    """The plan, and what could not be found out."""
    problem = None
    if any(_is_stale(each, context.plans.now()) for each in plan.unresolved):
        plan, _ = await context.plans.update(plan.id, _withdraw_stale)
    for attempt, standing in plan.filed:
        if standing.spent:
            continue
        leg = plan.intent.leg_of(attempt.steps[0])
        try:
            submitter: SignatureSubmitter = context.venue(leg.settled_by)
            update = await submitter.status(context.rpc(leg.chain_id), plan.as_leg(leg), attempt)
        except WetinkError as error:
            problem = error.message
            continue
        plan, problem = await _record(context, plan, attempt, update), update.problem or problem
    return plan, problem


def _is_stale(attempt: Attempt, now: int) -> bool:
    """No search is needed: a signature that Wetink never posted has done nothing."""
    return bool(attempt.steps[0].message) and not attempt.filing and now >= attempt.lapses_at


def _withdraw_stale(plan: Plan, store: StoreTransaction) -> None:
    for attempt in plan.unresolved:
        if _is_stale(attempt, store.now):
            attempt.state = "withdrawn"
            plan.record("attempt_withdrawn", attempt.id)


async def _record(context: Context, plan: Plan, asked: Attempt, update: SubmissionUpdate) -> Plan:
    def record(current: Plan, store: StoreTransaction) -> None:
        attempt, found = current.attempt(asked.id), update
        assert attempt is not None
        # The post was answered meanwhile, or a reorg was noticed: the next look starts from that.
        if attempt.filing is None or attempt.filing != asked.filing:
            return
        for each in update.settlements:
            holders = store.evidence_holders(each.step.chain_id, each.hash or "")
            holder = holders.get(each.log_index or 0)
            if holder is None:
                current.settlements.append(each)
                current.record("step_succeeded", f"{each.step.title}: {each.hash}")
            elif holder != current.id:
                found = replace(update, standing=TAKEN)
        if attempt.filing.standing.note != found.standing.note:
            current.record("venue", found.standing.note)
        attempt.filing.standing = found.standing
        if found.standing.outcome != "open":
            attempt.state = "lapsed" if found.standing.outcome == "lapsed" else "closed"
        elif not attempt.unresolved:
            attempt.state = "released" if current.unresolved else "open"

    return (await context.plans.update(plan.id, record))[0]
