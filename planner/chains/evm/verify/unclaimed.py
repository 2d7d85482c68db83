"""What a transaction means for a plan's attempts when it is not provably theirs."""

from collections.abc import Sequence

from planner.chains.evm.abi.records import Log
from planner.chains.evm.verify.matching import Sighting, came_after
from planner.core.effects import observe, telling
from planner.core.payments import pays_coin
from planner.core.plan import Plan
from planner.core.settlement import UnknownWrapper
from planner.core.step import Step


def supersede_approvals(plan: Plan, sighting: Sighting) -> None:
    """An approval sets an allowance. Once the token logs it, asking again has nothing to add."""
    if sighting.receipt is None:
        return
    for attempt in plan.unresolved:
        mine = attempt.is_transaction and came_after(attempt, sighting, plan.intent.owner)
        if mine and attempt.only_approves:
            (seen,) = observe(attempt.steps[-1].effects, sighting.receipt.logs)
            if seen.happened and seen.amount == seen.effect.limit:
                attempt.state = "superseded"
                plan.record("attempt_superseded", f"{attempt.id}: {sighting.tx.hash}")


def note_unknown_wrapper(plan: Plan, sighting: Sighting, *, taken: bool) -> list[str]:
    """The step's effects are there, but we cannot take the transaction apart to find its call.

    `taken` says that the transaction has settled another plan, whose effects these may be.
    """
    tx, receipt = sighting.tx, sighting.receipt
    if receipt is None:
        return []
    decoded = {call.to for execution in sighting.executions for call in execution.calls}
    due = [(it, step) for it in plan.attempts for step in it.steps if step.id in it.due]
    for attempt, step in due:
        if step.is_approval or step.call.to in decoded or attempt.state == "mined":
            continue
        # Any transaction would pass for one with no calldata and no log. The balance must tell.
        if not attempt.is_transaction or pays_coin(step):
            continue
        seen = telling(observe(step.effects, receipt.logs))
        holds_call = step.call.data[2:] in tx.input and not (taken and step.deadline is None)
        if (
            came_after(attempt, sighting, plan.intent.owner)
            and all(each.happened for each in seen)
            and (holds_call or not (taken or any(each.breaks_limit for each in seen)))
        ):
            return note_unproven(plan, step, sighting, receipt.logs)
    return []


def note_unproven(plan: Plan, step: Step, sighting: Sighting, logs: Sequence[Log]) -> list[str]:
    tx, receipt = sighting.tx, sighting.receipt
    assert receipt is not None
    if plan.unknown_wrapper is None:
        plan.unknown_wrapper = UnknownWrapper(
            hash=tx.hash,
            chain_id=sighting.chain_id,
            block_number=receipt.block_number,
            block_hash=receipt.block_hash,
            observations=tuple(telling(observe(step.effects, logs))),
        )
        plan.record("unknown_wrapper", tx.hash)
    return [plan.unknown_wrapper.describe()]
