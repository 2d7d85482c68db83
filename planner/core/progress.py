"""Where a plan stands step by step, and what it has moved."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner.core.effects import Observation
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.step import Step

SUMMED = ("limit", "expected")
FILED_STATES = {
    "open": "settling",
    "done": "confirmed",
    "refused": "failed",
    "cancelled": "not_needed",
    "unverified": "unverified",
}


@dataclass(frozen=True)
class StepProgress:
    step: Step
    # waiting, asked, sent, settling, confirmed, failed, unverified or not_needed
    state: str
    hash: str | None = None


def step_progress(plan: Plan, ahead: Sequence[Step] | None = None) -> list[StepProgress]:
    """`ahead` is what a fresh build says is left to do; without one, the baseline's steps."""
    planned = plan.baseline.steps if ahead is None else ahead
    rows = {step.id: StepProgress(step, "waiting") for step in planned}
    for each in sorted(plan.settlements, key=lambda s: s.result == "succeeded"):
        if ahead is None or each.step.id not in rows:
            state = "confirmed" if each.result == "succeeded" else "failed"
            rows[each.step.id] = StepProgress(each.step, state, each.hash)
    for attempt, standing in plan.filed:
        step = attempt.steps[0]
        if standing.outcome == "lapsed":
            continue
        if rows.get(step.id, StepProgress(step, "waiting")).state == "waiting" and (
            ahead is None or step.id not in rows
        ):
            rows[step.id] = StepProgress(step, FILED_STATES[standing.outcome])
    for attempt in plan.waiting if ahead is None and plan.status != "confirmed" else ():
        state = "settling" if attempt.filing else "sent" if attempt.seen_hash else "asked"
        rows |= {step.id: StepProgress(step, state, attempt.seen_hash) for step in attempt.steps}

    for step_id in plan.awaited if ahead is None else ():
        if step_id in rows and rows[step_id].state == "waiting":
            rows[step_id] = StepProgress(rows[step_id].step, "settling")

    ordered = sorted(rows.values(), key=lambda row: _place(row.step))
    begun = [index for index, row in enumerate(ordered) if row.state != "waiting"]
    passed = begun[-1] if begun and ahead is None else 0
    return [
        StepProgress(row.step, "not_needed")
        if index < passed and row.state == "waiting" and not row.step.payee
        else row
        for index, row in enumerate(ordered)
    ]


def milestone(plan: Plan, step: Step) -> str | None:
    return next((each for each in plan.baseline.steps if each.id == step.id), step).milestone


def stages_passed(plan: Plan, row: StepProgress) -> int:
    transit = plan.transits.get(row.step.id)
    if row.state == "confirmed":
        return len(row.step.stages)
    return transit.stages_passed if transit and row.step.id in plan.awaited else 0


def _place(step: Step) -> tuple[int, bool, bool, int, str]:
    """Within a leg: signing in or the reset, the approval, then the actions."""
    grants = any(effect.limit for effect in step.effects[:1])
    return step.leg, not step.is_approval, grants, len(step.id), step.id


def outcomes(plan: Plan) -> list[Settlement]:
    """The successes in order, with the fills of one order added up."""
    found: dict[object, Settlement] = {}
    for each in sorted(plan.successes, key=lambda each: (each.step.leg, each.block_number)):
        key = each.attempt_id if each.step.message else len(found)
        if before := found.get(key):
            seen = tuple(map(_added, before.observations, each.observations))
            found[key] = each.model_copy(update={"observations": seen})
        else:
            found[key] = each
    return list(found.values())


def _added(one: Observation, other: Observation) -> Observation:
    sums = {name: getattr(one.effect, name) + getattr(other.effect, name) for name in SUMMED}
    return Observation(
        effect=one.effect.model_copy(update=sums),
        amount=(one.amount or 0) + (other.amount or 0),
        log_index=one.log_index,
    )


def moved(plan: Plan) -> list[Observation]:
    return [seen for each in outcomes(plan) for seen in each.observations]


def gas_paid(plan: Plan, chain_id: int | None = None) -> int | None:
    """On the plan's own chain, unless another is named."""
    here = (it for it in plan.settlements if it.step.chain_id == (chain_id or plan.intent.chain_id))
    own = [each for each in here if not each.step.relayed]
    fees = [each.gas_paid for each in own if each.result != "replaced"]
    return None if None in fees or not fees else sum(fee or 0 for fee in fees)
