"""Short names for calls, by which the store finds the plans that a transaction could belong to."""

import hashlib

from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.core.step import Step
from planner.values import Call

# Stands for every call of a plan that has not been stored since the index was made.
ANY_CALL = ""
# In hex digits. An approval is named by its selector and spender, since its amount can be edited.
SELECTOR, WORD = len("0x") + 8, 64
LONGEST_SUFFIX_WORDS = 32


def key_of(step: Step) -> str:
    if step.message:
        return step.message.reference
    return _key(step.call, SELECTOR + WORD if step.is_approval else len(step.call.data))


def keys_of(call: Call) -> set[str]:
    """Those of every step that this call could be: wallets may append bytes."""
    whole_words = range(SELECTOR, len(call.data) + 1, WORD)[-LONGEST_SUFFIX_WORDS:]
    lengths = (len("0x"), SELECTOR + WORD, len(call.data))
    return {_key(call, length) for length in (*whole_words, *lengths)}


def would_claim(plan: Plan, attempt: Attempt, step: Step) -> bool:
    """Calls with no deadline all look alike, so one that has had its effect claims no later one."""
    if attempt.unresolved or step.deadline is not None:
        return True
    return not (step.is_approval or (attempt.state == "mined" and step.id in plan.done_steps))


def built_calls(plan: Plan) -> set[tuple[str, str | None, int | None]]:
    """Each call's signer, its key if the plan would claim it, and its deadline."""
    claimed = [(s, would_claim(plan, each, s)) for each in plan.attempts for s in each.steps]
    out = [] if plan.withheld else [step for step in plan.handed_out if not step.is_approval]
    claimed += [(step, step in out) for step in plan.baseline.steps]
    return {
        (plan.intent.signer_on(step.chain_id), key_of(step) if claims else None, step.deadline)
        for step, claims in claimed
        if claims or step.deadline is not None
    }


def signers_of(plan: Plan) -> list[str]:
    """A route into another family has a second, whose own plans can make the same call."""
    return list({plan.intent.signer_on(chain_id) for chain_id in plan.chain_ids})


def _key(call: Call, length: int) -> str:
    return hashlib.sha256(f"{call.to}:{call.value}:{call.data[:length]}".encode()).hexdigest()[:32]
