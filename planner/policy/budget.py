"""What a plan has drawn on the budget. It follows from its attempts and settlements."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.policy.inputs import UsdValuation, is_counted, measures, most_moved, total

# In place of an attempt's id: the valuation made when the plan was prepared.
PREPARED = ""
# In place of a step's id: a reservation that holds other plans back, and not its own.
APPROVAL = ""
# The key of what calldata that is out could move, though nothing is reserved for it.
OUT = "out"


@dataclass(frozen=True)
class Charge:
    """One sending of a step that moves money: reserved, or mined in `block`."""

    key: str
    step_id: str
    usd: int | None
    block: int | None = None
    block_time: int | None = None
    # The vault that this step pays into.
    vault: str | None = None
    # False for a later step, which moves money that an earlier one was charged for.
    counted: bool = True
    # The attempt of a signed order, whose several fills are one sending.
    order: str | None = None


def charges_of(plan: Plan, valuations: Mapping[str, UsdValuation]) -> list[Charge]:
    """The money is charged once however many steps carry it, and again if one is sent again."""
    if not is_counted(plan.intent) or not plan.baseline.actions:
        return []
    if not plan.intent.steps_share_money:
        return _each_charged(plan, valuations)
    vault, last = plan.intent.entered_vault, plan.baseline.actions[-1].id
    sent: Counter[str] = Counter()
    payments = {step.id for step in plan.baseline.actions if step.payee}
    charges: list[Charge] = []
    for charge in list(_sendings(plan, valuations)) or _stand_in(plan, valuations):
        if earlier := next((it for it in charges if it.order and it.order == charge.order), None):
            charges.append(replace(charge, counted=earlier.counted))
            continue
        again = _is_new_money(sent, charge.step_id, is_payment=charge.step_id in payments)
        sent[charge.step_id] += 1
        into = vault if charge.step_id in (last, APPROVAL) else None
        charges.append(replace(charge, counted=again, vault=into))
    on_its_way = plan.moved_money and not plan.cancelled and not any(it.vault for it in charges)
    if vault and charges and on_its_way:
        # So that no other plan takes its room in the vault, and leaves this money stranded.
        charges.append(Charge("on_its_way", APPROVAL, charges[0].usd, vault=vault, counted=False))
    if not charges and plan.exposed:
        valuation = valuations.get(PREPARED)
        return [Charge(OUT, last, valuation.usd if valuation else None, counted=False)]
    return charges


def is_paid_for(plan: Plan, step: Step) -> bool:
    """Whether sending this step once more only moves money that is already charged."""
    sent = Counter(charge.step_id for charge in _sendings(plan, {}))
    new = _is_new_money(sent, step.id, is_payment=step.payee is not None)
    return plan.intent.steps_share_money and not new


def has_begun(plan: Plan) -> bool:
    return plan.moved_money and any(_moves_money(each.step) for each in plan.successes)


def has_failed(plan: Plan) -> bool:
    """Only the chain can say so: whoever holds the link can fake a rejection."""
    return any(each.result == "reverted" and not each.step.relayed for each in plan.settlements)


def _is_new_money(sent: Counter[str], step_id: str, *, is_payment: bool) -> bool:
    """One payment that is made again does not pay for the repeat of another."""
    return sent[step_id] == max(sent.values(), default=0) or (is_payment and sent[step_id] > 0)


def _each_charged(plan: Plan, valuations: Mapping[str, UsdValuation]) -> list[Charge]:
    charges = list(_sendings(plan, valuations))
    charged = {each.step_id for each in charges}
    if not (left := [step for step in plan.baseline.actions if step.id not in charged]):
        return charges
    usd = total([_reserved(step, valuations.get(PREPARED)) for step in left])
    # Nothing shows which of them an unknown wrapper held, so it is taken to have held them all.
    if wrapper := plan.unknown_wrapper:
        return [*charges, Charge(wrapper.hash, left[0].id, usd, wrapper.block_number)]
    out = {step.id for each in plan.exposures for step in each.steps}
    if left := [step for step in left if step.id in out]:
        usd = total([_reserved(step, valuations.get(PREPARED)) for step in left])
        return [*charges, Charge(OUT, left[-1].id, usd, counted=False)]
    return charges


def _sendings(plan: Plan, valuations: Mapping[str, UsdValuation]) -> Iterator[Charge]:
    for each in plan.successes:
        if _moves_money(each.step):
            valuation = _valuation(valuations, each.attempt_id)
            key = f"{each.step.id}:{each.hash}:{each.log_index}"
            usd = _settled(each, valuation)
            order = each.attempt_id if each.step.message else None
            yield Charge(key, each.step.id, usd, each.block_number, each.block_time, order=order)
    for attempt in plan.unresolved:
        # A wallet may send a batch one call at a time.
        paid = {
            it.step.id for it in plan.successes if it.attempt_id == attempt.id and it.step.payee
        }
        for step in (it for it in attempt.steps if _moves_money(it) and it.id not in paid):
            valuation = _valuation(valuations, attempt.id)
            usd = _reserved(step, valuation)
            if usd and step.message:
                # An order that rests holds only what has not filled.
                fills = [each for each in plan.successes if each.attempt_id == attempt.id]
                usd = max(0, usd - sum(_settled(each, valuation) or 0 for each in fills))
            order = attempt.id if step.message else None
            yield Charge(f"{step.id}:{attempt.id}", step.id, usd, order=order)


def _stand_in(plan: Plan, valuations: Mapping[str, UsdValuation]) -> list[Charge]:
    if wrapper := plan.unknown_wrapper:
        step = plan.baseline.actions[0]
        usd = _reserved(step, valuations.get(PREPARED))
        return [Charge(wrapper.hash, step.id, usd, wrapper.block_number)]
    if plan.waiting:
        valuation = _valuation(valuations, plan.waiting[-1].id)
        return [Charge("approval", APPROVAL, valuation.usd if valuation else None)]
    return []


def _moves_money(step: Step) -> bool:
    """Wrapped coin stays in the wallet, so it is the deposit after it that is charged."""
    return not (step.is_approval or step.relayed or step.id == "wrap")


def _valuation(
    valuations: Mapping[str, UsdValuation], attempt_id: str | None
) -> UsdValuation | None:
    return valuations.get(attempt_id or PREPARED) or valuations.get(PREPARED)


def _reserved(step: Step, valuation: UsdValuation | None) -> int | None:
    if valuation is None:
        return None
    return valuation.worth(most_moved(valuation.token, step.effects) or valuation.units)


def _settled(mined: Settlement, valuation: UsdValuation | None) -> int | None:
    """What the logs show. The chain's own coin leaves none, so there the reservation stands."""
    if valuation is None:
        return None
    seen = [e.amount for e in mined.observations if measures(valuation.token, e.effect)]
    moved = max((amount or 0 for amount in seen), default=0)
    return valuation.worth(moved) if moved else _reserved(mined.step, valuation)
