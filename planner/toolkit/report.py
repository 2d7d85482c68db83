"""A plan's progress and outcome, as the agent reads them."""

from collections.abc import Callable

from pydantic import BaseModel

from planner import registry
from planner.config.catalog import Chain
from planner.core import progress, status_text
from planner.core.effects import Observation
from planner.core.legs import end_keys, is_end
from planner.core.payments import listed_observations
from planner.core.plan import LASTING_HALTS, SIGNABLE, UNFINISHED, Plan
from planner.core.trade import OrderProgress
from planner.core.warnings import warning
from planner.lifecycle.follow import Followed
from planner.lifecycle.handlers import handler_of
from planner.text import timestamp
from planner.toolkit.common import (
    Amount,
    FeeResult,
    NextAction,
    Tx,
    WalletName,
    fee_results,
    known_amount,
    tx,
)
from planner.toolkit.envelope import EffectResult, WarningResult, effect_result, warning_results


class StepStatus(BaseModel):
    description: str
    state: str
    transaction: Tx | None


class Moved(EffectResult):
    actual: Amount | None
    basis: str
    balance_before: Amount | None
    balance_after: Amount | None


class Milestone(BaseModel):
    stage: str
    done: bool


class Unverified(BaseModel):
    hash: str
    reason: str


@registry.extended
class PlanReport(BaseModel):
    plan_id: str
    status: str
    outcome: str
    message: str
    summary: str
    chain_id: int
    owner: str
    wallet: WalletName = None
    steps: list[StepStatus]
    transactions: list[Tx]
    # A cash-out's stages, and what its bridge really took.
    journey: list[Milestone]
    fees: list[FeeResult]
    order: OrderProgress | None
    moved: list[Moved]
    gas_paid: Amount | None
    final: bool
    unverified: list[Unverified]
    warnings: list[WarningResult]
    expires_at: str
    next_action: NextAction | None


class PlanSummary(BaseModel):
    plan_id: str
    status: str
    summary: str
    chain_id: int
    owner: str
    wallet: WalletName = None
    created_at: str
    next_action: NextAction | None


def report(
    followed: Followed,
    chain_of: Callable[[int], Chain],
    *,
    all_unverified: bool = False,
    clock_problem: str | None = None,
) -> PlanReport:
    plan = followed.plan
    chain, rows = chain_of(plan.intent.chain_id), progress.step_progress(plan)
    waiting = plan.status in UNFINISHED
    unproven = all_unverified or (waiting and plan.unknown_wrapper is not None)
    warnings = status_text.outcome_warnings(plan)
    if plan.status == "halted":
        warnings += plan.baseline.warnings
    if plan.obstacle and not plan.waiting and (plan.is_blocked or plan.status in SIGNABLE):
        warnings.insert(0, plan.obstacle)
    if followed.problem:
        message = f"This may be behind the chain. {followed.problem}"
        warnings.insert(0, warning("chain_unreachable", "warn", message))
    if clock_problem:
        warnings.append(warning("clock_wrong", "warn", clock_problem))
    ends = end_keys(plan.intent, [each.step for each in plan.successes])
    moved = [seen for seen in progress.moved(plan) if is_end(seen.effect, ends)]
    if any(seen.effect.ledgers and seen.balance_before is None for seen in moved):
        message = "The node would not give the balances around this transaction."
        warnings.append(warning("balances_unknown", "info", message))
    hashes = {each.hash: each.step.chain_id for each in plan.settlements}
    hashes |= {each.seen_hash: each.chain_id for each in plan.unresolved}
    if wrapper := plan.unknown_wrapper:
        hashes[wrapper.hash] = plan.chain_of(wrapper)
    return PlanReport(
        plan_id=plan.id,
        status=plan.status,
        outcome="unverified" if unproven else _outcome(plan),
        message=status_text.describe(plan),
        summary=plan.baseline.summary,
        chain_id=chain.id,
        owner=plan.intent.owner,
        steps=[
            StepStatus(
                description=row.step.title,
                state=row.state,
                transaction=tx(chain_of(row.step.chain_id), row.hash) if row.hash else None,
            )
            for row in rows
        ],
        transactions=[tx(chain_of(chain_id), each) for each, chain_id in hashes.items() if each],
        journey=[stage for row in rows for stage in _milestones(plan, row)],
        fees=fee_results(fee for each in plan.successes for fee in each.fees),
        order=handler_of(plan.intent).order_progress(plan),
        moved=[_moved(plan, seen) for seen in listed_observations(plan, moved)],
        gas_paid=known_amount(chain.native, progress.gas_paid(plan)),
        final=bool(plan.settlements) and not waiting and not plan.watched,
        unverified=[Unverified(hash=h, reason=why) for h, why in followed.unverified.items()],
        warnings=warning_results(warnings),
        expires_at=timestamp(plan.expires_at),
        next_action=next_action(plan),
        **handler_of(plan.intent).report_fields(plan),
    )


