"""Whose attempt a mined transaction is. Wallets edit what they sign, so bytes are not compared."""

import re
from collections.abc import Sequence

from planner.chains.solana.parse import from_base58
from planner.chains.solana.programs import COMPUTE_BUDGET, LIGHTHOUSE, MEMO
from planner.chains.solana.records import Mined
from planner.chains.solana.requests import request_of
from planner.core.attempt import Attempt

ATTEMPT_ID = re.compile(rb"[0-9a-f]{16}")
# They move nothing of the owner's but the fee.
HARMLESS = (COMPUTE_BUDGET, LIGHTHOUSE, MEMO)

# A program, its accounts and its data.
Resolved = tuple[str, tuple[str, ...], bytes]


def instructions_in(tx: Mined) -> list[Resolved]:
    keys = tx.keys
    return [
        (keys[it.program_id_index], tuple(keys[at] for at in it.accounts), from_base58(it.data))
        for it in tx.transaction.message.instructions
    ]


def labels_in(tx: Mined) -> set[str]:
    """The memos that could be an attempt's."""
    memos = (data for program, _, data in instructions_in(tx) if program == MEMO)
    return {data.decode() for data in memos if ATTEMPT_ID.fullmatch(data)}


def added_to(tx: Mined, attempt: Attempt) -> list[str] | None:
    """The programs of what else could move money in it. None if it lacks what was asked for."""
    wanted: list[Resolved] = [
        (it.program, tuple(each.address for each in it.accounts), bytes.fromhex(it.data))
        for it in request_of(attempt.steps[0]).instructions
    ]
    added = []
    for found in instructions_in(tx):
        if wanted[:1] == [found]:
            wanted.pop(0)
        elif found[0] not in HARMLESS:
            added.append(found[0])
    return None if wanted else added


def attempt_of(tx: Mined, attempts: Sequence[Attempt]) -> Attempt | None:
    """By its memo. A wallet may drop that, and then the same instructions have to do."""
    if labels := labels_in(tx):
        return next((each for each in attempts if each.id in labels), None)
    alike = [
        each
        for each in attempts
        if each.state != "mined" and tx.slot > each.head_block and added_to(tx, each) is not None
    ]
    return max(alike, key=lambda it: (tx.signature in it.hints, it.unresolved), default=None)
