"""Pure rules: what a transaction that our node has shown us does to a plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from planner.chains.evm.abi.records import Block
from planner.chains.evm.accounts.executions import Execution
from planner.chains.evm.verify.coin_proof import as_carried, coin_proof, is_logless
from planner.chains.evm.verify.matching import Claim, Sighting, own_logs, steps_in
from planner.chains.evm.verify.receipt_warnings import step_remarks, transaction_remarks
from planner.chains.evm.verify.unclaimed import (
    note_unknown_wrapper,
    note_unproven,
    supersede_approvals,
)
from planner.core.attempt import Attempt
from planner.core.effects import Observation, observe, telling
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.values import Call


@dataclass(frozen=True)
class ReceiptDetails:
    """What was read from the chain to explain a transaction, beside the transaction itself."""

    revert_reason: str | None = None
    # Balances in the block before and in the transaction's own block, by `Effect.key`.
    balances: Mapping[str, tuple[int | None, int | None]] = field(default_factory=dict)


def settle(
    plan: Plan,
    claims: Sequence[Claim | None],
    holders: Mapping[int, str],
    sighting: Sighting,
    details: ReceiptDetails,
) -> str | None:
    """Records what the transaction proves. Returns why it proves nothing, if so.

    `claims` has the best claim on each of its executions.
    `holders` names the plan that each piece of its evidence has already settled.
    """
    if plan.id in holders.values():
        return None
    reasons: list[str | None] = []
    for position, (execution, claim) in enumerate(zip(sighting.executions, claims, strict=True)):
        if claim is None:
            continue
        found = _settlements(claim, sighting, execution, position, details)
        evidence = {each.log_index for each in found}
        holder = next((held for index, held in holders.items() if index in evidence), None)
        unproven = _coin_unproven(claim, found, execution)
        if claim.plan.id == plan.id and unproven and not holder:
            reasons += note_unproven(plan, unproven, sighting, execution.logs)
        elif claim.plan.id == plan.id and _ran_unproven(claim, found, execution, holder):
            reasons += note_unproven(plan, claim.steps[-1][0], sighting, execution.logs)
        elif holder or claim.plan.id != plan.id:
            reasons.append(f"It belongs to another plan, {holder or claim.plan.id}.")
        elif sighting.receipt is None:
            reasons.append(_note_pending(claim, sighting))
        elif not execution.conclusive and _came_to_nothing(found):
            reasons.append(_note_setback(claim, found[-1]))
        else:
            _record(plan, claim.attempt, found, {step.id for step, _ in claim.steps})
            _note_nonce(claim, sighting)
            reasons.append(None)
    if not reasons:
        reasons += note_unknown_wrapper(plan, sighting, taken=bool(holders))
    supersede_approvals(plan, sighting)
    if None in reasons:
        # The node has now given the balances that it lacked when this was first examined.
        doubted = plan.unknown_wrapper
        if doubted and not doubted.observations and set(reasons) == {None}:
            plan.unknown_wrapper = None if doubted.hash == sighting.tx.hash else doubted
        return None
    return reasons[0] if reasons else _why_not(plan, sighting)


def displace(plan: Plan, attempt: Attempt, block: Block, by: Sighting | None) -> None:
    """The attempt's own nonce went to something else, so it can never be mined.

    `by` is None when an EIP-7702 authorisation took it.
    """
    ours = by is not None and any(each.hash == by.tx.hash for each in plan.settlements)
    if ours or attempt.due <= plan.done_steps:
        attempt.state = "superseded"
        plan.record("attempt_superseded", attempt.id)
        return
    cancelled = by is not None and by.tx.call == Call(to=plan.intent.owner, data="0x")
    settlement = Settlement(
        step=attempt.steps[-1],
        attempt_id=attempt.id,
        result="cancelled" if cancelled else "replaced",
        reason="it was cancelled in the wallet"
        if cancelled
        else "the wallet replaced it with a different transaction",
        hash=by.tx.hash if by else None,
        log_index=None,
        block_number=block.number,
        block_hash=block.hash,
        nonce=attempt.nonce if by else None,
        gas_paid=by.receipt.fee if by and by.receipt and cancelled else None,
    )
    _record(plan, attempt, [settlement], attempt.due)


def _came_to_nothing(found: list[Settlement]) -> bool:
    """A payment that was made stands, whatever became of the rest of its batch."""
    paid = any(each.step.payee and each.result == "succeeded" for each in found)
    return found[-1].result != "succeeded" and not paid


def _coin_unproven(claim: Claim, found: list[Settlement], execution: Execution) -> Step | None:
    """A payment that a successful wrapper held, and that nothing shows to be made or not made."""
    proven = {each.step.id for each in found if each.result == "succeeded"}
    for step, _ in claim.steps if execution.succeeded else ():
        if step.id not in proven and is_logless(step, observe(step.effects, execution.logs)):
            return step
    return None


def _ran_unproven(
    claim: Claim, found: list[Settlement], execution: Execution, holder: str | None
) -> bool:
    """The step's effects are all there, though they cannot be pinned on its call."""
    step = claim.steps[-1][0]
    if not execution.succeeded or step.is_approval or not found:
        return False
    shared = holder is not None and claim.attempt is not None and step.deadline is not None
    refused = holder is None and found[-1].result != "succeeded"
    return (shared or refused) and all(
        s.happened for s in telling(observe(step.effects, execution.logs))
    )


