"""Whether a payment in the chain's own coin happened, where no log can show it."""

from collections.abc import Sequence

from planner.chains.evm.accounts.executions import Execution
from planner.core.effects import Observation, telling
from planner.core.payments import pays_coin
from planner.core.step import Step

# Evidence with no log is numbered below zero. A bundle never holds this many executions.
EXECUTIONS = 1_024


def is_logless(step: Step, seen: Sequence[Observation]) -> bool:
    return pays_coin(step) and not telling(seen)


def coin_proof(
    step: Step, seen: Sequence[Observation], execution: Execution, position: int
) -> int | None:
    """What stands for the log's index, if the payment is proven."""
    if not (execution.succeeded and _is_proven(step, seen, execution)):
        return None
    place = next(
        at
        for at, call in enumerate(execution.calls, 1)
        if (call.to, call.value) == (step.call.to, step.call.value)
    )
    return -1 - position - EXECUTIONS * place


def as_carried(seen: Observation) -> Observation:
    """A call that succeeds delivers exactly its value."""
    return seen.model_copy(update={"amount": seen.effect.expected})


def _is_proven(step: Step, seen: Sequence[Observation], execution: Execution) -> bool:
    if execution.route == "direct":
        return True
    # A wrapper can succeed and run nothing, as a batch sent to an account with no code does.
    left, arrived = (_change(each) for each in seen)
    if left is None or arrived is None:
        # The account's own contract has logged its success, which an EIP-7702 account does not.
        return execution.route != "eip7702" and not execution.lenient
    # Other transactions in the block can hide either change.
    shown = (-left - (execution.fee or 0) >= step.call.value, arrived >= step.call.value)
    return all(shown) if execution.lenient else any(shown)


def _change(seen: Observation) -> int | None:
    if seen.balance_before is None or seen.balance_after is None:
        return None
    return seen.balance_after - seen.balance_before
