"""The steps that each pay one payee: their sum, and who has been paid."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from planner.core.effects import Observation
from planner.core.plan import Plan
from planner.core.step import Effect, Step, effects_of
from planner.core.warnings import PlanWarning
from planner.text import decimal
from planner.values import Token

# "unsure" is for one whose call a wallet may hold, or may have sent unseen.
PaymentState = Literal["paid", "unsure", "unpaid"]

# With more payments than this, a result gives their sum, and leaves each to its step.
MOST_ITEMISED = 10


def exactly(token: Token, amount: int) -> str:
    """A payment is never rounded."""
    return f"{decimal(amount, token.decimals)} {token.symbol}"


def payment_steps(steps: Iterable[Step]) -> list[Step]:
    return [step for step in steps if step.payee]


def pays_coin(step: Step) -> bool:
    """Whether it is a plain transfer of the chain's own coin, which need leave no log."""
    return step.payee is not None and step.call.value > 0


def summed(spends: Sequence[Effect]) -> Effect:
    total = sum(each.expected for each in spends)
    return spends[0].model_copy(update={"limit": total, "expected": total})


def with_one_spend(steps: Sequence[Step]) -> list[Effect]:
    """The steps' effects, with all that the payments take from the wallet as one."""
    paying = effects_of(payment_steps(steps))
    spends = [each for each in paying if each.kind == "spend"]
    others = effects_of(step for step in steps if not step.payee)
    receipts = [each for each in paying if each.kind != "spend"]
    return [*others, summed(spends), *receipts] if spends else others


def listed_effects(steps: Sequence[Step], owner: str) -> list[Effect]:
    """For a result, which must stay small however many are paid."""
    payees = {step.payee for step in payment_steps(steps)}
    if len(payees) < 2:
        return effects_of(steps)
    return [
        _from_owner(each, owner) if each.origin in payees and each.kind == "spend" else each
        for each in with_one_spend(steps)
        if len(payees) <= MOST_ITEMISED or each.kind == "spend" or each.origin not in payees
    ]


def listed_observations(plan: Plan, moved: Sequence[Observation]) -> list[Observation]:
    """As `listed_effects`, for what has been mined."""
    payees = {step.payee for step in payment_steps(plan.baseline.steps)}
    paid = [each for each in moved if each.effect.origin in payees]
    spends = [each for each in paid if each.effect.kind == "spend"]
    if len(payees) < 2 or not spends:
        return list(moved)
    total = Observation(
        effect=_from_owner(summed([each.effect for each in spends]), plan.intent.owner),
        amount=sum(each.amount or 0 for each in spends),
        balance_before=spends[0].balance_before,
        balance_after=spends[-1].balance_after,
    )
    receipts = [each for each in paid if each.effect.kind != "spend"]
    others = [each for each in moved if each.effect.origin not in payees]
    return [*others, total, *(receipts if len(payees) <= MOST_ITEMISED else ())]


def listed_warnings(warnings: Sequence[PlanWarning]) -> list[PlanWarning]:
    """The same warning about many payees is given in full once, and then by their number."""
    counts = Counter(each.code for each in warnings if each.about)
    found: dict[object, PlanWarning] = {}
    for place, each in enumerate(warnings):
        if each.about and counts[each.code] > MOST_ITEMISED:
            more = f"So it is for {counts[each.code] - 1} more receivers."
            found.setdefault(each.code, each.model_copy(update={"advice": more}))
        else:
            found[place] = each
    return list(found.values())


def payment_states(plan: Plan) -> list[tuple[Step, PaymentState]]:
    done = plan.done_steps
    unsure = {step.id for attempt in plan.unresolved for step in attempt.steps}
    if plan.doubt or plan.unknown_wrapper:
        unsure |= {step.id for attempt in plan.attempts for step in attempt.steps}
        unsure |= {step.id for step in plan.handed_out if plan.unknown_wrapper or not plan.withheld}
    return [
        (step, "paid" if step.id in done else "unsure" if step.id in unsure else "unpaid")
        for step in payment_steps(plan.baseline.steps)
    ]


def paid_already(plan: Plan, keys: set[tuple[int, str, str, int]], since: int = 0) -> list[str]:
    """The payees to whom this plan has made one of those very payments."""
    return [
        step.payee
        for each in plan.successes
        if (step := each.step).payee and (each.block_time or since) >= since
        if (step.chain_id, step.effects[-1].token.address, step.payee, step.effects[-1].expected)
        in keys
    ]


def has_paid(plan: Plan) -> bool:
    return any(each.step.payee for each in plan.successes)


def tally(plan: Plan) -> str:
    states = payment_states(plan)
    made = sum(state == "paid" for _, state in states)
    return f"{made} of {len(states)} payments {'is' if made == 1 else 'are'} made."


def who_is_paid(plan: Plan) -> str:
    """By address, since a label may have been saved again."""
    states = payment_states(plan)
    if len(states) > MOST_ITEMISED and all(state == "paid" for _, state in states):
        return f"Paid all {len(states)} receivers."
    arrived = {
        each.step.id: seen.amount
        for each in plan.successes
        for seen in each.observations
        if seen.effect.kind == "receive" and seen.amount is not None
    }

    def words(step: Step) -> str:
        due = step.effects[-1]
        return f"{exactly(due.token, arrived.get(step.id, due.expected))} to {step.payee}"

    headings = {"paid": "Paid", "unsure": "Not yet known", "unpaid": "Not paid"}
    return " ".join(
        f"{heading}: {', '.join(found)}."
        for wanted, heading in headings.items()
        if (found := [words(step) for step, state in states if state == wanted])
    )


def _from_owner(spend: Effect, owner: str) -> Effect:
    return spend.model_copy(update={"party": owner})
