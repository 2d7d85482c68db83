"""Included is not final: what becomes of a plan when a block is replaced, or no longer can be."""

from collections.abc import Container

from planner.core.plan import Plan
from planner.core.search import Cursor
from planner.core.submission import SubmissionStatus


def unsettle(plan: Plan, chain_id: int, block_hash: str) -> None:
    """A reorg has taken this block away, and with it whatever it proved."""
    if plan.unknown_wrapper and plan.unknown_wrapper.block_hash == block_hash:
        plan.record("reorg", plan.unknown_wrapper.hash)
        plan.unknown_wrapper = None
    plan.set_cursor(chain_id, Cursor(rewound=True))
    for lost in [each for each in plan.settlements if each.block_hash == block_hash]:
        plan.settlements.remove(lost)
        plan.record("reorg", f"{lost.hash} left block {lost.block_number}")
        attempt = plan.attempt(lost.attempt_id)
        if attempt and attempt.filing:
            attempt.filing.standing = SubmissionStatus(
                note="A reorganisation of the chain undid it."
            )
        if attempt is None or attempt.unresolved:
            continue
        taken = any(other.state == "open" for other in plan.attempts)
        attempt.state = "released" if taken else "open"
        attempt.setback = "A reorganisation of the chain removed the block that held it."


def mark_final(plan: Plan, block_hashes: Container[str | None]) -> None:
    plan.settlements = [
        each.model_copy(update={"final": True}) if each.block_hash in block_hashes else each
        for each in plan.settlements
    ]
    if plan.unknown_wrapper and plan.unknown_wrapper.block_hash in block_hashes:
        plan.unknown_wrapper = plan.unknown_wrapper.model_copy(update={"final": True})
