"""The numbers on the signing page, already in words: the browser does no arithmetic on money."""

from collections import Counter
from dataclasses import dataclass, replace

from planner.flow.rebuilding import Rebuild
from planner.plans.cashing_out import SLIPPAGE
from planner.plans.draft import Draft, Effect, effects_of
from planner.plans.drift import gain, pairs
from planner.plans.effects import Observation
from planner.plans.intents import BaseIntent
from planner.plans.markets import Trade
from planner.plans.plan import Plan, Settlement
from planner.plans.progress import outcomes
from planner.text import decimal, percent, rounded
from planner.values import BPS, Token


@dataclass(frozen=True)
class Figure:
    kind: str
    label: str
    number: str
    symbol: str
    exact: str
    token: str
    notes: list[str]


@dataclass(frozen=True)
class DriftNote:
    kind: str
    title: str
    text: str
    # The words on the button that says yes to new bounds, while that yes is missing.
    accept: str | None = None


def of_plan(plan: Plan, draft: Draft | None) -> list[Figure]:
    intent, action = plan.intent, plan.intent.action
    if action in ("stake", "unstake") and plan.status != "confirmed":
        # The same shares change place; "pay" and "get" would read like a trade.
        arriving = [e for e in plan.baseline.payments if e.kind == "receive"]
        return [replace(promised(e, intent), label=f"You {action}") for e in arriving]
    if plan.status == "confirmed":
        done = [seen for s in outcomes(plan) if not s.step.is_approval for seen in s.observations]
        shown = [s for s in done if s.effect.bounded or (s.effect.is_change and s.amount)]
        return _in_brief(
            plan, [_on_the_way(plan, s.effect, settled(s, intent), "paid") for s in shown]
        )
    if plan.awaited:
        sender = next(iter(plan.awaited.values()))
        left = [replace(settled(seen, intent), notes=[]) for seen in sender.observations]
        return [*left, promised(_due(plan, sender), intent)]

    done_ids = plan.done_steps if plan.moved_money else set()
    effects = effects_of(s for s in (draft or plan.baseline).actions if s.id not in done_ids)
    # Only a request that can still be mined: anyone with the link can open and close one.
    if draft is None and plan.waiting:
        effects = list(plan.waiting[-1].payments)
    shown_effects = [e for index, e in enumerate(effects) if e.bounded or index == 0]
    found = [_on_the_way(plan, e, promised(e, intent), "pays at least") for e in shown_effects]
    for change in (each for each in effects if each.is_change and each.expected):
        found[-1].notes.append(f"plus about {change.token.show(change.expected)} {change.note}")
    return _in_brief(plan, found)


def fees(plan: Plan, draft: Draft | None) -> list[tuple[str, str]]:
    """As quoted now, then as allowed by what was signed, and in the end as taken."""
    if plan.awaited:
        sender = next(iter(plan.awaited.values()))
        left = sender.step.effects[0]
        return [("Circle's fees", left.token.show(left.limit - _due(plan, sender).expected))]
    known = draft.fees if draft else [fee for each in plan.successes for fee in each.fees]
    totals: Counter[tuple[str, Token]] = Counter()
    for fee in known:
        totals[fee.label, fee.token] += fee.amount
    return [(label, token.show(amount, up=True)) for (label, token), amount in totals.items()]


def _due(plan: Plan, sender: Settlement) -> Effect:
    """What is on its way: as attested if it is to be signed by hand, else as it was signed."""
    if (stuck := plan.by_hand) and stuck.by_hand:
        return stuck.by_hand.effects[-1]
    return (plan.attempt(sender.attempt_id) or plan.baseline).payments[-1]


def _in_brief(plan: Plan, figures: list[Figure]) -> list[Figure]:
    """A journey shows what its withdrawal paid as a note, which leaves room for its fees."""
    if not plan.baseline.steps or not plan.baseline.steps[-1].relayed:
        return figures
    bound = "" if plan.status == "confirmed" else "at least "
    for at, figure in enumerate(figures):
        if figure.kind == "carried":
            figures[at - 1].notes.insert(0, f"for {bound}{figure.number} {figure.symbol}")
    return [figure for figure in figures if figure.kind != "carried"]


def _on_the_way(plan: Plan, effect: Effect, figure: Figure, verb: str) -> Figure:
    """What a move's exit pays is not the person's to keep, and must not read as if it were."""
    legs = [step for step in plan.baseline.actions if not step.relayed]
    if not legs or legs[-1].leg == 0 or effect.is_change or effect.key != legs[0].effects[1].key:
        return figure
    wraps = plan.intent.action == "deposit"
    label = "On the way, it is wrapped into" if wraps else f"On the way, the withdrawal {verb}"
    return replace(figure, kind="carried", label=label)


