"""The numbers on the signing page, already in words: the browser does no arithmetic on money."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from pydantic.dataclasses import dataclass

from planner import registry
from planner.core.build import Draft, Fee
from planner.core.effects import Observation, show
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.progress import moved, outcomes
from planner.core.settlement import Settlement
from planner.core.step import Effect, EffectKind, effects_of
from planner.products.vaults.reads.scan import CENT, to_cent
from planner.text import decimal, rounded
from planner.values import Token

# So many units of an effect's token, in dollars. None when it has no price.
Worth = Callable[[Effect, int], str | None]


def unpriced(_effect: Effect, _amount: int) -> None:
    return None


@dataclass(frozen=True)
class Figure:
    kind: EffectKind | Literal["carried"]
    label: str
    number: str
    symbol: str
    exact: str
    token: str
    notes: list[str]
    usd: str | None = None
    # What happened broke the limit that was promised.
    short: bool = False


def dollars(usd: int | None) -> str | None:
    if usd is None:
        return None
    cents = to_cent(usd) // CENT
    return "under $0.01" if usd and not cents else f"about ${cents // 100:,}.{cents % 100:02}"


def of_plan(plan: Plan, draft: Draft | None, worth: Worth = unpriced) -> list[Figure]:
    intent, action = plan.intent, plan.intent.action
    done = [seen for s in outcomes(plan) if not s.step.is_approval for seen in s.observations]
    if action in ("stake", "unstake"):
        # The same shares change place; "pay" and "get" would read like a trade.
        if plan.status == "confirmed":
            arrived = [settled(s, intent, worth) for s in done if s.effect.kind == "receive"]
            return [replace(each, label=f"You {action}d", notes=[]) for each in arrived]
        arriving = [e for e in plan.baseline.payments if e.kind == "receive"]
        return [replace(promised(e, intent, worth), label=f"You {action}") for e in arriving]
    if plan.status == "confirmed":
        shown = [s for s in done if s.effect.bounded or (s.effect.is_change and s.amount)]
        found = [_on_the_way(plan, s.effect, settled(s, intent, worth), "paid") for s in shown]
        return _in_brief(plan, found)
    if plan.awaited:
        sender = next(iter(plan.awaited.values()))
        left = [replace(settled(seen, intent, worth), notes=[]) for seen in sender.observations]
        return [*left, promised(_due(plan, sender), intent, worth)]

    effects, _ = ahead_of(plan, draft)
    shown_effects = [e for index, e in enumerate(effects) if e.bounded or index == 0]
    found = [
        _on_the_way(plan, e, promised(e, intent, worth), "pays at least") for e in shown_effects
    ]
    for change in (each for each in effects if each.is_change and each.expected):
        found[-1].notes.append(f"plus about {change.token.show(change.expected)} {change.note}")
    return _in_brief(plan, found, next(filter(_is_carried, effects), None))


def fees(plan: Plan, draft: Draft | None) -> list[tuple[str, str]]:
    """As quoted now, then as allowed by what was signed, and in the end as taken."""
    if plan.awaited:
        sender = next(iter(plan.awaited.values()))
        left = sender.step.effects[0]
        kept = left.token.show(left.limit - _due(plan, sender).expected)
        return [(f"{registry.title(plan.bridge or '')}'s fees", kept)]
    taken = [fee for each in plan.successes for fee in each.fees]
    over = plan.status == "confirmed" or plan.with_venue
    return fee_rows(taken if over or taken else ahead_of(plan, draft)[1])


def fee_rows(fees: Sequence[Fee]) -> list[tuple[str, str]]:
    totals: Counter[tuple[str, Token]] = Counter()
    for fee in fees:
        totals[fee.label, fee.token] += fee.amount
    return [(label, token.show(amount, up=True)) for (label, token), amount in totals.items()]


def ahead_of(plan: Plan, draft: Draft | None) -> tuple[Sequence[Effect], Sequence[Fee]]:
    """The effects and fees that are left: as rebuilt, as the wallet has them, or as drafted."""
    if draft:
        return effects_of(draft.actions), draft.fees
    # Only a request that can still be mined: anyone with the link can open and close one.
    if plan.waiting:
        asked = plan.waiting[-1]
        return asked.effects or asked.payments, asked.fees
    if not plan.moved_money:
        return effects_of(plan.baseline.actions), plan.baseline.fees
    paid = {s.effect.token: s.amount for s in moved(plan) if s.effect.kind == "receive"}
    left = effects_of(s for s in plan.baseline.actions if s.id not in plan.done_steps)
    return [
        each.model_copy(update={"limit": amount, "expected": amount})
        if _is_carried(each) and (amount := paid.get(each.token))
        else each
        for each in left
    ], ()


def _is_carried(effect: Effect) -> bool:
    return effect.kind == "spend" and not effect.bounded


def _due(plan: Plan, sender: Settlement) -> Effect:
    """What is on its way: as attested if it is to be signed by hand, else as it was signed."""
    if (stuck := plan.by_hand) and stuck.by_hand:
        return stuck.by_hand.effects[-1]
    key = next(step for step in plan.baseline.steps if step.relayed).effects[0].key
    signed = (plan.attempt(sender.attempt_id) or plan.baseline).payments
    return untimed(plan, next(each for each in signed if each.key == key))


def untimed(plan: Plan, due: Effect) -> Effect:
    """An arrival's note says how soon it will be, which no longer holds once it has stalled."""
    stalled = any(each.stalled for each in plan.transits.values())
    return due.model_copy(update={"note": None}) if stalled else due


