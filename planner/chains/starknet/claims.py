"""Pure rules: what a transaction in a block does to a plan. Its sender is never looked at, since
that may be a relayer.

An event that does not name the owner settles a step only in a transaction that the wallet or the
person has named. Found by the search alone, it may be someone else's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from planner.chains.starknet.records import Block, Event, Receipt
from planner.chains.starknet.requests import Asked, proof_of
from planner.core.attempt import Attempt
from planner.core.call_keys import key_of
from planner.core.effects import Observation
from planner.core.plan import Plan
from planner.core.search import Cursor, Doubt
from planner.core.settlement import Settlement, UnknownWrapper
from planner.core.step import effect_key
from planner.core.warnings import warning
from planner.store.plans import StoreTransaction

# How long the transaction that a wallet named is waited for, before an equal one is taken.
PATIENCE_SECONDS = 120
NOT_ITS_OWN = "It does not show what this plan asked of a wallet, or it is older than the request."
ALREADY_DONE = "Another transaction has already settled this request."
UNDECIDED = "An equal transaction of this wallet is on the chain. It may be another request's."
AGAIN = Doubt(kind="behind", message="The search for this plan's transactions is starting again.")


@dataclass(frozen=True)
class Sighting:
    """A transaction that has succeeded, in an accepted block."""

    chain_id: int
    receipt: Receipt
    block: Block
    # The person says that it is theirs.
    reported: bool
    # The chain's time.
    now: int
    # The venues' additions to a settlement, given the events that are not the proof's.
    complete: Callable[[Settlement, Sequence[Event]], Settlement]

    @property
    def hash(self) -> str:
        return self.receipt.transaction_hash


def has_answer(attempt: Attempt) -> bool:
    """Whether its wallet has named a transaction that is not known to have come to nothing."""
    return bool(attempt.hints) and attempt.setback is None


def claim(plan: Plan, store: StoreTransaction, seen: Sighting) -> str | None:
    """Changes the plan. Returns why the transaction settles nothing, if it does not."""
    if any(each.hash == seen.hash for each in plan.settlements):
        return None
    fitting = [each for each in plan.attempts_on(seen.chain_id) if _fits(each, seen)]
    if not fitting:
        return NOT_ITS_OWN
    if not (left := [it for it in fitting if it.state != "mined" or seen.hash in it.hints]):
        return ALREADY_DONE
    attempt = max(reversed(left), key=lambda each: _rank(each, seen))
    proof = proof_of(attempt.steps[0])
    holders = store.evidence_holders(seen.chain_id, seen.hash)
    if not (free := [it for it in proof.places_in(seen.receipt.events) if it[0] not in holders]):
        return f"It belongs to another plan, {min(holders.values())}."
    if not _is_named(attempt, seen):
        rivals = _rivals(plan, store, attempt, seen)
        if other := next((owner for owner, it in rivals if seen.hash in it.hints), None):
            return f"It belongs to another plan, {other}."
        if not (seen.reported or proof.binds_owner):
            if not holders:
                _note_equal(plan, left, seen, free[0])
            return "It may be someone else's."
        awaited = has_answer(attempt) and seen.now - seen.block.timestamp < PATIENCE_SECONDS
        outranked = any(_rank(it, seen) > _rank(attempt, seen) for _, it in rivals)
        if not seen.reported and (awaited or outranked):
            return UNDECIDED
    _settle(plan, attempt, seen, free[0])
    review(plan, store, seen.chain_id)
    return None


def review(plan: Plan, store: StoreTransaction, chain_id: int) -> None:
    """Forgets an equal event, once more is known than when it was noted."""
    equal = plan.unknown_wrapper
    if equal is None or (attempt := plan.attempt(equal.attempt_id)) is None:
        return
    done = attempt.due <= plan.done_steps
    if done or has_answer(attempt) or store.evidence_holders(chain_id, equal.hash):
        plan.unknown_wrapper = None
        search_again(plan, chain_id)


def search_again(plan: Plan, chain_id: int) -> None:
    """What was passed over may matter now."""
    plan.set_cursor(chain_id, Cursor(rewound=plan.cursor_on(chain_id).rewound))
    plan.set_doubt(chain_id, AGAIN)


def _fits(attempt: Attempt, seen: Sighting) -> bool:
    asked_at = Asked.model_validate(attempt.request).head_time
    newer = seen.block.number > attempt.head_block or seen.block.timestamp > asked_at
    return newer and bool(proof_of(attempt.steps[0]).places_in(seen.receipt.events))


def _is_named(attempt: Attempt, seen: Sighting) -> bool:
    return seen.hash in (*attempt.hints, attempt.seen_hash)


def _rank(attempt: Attempt, seen: Sighting) -> tuple[int, ...]:
    """Of equal requests, the one that a transaction most likely answers is the greatest."""
    # Two can be opened in one second, and then the one that was given up is the older.
    recency = attempt.opened_at, attempt.state == "open"
    return _is_named(attempt, seen), attempt.unresolved, not has_answer(attempt), *recency


def _rivals(
    plan: Plan, store: StoreTransaction, attempt: Attempt, seen: Sighting
) -> list[tuple[str, Attempt]]:
    """Other plans' requests that it could answer, each with its plan's id."""
    return [
        (rival.id, each)
        for rival in store.rivals(plan, [key_of(attempt.steps[0])])
        for each in rival.attempts_on(seen.chain_id)
        if each.unresolved and _fits(each, seen)
    ]


def _observations(
    attempt: Attempt, seen: Sighting, places: Sequence[int]
) -> tuple[Observation, ...]:
    proof, events = proof_of(attempt.steps[0]), [seen.receipt.events[at] for at in places]
    return tuple(
        Observation(
            effect=effect,
            amount=where.read(events) if where else None,
            log_index=places[where.event] if where else None,
            payer_unknown=not proof.binds_owner,
        )
        for effect in attempt.steps[0].effects
        for where in [proof.amounts.get(effect_key(effect.kind, effect.token))]
    )


def _settle(plan: Plan, attempt: Attempt, seen: Sighting, places: Sequence[int]) -> None:
    settlement = Settlement(
        step=attempt.steps[0],
        attempt_id=attempt.id,
        result="succeeded",
        hash=seen.hash,
        log_index=places[0],
        block_number=seen.block.number,
        block_hash=seen.block.block_hash,
        block_time=seen.block.timestamp,
        observations=_observations(attempt, seen, places),
        final=seen.block.is_final,
    )
    others = [each for at, each in enumerate(seen.receipt.events) if at not in places]
    # What was said of it while it was only an equal event no longer holds.
    plan.settlements = [
        it.model_copy(
            update={"warnings": tuple(w for w in it.warnings if seen.hash not in w.message)}
        )
        for it in plan.settlements
    ]
    plan.settlements.append(seen.complete(settlement, others))
    attempt.state, attempt.seen_hash = "mined", seen.hash
    plan.record("step_succeeded", f"{settlement.step.title}: {seen.hash}")


def _note_equal(
    plan: Plan, fitting: Sequence[Attempt], seen: Sighting, places: Sequence[int]
) -> None:
    """A rejection is only the wallet's word, so it counts for nothing until another is answered."""
    answered = any(map(has_answer, fitting)) or fitting[0].due <= plan.done_steps
    silent = [it for it in fitting if not has_answer(it) and (it.unresolved or not answered)]
    if not silent:
        return
    equal = UnknownWrapper(
        hash=seen.hash,
        chain_id=seen.chain_id,
        block_number=seen.block.number,
        block_hash=seen.block.block_hash,
        observations=_observations(silent[-1], seen, places),
        final=seen.block.is_final,
        attempt_id=silent[-1].id,
    )
    if done := next((it for it in plan.successes if it.step.id in silent[-1].due), None):
        remark = warning("unknown_wrapper", "warn", f"It may have moved twice. {equal.describe()}")
        remarks = tuple(dict.fromkeys([*done.warnings, remark]))
        noted = done.model_copy(update={"warnings": remarks})
        plan.settlements[plan.settlements.index(done)] = noted
    elif plan.unknown_wrapper is None:
        plan.unknown_wrapper = equal
        plan.record("unknown_wrapper", seen.hash)