def promised(effect: Effect, intent: BaseIntent) -> Figure:
    if effect.kind == "allowance":
        return _figure(effect, "The allowance becomes", effect.limit, [f"for {effect.party}"])
    token, pays = effect.token, effect.kind == "spend"
    gets = "You get" if intent.is_own(effect.party) else "Another address gets"
    label, notes = "You pay" if pays else gets, []
    if effect.expected != effect.limit:
        label += " at most" if pays else " at least"
        notes.append(f"expected {token.show(effect.expected, up=pays)}")
    if effect.note:
        notes.append(effect.note)
    elif not effect.enforced:
        notes.append("no contract enforces this limit")
    return _figure(effect, label, effect.limit, notes)


def settled(seen: Observation, intent: BaseIntent) -> Figure:
    if seen.effect.kind == "allowance":
        return _figure(
            seen.effect, "The allowance is", seen.amount or 0, [f"for {seen.effect.party}"]
        )
    effect, pays = seen.effect, seen.effect.kind == "spend"
    bound = "at most" if pays else "at least"
    notes = [f"promised {bound} {effect.token.show(effect.limit, up=pays)}"]
    if not effect.bounded:
        notes = [effect.note or ""]
    elif effect.chain_id and effect.note:
        notes.insert(0, effect.note)
    if seen.balance_before is not None and seen.balance_after is not None:
        before = rounded(seen.balance_before, effect.token.decimals)
        notes.append(f"balance {before} → {effect.token.show(seen.balance_after)}")
    got = "You got" if intent.is_own(effect.party) else "Another address got"
    if seen.amount is None:
        return _figure(effect, "You paid" if pays else f"{got} at least", effect.limit, notes)
    return _figure(effect, "You paid" if pays else got, seen.amount, notes)


def drift_note(plan: Plan, fresh: Rebuild) -> DriftNote:
    kind = fresh.drift
    if kind == "changed":
        cause = "A contract, token or receiver is no longer the one that you saw in chat."
        if fresh.draft.halted:
            cause = fresh.draft.warnings[0].message
        advice = "Ask your agent for a new one."
        if plan.moved_money:
            advice = "What the first part paid is in your wallet. Stop here, and go on from there."
        return DriftNote(kind, "This plan no longer holds", f"{cause} {advice}")
    if kind == "none":
        return DriftNote(kind, "Same as in chat", "Nothing has changed since this was drafted.")

    if (before_trade := plan.baseline.trade) and (now_trade := fresh.draft.trade):
        return _price_note(before_trade, now_trade, fresh)

    was, now = pairs(plan.baseline, fresh.draft)[0]
    token, pays = now.token, now.kind == "spend"
    bps = abs(gain(was, now)) * BPS // was.expected
    size = percent(bps) if bps else "Under 0.01%"
    before, after = token.show(was.expected, up=pays), token.show(now.expected, up=pays)
    change = f"The quote was {before} and is now {after}."
    if now.chain_id and (old := _charged(plan.baseline)) != (new := _charged(fresh.draft)):
        fees_moved = f"were {token.show(old)} and are now {token.show(new)}"
        change = f"Circle's fees {fees_moved}, which leaves {after}."
    limit = "maximum" if pays else "minimum"
    agreed, offered = token.show(was.limit, up=pays), token.show(now.limit, up=pays)
    if kind == "better":
        return DriftNote(kind, f"{size} better than in chat", change)
    title = f"{size} worse than in chat"
    if kind == "within":
        return DriftNote(kind, title, f"{change} Your {limit} of {agreed} still holds.")
    if fresh.agreed:
        return DriftNote(kind, title, f"{change} You accepted a new {limit} of {offered}.")
    text = f"{change} That is past the {limit} that you agreed, {agreed}."
    return DriftNote(kind, title, text, accept=f"Accept a new {limit} of {offered}")


def _price_note(was: Trade, now: Trade, fresh: Rebuild) -> DriftNote:
    kind = fresh.drift
    before, after, agreed, offered = (
        rounded(price or 0, 6)
        for price in (was.expected_price, now.expected_price, was.worst_price, now.worst_price)
    )
    change = f"The book gave an average price of {before}, and now gives {after}."
    if kind == "better":
        return DriftNote(kind, "A better price than in chat", change)
    title = "A worse price than in chat"
    if kind == "within":
        return DriftNote(kind, title, f"{change} Your worst price of {agreed} still holds.")
    past, new = f"Your worst price of {agreed} would not fill it.", f"a worst price of {offered}"
    if offered == agreed:
        title, past, new = "A higher fee than in chat", "The market's fee has risen.", "the new fee"
    if fresh.agreed:
        return DriftNote(kind, title, f"{change} You accepted {new}.")
    return DriftNote(kind, title, f"{change} {past}", accept=f"Accept {new}")


def _charged(draft: Draft) -> int:
    return sum(fee.amount for fee in draft.fees if fee.name != SLIPPAGE["name"])


def _figure(effect: Effect, label: str, raw: int, notes: list[str]) -> Figure:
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
    )
