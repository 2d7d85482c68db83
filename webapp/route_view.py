"""What the signing page says of a route as a whole: its two ends, its costs and its length."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from planner.config.catalog import Chain
from planner.core.build import Draft, Fee
from planner.core.effects import Observation
from planner.core.payments import has_paid
from planner.core.plan import UNFINISHED, Plan
from planner.core.progress import StepProgress, gas_paid, outcomes
from planner.core.step import Effect, Step, effects_of
from planner.products.vaults.reads.valuation import Prices
from planner.text import duration
from webapp.figures import Figure, Worth, ahead_of, dollars, fee_rows, promised, settled, untimed

ChainOf = Callable[[int], Chain]

# To read a wallet's prompt, confirm it and see it mined.
SECONDS_TO_CONFIRM = 20


def ends(plan: Plan, draft: Draft | None, worth: Worth) -> list[Figure]:
    """What goes in, and what comes out at the far end. The steps show all that lies between."""
    intent = plan.intent
    last = [step for step in plan.baseline.actions if intent.leg_of(step) is intent.legs[-1]]
    keys = {each.key for each in effects_of(last) if each.kind == "receive" and each.bounded}
    done = _done(plan)
    if len(keys) > 1:
        # The list of payees says who gets what, and who has been paid.
        keys = set()
    effects = _ahead(plan, draft)[0]
    start = settled(done[0], intent, worth) if done else promised(effects[0], intent, worth)
    arrived = [settled(seen, intent, worth) for seen in done if seen.effect.key in keys]
    keys -= {seen.effect.key for seen in done}
    to_come = [promised(each, intent, worth) for each in effects if each.key in keys]
    if plan.status == "cancelled" and done and not has_paid(plan):
        held = settled(
            next(it for it in reversed(done) if it.effect.kind == "receive"), intent, worth
        )
        return [
            replace(start, notes=[]),
            *(arrived or [replace(held, label="It stopped as", notes=[])]),
        ]
    return [replace(start, notes=[]) if done else start, *arrived, *to_come]


def fees(plan: Plan, draft: Draft | None) -> list[tuple[str, str]]:
    """Those that have been taken, and those still to come."""
    taken = [fee for each in plan.successes for fee in each.fees]
    ahead = _ahead(plan, draft)[1] if plan.status in UNFINISHED else ()
    return fee_rows([*taken, *ahead])


def step_result(plan: Plan, row: StepProgress, chain_of: ChainOf) -> str | None:
    """What a step pays, and where."""
    paid = next((it for it in row.step.effects if it.kind == "receive" and it.bounded), None)
    if paid is None or row.step.is_approval:
        return None
    seen = [it.amount for it in _done(plan) if it.effect.key == paid.key and it.amount]
    size = paid.token.show(seen[0]) if seen else f"about {paid.token.show(paid.expected)}"
    return f"{size} on {chain_of(row.step.chain_id).name}"


def facts(
    plan: Plan, draft: Draft | None, chain_of: ChainOf, prices: Prices
) -> list[tuple[str, str]]:
    if draft is None:
        over = plan.status not in UNFINISHED and plan.settlements
        used = {each.step.chain_id for each in plan.settlements if not each.step.relayed}
        gas = {at: gas_paid(plan, at) for at in used}
        return [("Network fees", _total(_gas(gas, chain_of, prices)))] if over else []
    if plan.awaited:
        return []
    signed = [step for step in draft.steps if not plan.is_by_service(step)]
    fees = {signed[0].chain_id: draft.network_fee}
    if onward := draft.onward_steps:
        fees[onward[0].chain_id] = draft.onward_fee
    gas_usd = _gas(fees, chain_of, prices)
    waits = sum(step.handoff.seconds for step in signed if step.handoff)
    left = " left" * plan.moved_money
    return [
        (f"All costs{left}", _costs(plan, draft, gas_usd, chain_of, prices)),
        (f"Confirmations{left}", _confirmations(signed, chain_of)),
        (f"Time{left}", duration(waits + SECONDS_TO_CONFIRM * len(signed)).capitalize()),
    ]


def _ahead(plan: Plan, draft: Draft | None) -> tuple[Sequence[Effect], Sequence[Fee]]:
    """While a bridge has the money, the figures are those under which it was sent."""
    sender = next(iter(plan.awaited.values()), None)
    if sender is None:
        return ahead_of(plan, draft)
    asked = plan.attempt(sender.attempt_id)
    effects = asked.effects if asked else plan.baseline.payments
    return [untimed(plan, each) for each in effects], (asked or plan.baseline).fees


def _done(plan: Plan) -> list[Observation]:
    return [
        seen for each in outcomes(plan) if not each.step.is_approval for seen in each.observations
    ]


def _gas(fees: dict[int, int | None], chain_of: ChainOf, prices: Prices) -> list[int | None]:
    chains = {at: chain_of(at) for at in fees}
    return [fee and prices.usd(chains[at], chains[at].native, fee) for at, fee in fees.items()]


def _total(parts: Sequence[int | None]) -> str:
    known = None if None in parts else sum(each or 0 for each in parts)
    return (dollars(known) or "unknown").capitalize()


def _costs(
    plan: Plan, draft: Draft, gas: list[int | None], chain_of: ChainOf, prices: Prices
) -> str:
    """What is lost between the first amount that has a price and the last, and the gas."""

    def usd(effect: Effect, amount: int) -> int | None:
        return prices.usd(chain_of(effect.chain_id or plan.intent.chain_id), effect.token, amount)

    legs: dict[tuple[int, str], list[Effect]] = {}
    for step in draft.actions:
        for effect in (it for it in step.effects if it.kind != "allowance" and not it.is_change):
            legs.setdefault((step.leg, effect.kind), []).append(effect)
    values = [usd(each[0], sum(it.expected for it in each)) for each in legs.values()]
    priced = [each for each in values if each is not None]
    lost = max(0, priced[0] - priced[-1]) if len(priced) > 1 else None
    unpriced = {
        each[0].token for each, value in zip(legs.values(), values, strict=True) if not value
    }
    more = [fee.token.show(fee.amount, up=True) for fee in draft.fees if fee.token in unpriced]
    if lost is None and more:
        return " and ".join([*more, *([f"{_total(gas).lower()} in network fees"] * (gas != [0]))])
    if None in gas and lost is not None:
        return " and ".join([_total([lost]), *more]) + ", and other fees that are not known"
    whole = " and ".join([_total([lost, *gas]), *more])
    return f"{whole}, of which network fees are {_total(gas).lower()}"


def _confirmations(steps: Sequence[Step], chain_of: ChainOf) -> str:
    counts = Counter(step.chain_id for step in steps)
    each = " and ".join(f"{count} on {chain_of(at).name}" for at, count in counts.items())
    return f"At most {each}"