def plan_summary(plan: Plan) -> PlanSummary:
    return PlanSummary(
        plan_id=plan.id,
        status=plan.status,
        summary=plan.baseline.summary,
        chain_id=plan.intent.chain_id,
        owner=plan.intent.owner,
        created_at=timestamp(plan.created_at),
        next_action=next_action(plan),
    )


def next_action(plan: Plan) -> NextAction | None:
    arguments = {"plan_id": plan.id}
    if plan.is_blocked and plan.obstacle and plan.obstacle.code in LASTING_HALTS:
        why = "Tell the user why it no longer holds. Prepare another only if they still want it."
        return NextAction(tool="cancel_plan", arguments=arguments, why=why)
    if plan.is_blocked:
        why = "Tell the user what stops it. The same link works if that passes: ask again then."
        if plan.moved_money and not plan.awaited:
            why += " Or cancel it and go on from the wallet. Do not start it again."
        return NextAction(tool="plan_status", arguments=arguments, why=why)
    if plan.status == "prepared" and not plan.doubt:
        return NextAction(tool="request_signature", arguments=arguments, why="Get the link.")
    if plan.status == "partial" and not plan.is_pending:
        why = "Money has moved and a step is left. Offer the link to finish it; never start again."
        return NextAction(tool="request_signature", arguments=arguments, why=why)
    if plan.status == "settling" and not plan.is_pending:
        why = "The delivery must be signed by hand. Offer the link. Never send the money again."
        return NextAction(tool="request_signature", arguments=arguments, why=why)
    if plan.doubt and (plan.status == "prepared" or not plan.is_pending) and not plan.moved_money:
        why = "It may have been sent. Ask again later, and do not prepare the same plan meanwhile."
        return NextAction(tool="plan_status", arguments=arguments, why=why)
    if plan.with_venue:
        why = "It is with the venue. Never place it again. An order that rests may take days."
        why = plan.intent.advice_while_posted or why
        return NextAction(tool="await_signature", arguments=arguments, why=why)
    if plan.is_pending:
        why = "Wait for the owner and the chain. Do not prepare the same plan again."
        return NextAction(tool="await_signature", arguments=arguments, why=why)
    return None


def _outcome(plan: Plan) -> str:
    return "pending" if plan.is_pending else "blocked" if plan.is_blocked else plan.status


def _milestones(plan: Plan, row: progress.StepProgress) -> list[Milestone]:
    step, passed = row.step, progress.stages_passed(plan, row)
    found = [Milestone(stage=word, done=at < passed) for at, (_, word) in enumerate(step.stages)]
    if word := progress.milestone(plan, step):
        found.append(Milestone(stage=word, done=row.state == "confirmed"))
    return found


def _moved(plan: Plan, seen: Observation) -> Moved:
    token = seen.effect.token
    return Moved(
        **dict(effect_result(plan, seen.effect)),
        actual=known_amount(token, seen.amount),
        basis=seen.basis,
        balance_before=known_amount(token, seen.balance_before),
        balance_after=known_amount(token, seen.balance_after),
    )
