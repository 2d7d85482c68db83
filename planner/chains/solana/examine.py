"""One final transaction, held against one plan."""

import asyncio

from planner.chains.rpc.failover import NodeError
from planner.chains.solana.balances import balances_of, observe
from planner.chains.solana.failures import explain_failure
from planner.chains.solana.matching import added_to, attempt_of, instructions_in, labels_in
from planner.chains.solana.node import SolanaNode
from planner.chains.solana.records import Mined
from planner.chains.solana.requests import Counter, request_of
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.call_keys import key_of
from planner.core.plan import Plan
from planner.core.settlement import Settlement, UnknownWrapper
from planner.core.warnings import warning
from planner.interfaces.chains import Examined
from planner.store.plans import StoreTransaction

NOT_ITS_OWN = "It is the owner's, but it does not hold any request of this plan."


async def examine(context: Context, node: SolanaNode, plan: Plan, tx: Mined) -> Examined:
    chain_id = node.chain.id
    owner = plan.intent.signer_on(chain_id)
    if owner not in tx.signers:
        return Examined(plan, f"It was signed by {tx.keys[0]}, and not by the plan's owner.")
    # The request may be newer than the plan as the caller read it.
    plan = await context.plans.get(plan.id)
    if any(each.hash == tx.signature for each in plan.settlements):
        return Examined(plan, None)
    if (asked := attempt_of(tx, plan.attempts_on(chain_id))) is None:
        return Examined(plan, NOT_ITS_OWN)
    settlement = await _settlement(context, node, plan, asked, tx)

    def record(current: Plan, store: StoreTransaction) -> str | None:
        if holders := set(store.evidence_holders(chain_id, tx.signature).values()):
            return None if current.id in holders else f"It belongs to another plan, {min(holders)}."
        attempt = current.attempt(asked.id)
        assert attempt is not None
        if not labels_in(tx) and (rival := _better_claim(current, attempt, store)):
            return f"It belongs to another plan, {rival}."
        if settlement is None:
            return _note_changed(current, chain_id, tx)
        attempt.state, attempt.seen_hash = "mined", tx.signature
        current.settlements.append(settlement)
        current.record(f"step_{settlement.result}", f"{settlement.step.title}: {tx.signature}")
        return None

    return Examined(*await context.plans.update(plan.id, record))


async def _settlement(
    context: Context, node: SolanaNode, plan: Plan, attempt: Attempt, tx: Mined
) -> Settlement | None:
    """None if it ran with other instructions than those that were asked for."""
    step, owner = attempt.steps[0], plan.intent.signer_on(attempt.chain_id)
    request, added = request_of(step), added_to(tx, attempt)
    if (balances := balances_of(tx.keys, tx.meta)) is None:
        message = f"The {node.chain.name} node does not give the balances of {tx.signature}."
        raise NodeError("read_failed", message, "Try again, or name another node.")
    found = Settlement(
        step=step,
        attempt_id=attempt.id,
        result="succeeded",
        hash=tx.signature,
        log_index=0,
        block_number=tx.slot,
        block_hash=str(tx.slot),
        block_time=tx.block_time,
        shared=bool(added),
        gas_paid=balances.fee_of(owner) + balances.rent(request),
        final=True,
    )
    if tx.meta.err is not None:
        programs = [program for program, _, _ in instructions_in(tx)]
        reason = explain_failure(tx.meta.err, programs, context.revert_words(plan.intent))
        return found.model_copy(update={"result": "reverted", "reason": reason, "log_index": -1})
    if added is None:
        return None
    values = await asyncio.gather(
        *(_after(node, it, attempt, tx) for it in request.counters.values())
    )
    counted = {key: it for key, it in zip(request.counters, values, strict=True) if it is not None}
    shown = observe(step.effects, request, owner, balances, counted, node.chain.native)
    remarks = []
    if added or shown.unnamed:
        also = f" It also shows {' and '.join(shown.unnamed)}." if shown.unnamed else ""
        others = ", ".join(dict.fromkeys(added))
        words = f"The wallet added instructions of its own for {others}, which may be counted here."
        remarks.append(warning("extra_instructions", "warn", (words * bool(added) + also).strip()))
    return found.model_copy(
        update={"observations": tuple(shown.observations), "warnings": tuple(remarks)}
    )


async def _after(node: SolanaNode, counter: Counter, attempt: Attempt, tx: Mined) -> int | None:
    """A node keeps no account's past data. Today's will do if nothing else has touched it."""
    now = await node.accounts([counter.account], since=tx.slot)
    rows, whole = await node.history(counter.account, attempt.head_block, now.head.number, 1)
    alone = whole and [row.signature for row in rows if row.err is None] == [tx.signature]
    account = now[counter.account]
    return account.u64(counter.offset) if alone and account else None


def _better_claim(plan: Plan, attempt: Attempt, store: StoreTransaction) -> str | None:
    """With no memo, a request that is still open goes before one that is said to be over."""
    call = attempt.steps[0].call
    for rival in () if attempt.unresolved else store.rivals(plan, [key_of(attempt.steps[0])]):
        if any(each.steps[0].call == call for each in rival.unresolved):
            return rival.id
    return None


def _note_changed(plan: Plan, chain_id: int, tx: Mined) -> str:
    if plan.unknown_wrapper is None:
        plan.unknown_wrapper = UnknownWrapper(
            hash=tx.signature,
            chain_id=chain_id,
            block_number=tx.slot,
            block_hash=str(tx.slot),
            observations=(),
            final=True,
        )
        plan.record("unknown_wrapper", tx.signature)
    return plan.unknown_wrapper.describe()
