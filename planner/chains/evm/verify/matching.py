"""Which attempt, of which plan, a transaction belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner.chains.evm.abi.records import Log, Receipt, Transaction
from planner.chains.evm.accounts.executions import Execution
from planner.chains.evm.approvals import approved
from planner.core.attempt import Attempt
from planner.core.call_keys import would_claim
from planner.core.effects import witness_in
from planner.core.plan import SIGNABLE, Plan
from planner.core.step import Step
from planner.values import Call


@dataclass(frozen=True)
class Sighting:
    """A transaction as our own node shows it."""

    chain_id: int
    tx: Transaction
    receipt: Receipt | None
    executions: Sequence[Execution]
    block_time: int | None = None

    def nonce_of(self, owner: str) -> int | None:
        return self.tx.nonce if self.tx.sender == owner else None


@dataclass(frozen=True)
class Claim:
    plan: Plan
    # None for the prepared call, sent by other means.
    attempt: Attempt | None
    # Each planned step that the execution holds, with the call as it was really sent.
    steps: list[tuple[Step, Call]]


def is_call_of(step: Step, call: Call, *, editable: bool) -> bool:
    """Wallets may append attribution bytes, and let the person edit an approval's amount."""
    planned = step.call
    if step.message or (call.to, call.value) != (planned.to, planned.value):
        return False
    if editable and step.is_approval and (sent := approved(call)):
        return sent[0] == step.effects[0].party
    return call.data.startswith(planned.data)


def steps_in(
    steps: Sequence[Step], execution: Execution, *, editable: bool
) -> list[tuple[Step, Call]]:
    found, calls = [], list(execution.calls)
    for step in steps:
        call = next((c for c in calls if is_call_of(step, c, editable=editable)), None)
        if call is not None:
            calls.remove(call)
            found.append((step, call))
    return found


def own_logs(step: Step, call: Call, execution: Execution) -> Sequence[Log]:
    """Where a batch calls one contract several times and each call logs once, this call's logs."""
    alike = [each for each in execution.calls if each.to == call.to]
    logs = list(execution.logs)
    for effect in step.effects if len(alike) > 1 and not step.is_approval else ():
        witness = witness_in(effect, logs)
        found = [log for log in logs if witness and witness.matches(log)]
        if len(found) == len(alike):
            del found[alike.index(call)]
            logs = [log for log in logs if log not in found]
    return logs


def attempt_claims(plan: Plan, sighting: Sighting, execution: Execution) -> list[Claim]:
    return [
        Claim(plan, attempt, steps)
        for attempt in plan.attempts
        if attempt.is_transaction
        and came_after(attempt, sighting, plan.intent.owner)
        and (steps := steps_in(attempt.steps, execution, editable=True))
        and would_claim(plan, attempt, steps[-1][0])
    ]


def best_claim(
    plan: Plan, rivals: Sequence[Plan], sighting: Sighting, execution: Execution, *, reported: bool
) -> Claim | None:
    """`reported` says that someone named the transaction as this plan's, which breaks a tie."""
    plans = [each for each in (plan, *rivals) if sighting.chain_id in each.chain_ids]
    claims = [claim for each in plans for claim in attempt_claims(each, sighting, execution)]
    for each in [plan] if reported else [p for p in plans if p is plan or not p.withheld]:
        steps = steps_in(_prepared_steps(each, sighting), execution, editable=False)
        # Approvals all look alike, so an envelope's is not looked for.
        if any(reported or not step.is_approval for step, _ in steps):
            claims.append(Claim(each, None, steps))
    # One batch can hold the calls of several plans, and those are no rivals.
    own = [pair for claim in claims if claim.plan is plan for pair in claim.steps]
    if mine := [call for step, call in own if not step.is_approval]:
        claims = [it for it in claims if it.plan is plan or any(c in mine for _, c in it.steps)]
    return min(claims, key=lambda claim: _rank(claim, sighting), default=None)


def _prepared_steps(plan: Plan, sighting: Sighting) -> Sequence[Step]:
    """The envelope's calls that this transaction is new enough to be."""
    if sighting.chain_id != plan.intent.chain_id:
        return ()
    if not _is_newer(sighting, plan.intent.owner, plan.baseline.block, plan.nonce_floor):
        return ()
    if sighting.receipt is None:
        return plan.handed_out
    block = sighting.receipt.block_number
    # An approval is this plan's only if it is its first, and came before the money moved.
    done = {each.step.id for each in plan.settlements}
    moves = [each for each in plan.settlements if not (each.step.is_approval or each.step.relayed)]
    late = any(each.step.leg or each.block_number < block for each in moves)
    return [s for s in plan.handed_out if not (s.is_approval and (late or s.id in done))]


def came_after(attempt: Attempt, sighting: Sighting, owner: str) -> bool:
    here = sighting.chain_id == attempt.chain_id
    return here and _is_newer(sighting, owner, attempt.head_block, attempt.nonce_floor)


def _is_newer(sighting: Sighting, owner: str, block: int, floor: int | None) -> bool:
    """After a reorg only one of the two may say so: the height, or the owner's own nonce."""
    nonce = sighting.nonce_of(owner)
    by_nonce = None if floor is None or nonce is None else nonce >= floor
    if sighting.receipt is None:
        return by_nonce is not False
    return bool(by_nonce) or sighting.receipt.block_number > block


def _rank(claim: Claim, sighting: Sighting) -> tuple[int, ...]:
    plan, attempt = claim.plan, claim.attempt
    awaited = attempt is not None and attempt.unresolved
    named = attempt is not None and sighting.tx.hash in (*attempt.hints, attempt.seen_hash)
    undone = claim.steps[-1][0].id not in plan.done_steps
    # Its page would ask again, which the page of a plan that was put away cannot.
    retriable = attempt is not None and plan.status in SIGNABLE and undone
    return (
        # Approvals all look alike, so a claim on the action beside one says more.
        claim.steps[-1][0].is_approval,
        not (awaited and (named or not plan.cancelled)),
        not ((awaited and named) or retriable),
        not awaited,
        not named,
        not any(call.data.startswith(step.call.data) for step, call in claim.steps),
        # Only an attempt's deadline is sure to be its own.
        not (attempt and attempt.steps[-1].deadline),
        -len(claim.steps),
        not undone,
        plan.cancelled,
        not (attempt and attempt.state == "open"),
        -(attempt.opened_at if attempt else plan.created_at),
        attempt is None,
    )