def _note_pending(claim: Claim, sighting: Sighting) -> str | None:
    attempt, tx = claim.attempt, sighting.tx
    # Until it is mined, nothing has checked that a wrapped call has the owner's signature.
    if tx.sender != claim.plan.intent.owner and not (attempt and tx.hash in attempt.hints):
        return "It is not mined yet, so nothing shows that it acts for the owner."
    if attempt and attempt.state in ("rejected", "withdrawn"):
        attempt.state = "released" if claim.plan.unresolved else "open"
    if attempt and attempt.unresolved and (attempt.seen_hash != tx.hash or attempt.missing):
        _note_nonce(claim, sighting)
        claim.plan.record("transaction_seen", tx.hash)
    return None


def _note_nonce(claim: Claim, sighting: Sighting) -> None:
    attempt, tx = claim.attempt, sighting.tx
    held = claim.plan.done_steps | {step.id for step, _ in claim.steps}
    # The nonce of one payment, sent alone, must not end the request for the others.
    if attempt and claim.steps[-1][0] is attempt.steps[-1] and attempt.due <= held:
        attempt.seen_hash, attempt.missing = tx.hash, False
        attempt.nonce = sighting.nonce_of(claim.plan.intent.owner)


def _note_setback(claim: Claim, failure: Settlement) -> str:
    words = (
        f"{failure.step.title} failed inside {failure.hash}: {failure.reason}. That may not have "
        "used up its authorisation, so it could still be mined before its deadline."
    )
    if claim.attempt and claim.attempt.unresolved and claim.attempt.setback is None:
        claim.attempt.setback = words
        claim.plan.record("setback", words)
    return words


def _record(
    plan: Plan, attempt: Attempt | None, settlements: list[Settlement], held: set[str]
) -> None:
    """`held` has the ids of the steps whose calls the transaction held."""
    if attempt is not None:
        # Part of a batch, sent alone, leaves the rest of it outstanding.
        before = {each.step.id for each in plan.settlements if each.attempt_id == attempt.id}
        fails_all = settlements[-1].reason and not settlements[-1].step.payee
        if fails_all or attempt.due <= held | before:
            attempt.state = "mined"
        attempt.setback = None
    for each in settlements:
        plan.settlements.append(each)
        plan.record(f"step_{each.result}", f"{each.step.title}: {each.hash}")


def _settlements(
    claim: Claim,
    sighting: Sighting,
    execution: Execution,
    position: int,
    details: ReceiptDetails,
) -> list[Settlement]:
    receipt = sighting.receipt
    if receipt is None:
        return []
    found: list[Settlement] = []
    # A revert undoes every call in it: that is one failure, of the step that mattered.
    for step, call in claim.steps if execution.succeeded else claim.steps[-1:]:
        seen = [
            with_balances(each, details)
            for each in observe(step.effects, own_logs(step, call, execution))
        ]
        proof = _proof(seen, execution)
        if is_logless(step, seen):
            proof = coin_proof(step, seen, execution, position)
            seen = list(map(as_carried, seen))
        remarks = list(step_remarks(step, call, seen))
        if step is claim.steps[-1][0]:
            remarks += transaction_remarks(claim, sighting, execution)
        reason = details.revert_reason or "it was mined, but its logs show that it moved nothing"
        found.append(
            Settlement(
                step=step,
                attempt_id=claim.attempt.id if claim.attempt else None,
                result="reverted" if proof is None else "succeeded",
                reason=reason if proof is None else None,
                hash=sighting.tx.hash,
                alias=execution.alias,
                log_index=-1 - position if proof is None else proof,
                block_number=receipt.block_number,
                block_hash=receipt.block_hash,
                block_time=sighting.block_time,
                nonce=sighting.nonce_of(claim.plan.intent.owner),
                route=execution.route,
                shared=len(execution.calls) > len(claim.steps),
                gas_paid=0 if found else execution.fee,
                observations=() if proof is None else tuple(seen),
                warnings=() if proof is None else tuple(remarks),
            )
        )
        # In a lenient batch the calls after a failed approval still run, and may succeed.
        if proof is None and step is not claim.steps[-1][0]:
            found.pop()
    return found


def _proof(seen: Sequence[Observation], execution: Execution) -> int | None:
    """The index of the log that shows the step to have happened."""
    visible = telling(seen)
    shown = [each.log_index for each in visible if each.happened]
    if not execution.succeeded or not shown:
        return None
    # A fee paid in the token looks like a spend, so in a wrapper that alone is not enough.
    paid = any(s.effect.kind == "spend" and (s.amount or 0) >= s.effect.expected for s in visible)
    trusted = execution.route == "direct" or (paid and not execution.lenient)
    if len(shown) < len(visible) and not trusted:
        return None
    if not execution.vouched and any(each.breaks_limit for each in visible):
        return None
    return shown[-1]


def with_balances(seen: Observation, details: ReceiptDetails) -> Observation:
    before, after = details.balances.get(seen.effect.key, (None, None))
    return seen.model_copy(update={"balance_before": before, "balance_after": after})


def _why_not(plan: Plan, sighting: Sighting) -> str:
    if not sighting.executions:
        sender, receipt = sighting.tx.sender, sighting.receipt
        if receipt and not receipt.status:
            return f"It was sent by {sender} and reverted, using up nothing of the owner's."
        return f"It was sent by {sender}, and does not act for the plan's owner."
    planned = [*plan.baseline.steps, *(step for each in plan.attempts for step in each.steps)]
    if any(steps_in(planned, each, editable=False) for each in sighting.executions):
        return "It is older than this plan's request, or that request is already settled."
    return "It is the owner's, but it does not hold any call of this plan."
