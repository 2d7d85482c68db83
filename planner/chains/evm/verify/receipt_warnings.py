"""What is worth saying about a step that succeeded."""

from collections.abc import Iterator, Sequence

from planner.chains.evm.accounts.executions import Execution
from planner.chains.evm.verify.matching import Claim, Sighting
from planner.core.effects import Observation, unnamed
from planner.core.step import Step, effects_of
from planner.core.warnings import PlanWarning, warning
from planner.values import Call


def step_remarks(step: Step, call: Call, seen: Sequence[Observation]) -> Iterator[PlanWarning]:
    if extra := (len(call.data) - len(step.call.data)) // 2:
        message = f"The wallet added {extra} bytes to the end of the call, as some do to tag it."
        yield warning("calldata_suffix", "info", message)
    yield from limit_remarks(seen)


def limit_remarks(seen: Sequence[Observation]) -> Iterator[PlanWarning]:
    for each in seen:
        if each.effect.kind == "allowance" and each.amount != each.effect.limit:
            message = f"The approval was changed in the wallet: {each.describe()}."
            yield warning("approval_edited", "warn", message)
        elif each.breaks_limit and each.effect.kind == "receive":
            yield warning("shortfall", "warn", f"The chain shows {each.describe()}.")
        elif each.breaks_limit:
            message = f"The chain shows {each.describe()}. A wallet may take gas in this token."
            yield warning("overspent", "warn", message)


def transaction_remarks(
    claim: Claim, sighting: Sighting, execution: Execution
) -> Iterator[PlanWarning]:
    attempt, tx, owner = claim.attempt, sighting.tx, claim.plan.intent.owner
    steps = [step for step, _ in claim.steps]
    if attempt is None:
        message = f"{steps[-1].title} was sent by other means, without the page's fresh checks."
        yield warning("sent_outside_page", "warn", message)
    elif attempt.seen_hash != tx.hash and (tx.sender, tx.nonce) == (owner, attempt.nonce):
        message = f"The wallet sped {attempt.seen_hash} up under a new hash."
        yield warning("sped_up", "info", message)
    for other in unnamed(effects_of(steps), execution.logs, steps[-1].actor or owner):
        message = f"The transaction also made {other}, which the plan did not name."
        yield warning("unexpected_effect", "warn", message)