def _in_brief(plan: Plan, figures: list[Figure], debit: Effect | None = None) -> list[Figure]:
    """A cash-out shows what its withdrawal pays as a note: that, less the fees' rows, arrives."""
    if plan.intent.action != "cash_out":
        return figures
    for at, figure in enumerate(figures):
        if figure.kind == "carried":
            bound = "" if plan.status == "confirmed" else "at least "
            pays = f"{bound}{figure.number} {figure.symbol}"
            if debit:
                pays = f"{debit.token.show(debit.expected)}, before the costs below"
            figures[at - 1].notes.insert(0, f"for {pays}")
    return [figure for figure in figures if figure.kind != "carried"]


def _on_the_way(plan: Plan, effect: Effect, figure: Figure, verb: str) -> Figure:
    """What a move's exit pays is not the person's to keep, and must not read as if it were."""
    legs = [step for step in plan.baseline.actions if not step.relayed]
    if not legs or legs[-1].leg == 0 or effect.is_change or effect.key != legs[0].effects[1].key:
        return figure
    wraps = plan.intent.action == "deposit"
    label = "On the way, it is wrapped into" if wraps else f"On the way, the withdrawal {verb}"
    return replace(figure, kind="carried", label=label)


def promised(effect: Effect, intent: Intent, worth: Worth = unpriced) -> Figure:
    if effect.kind == "allowance":
        return _allowance(effect, "will be able to take", effect.limit, "now")
    token, pays = effect.token, effect.kind == "spend"
    gets = "You get" if intent.is_signers(effect.party) else "Another address gets"
    label, notes = "You pay" if pays else gets, []
    shown = effect.limit
    if effect.expected != effect.limit and pays and effect.at_par:
        # Beside what it is exchanged for, its maximum would read as a fee.
        label, shown = "You pay about", effect.expected
        notes.append(f"at most {token.show(effect.limit, up=True)}")
    elif effect.expected != effect.limit:
        label += " at most" if pays else " at least"
        notes.append(f"expected {token.show(effect.expected, up=pays)}")
    if effect.note:
        notes.append(effect.note)
    elif not effect.enforced:
        notes.append("no contract enforces this limit")
    return _figure(effect, label, shown, notes, worth)


def settled(seen: Observation, intent: Intent, worth: Worth = unpriced) -> Figure:
    if seen.effect.kind == "allowance":
        return _allowance(seen.effect, "can now take", seen.amount or 0, "before")
    effect, pays = seen.effect, seen.effect.kind == "spend"
    bound = "at most" if pays else "at least"
    notes = [f"promised {bound} {effect.token.show(effect.limit, up=pays)}"]
    if not effect.bounded:
        notes = [effect.note or ""]
    elif effect.chain_id and effect.note and not intent.is_route:
        notes.insert(0, effect.note)
    if seen.balance_before is not None and seen.balance_after is not None:
        before = rounded(seen.balance_before, effect.token.decimals)
        notes.append(f"balance {before} → {effect.token.show(seen.balance_after)}")
    got = "You got" if intent.is_signers(effect.party) else "Another address got"
    paid = "Sent, by a payer whom the chain does not name" if seen.payer_unknown else "You paid"
    if seen.amount is None:
        label = paid if pays else f"{got} at least"
        return _figure(effect, label, effect.limit, notes, worth)
    figure = _figure(effect, paid if pays else got, seen.amount, notes, worth)
    return replace(figure, short=seen.breaks_limit)


def _allowance(effect: Effect, verb: str, amount: int, when: str) -> Figure:
    who = effect.note or "the address below"
    notes = [effect.party]
    if effect.available is not None:
        notes.insert(0, f"{when}: up to {show(effect.token, effect.available)}")
    label = f"From your wallet, {who} {verb}"
    return _figure(effect, label, amount, notes, unpriced)


def _figure(effect: Effect, label: str, raw: int, notes: list[str], worth: Worth) -> Figure:
    token = effect.token
    whole, point, fraction = rounded(raw, token.decimals, up=effect.kind == "spend").partition(".")
    return Figure(
        kind=effect.kind,
        label=label,
        number=f"{int(whole):,}{point}{fraction}",
        symbol=token.symbol,
        exact=f"{decimal(raw, token.decimals)} {token.symbol}",
        token=token.address,
        notes=notes,
        usd=worth(effect, raw),
    )
