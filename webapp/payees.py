"""The payments of a plan on the signing page: their sum, and a row for each payee."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from planner.config.catalog import Chain
from planner.core.payments import PaymentState, payment_states, payment_steps, summed, tally
from planner.core.plan import Plan
from planner.core.progress import moved
from planner.core.step import Effect
from planner.inputs.addresses import is_ens_name
from planner.policy.receivers import SavedReceiver
from planner.text import decimal
from planner.values import Frozen
from webapp import figures
from webapp.figures import Figure, Worth


class PayeeView(Frozen):
    address: str
    name: str | None
    amount: str
    usd: str | None
    state: PaymentState
    # How often it was mined, and where to see the first.
    times: int
    url: str | None


def vouched_name(address: str, name: str | None, saved: Sequence[SavedReceiver]) -> str | None:
    """A label that has been removed, or saved again, must not vouch for its old address."""
    stands = any(each.is_called(name or "") and each.address == address for each in saved)
    return name if stands or is_ens_name(name or "") else None


def payee_views(
    plan: Plan, saved: Sequence[SavedReceiver], chain_of: Callable[[int], Chain], worth: Worth
) -> list[PayeeView]:
    views = []
    for step, state in payment_states(plan):
        mined = [each for each in plan.successes if each.step.id == step.id]
        due = (mined[0].step if mined else step).effects[-1]
        whole, point, fraction = decimal(due.expected, due.token.decimals).partition(".")
        tx_hash = mined[0].hash if mined else None
        views.append(
            PayeeView(
                address=due.party,
                name=vouched_name(due.party, plan.intent.payees.get(due.party), saved),
                amount=f"{int(whole):,}{point}{fraction} {due.token.symbol}",
                usd=worth(due, due.expected),
                state=state,
                times=len(mined),
                url=chain_of(step.chain_id).tx_url(tx_hash) if tx_hash else None,
            )
        )
    return views


def progress_line(plan: Plan) -> str | None:
    """The rows say who, so the notice above them need only say how many."""
    return tally(plan) if any(state == "paid" for _, state in payment_states(plan)) else None


def only_pays(plan: Plan) -> bool:
    actions = plan.baseline.actions
    return bool(actions) and payment_steps(actions) == actions


def payment_figures(plan: Plan, worth: Worth) -> list[Figure]:
    """What has left the wallet, and what is still to."""

    def total(label: str, spends: Sequence[Effect]) -> Figure:
        return replace(figures.promised(summed(spends), plan.intent, worth), label=label)

    paid = [
        seen.effect.model_copy(update={"expected": seen.amount or seen.effect.expected})
        for seen in moved(plan)
        if seen.effect.kind == "spend"
    ]
    left = [step.effects[0] for step, state in payment_states(plan) if state != "paid"]
    if not paid:
        return [total("You pay in all" if len(left) > 1 else "You pay", left)]
    if not left:
        return [total("You paid in all" if len(paid) > 1 else "You paid", paid)]
    if plan.cancelled:
        return [total("You paid", paid)]
    return [total("Still to pay", left), total("Paid so far", paid)]
