"""What has changed since chat, as the signing page says it."""

from pydantic.dataclasses import dataclass

from planner import registry
from planner.core.build import Draft
from planner.core.drift import Drift, gain, other_changes, pairs
from planner.core.plan import LASTING_HALTS, Plan
from planner.core.status_text import CONTRACTS_CHANGED
from planner.core.trade import Trade
from planner.lifecycle.attempts import NEW_PLAN
from planner.lifecycle.rebuild import Rebuild
from planner.products.cash_out.build import SLIPPAGE
from planner.text import percent, rounded
from planner.values import BPS


@dataclass(frozen=True)
class DriftNote:
    kind: Drift
    title: str
    text: str
    # The words on the button that says yes to new bounds, while that yes is missing.
    accept: str | None = None
    # No later rebuild can bring the plan back.
    final: bool = False
    # It calls for care, whatever the quote has done.
    notable: bool = False


def drift_note(plan: Plan, fresh: Rebuild) -> DriftNote:
    kind = fresh.drift
    if kind == "changed" or fresh.draft.halted:
        return _refusal(plan, fresh)
    if kind == "none":
        if changes := [] if plan.moved_money else other_changes(plan.baseline, fresh.draft):
            return DriftNote(
                kind, "Something has changed since chat", " ".join(changes), notable=True
            )
        same = "The amounts are those that were drafted."
        if not any(step.effects for step in fresh.draft.steps):
            same = "This is the request that was drafted."
        return DriftNote(kind, "Same as in chat", same)

    then, trade = plan.baseline.trade, fresh.draft.trade
    # In a route, it may be another leg that has moved.
    if then and trade and (not plan.intent.is_route or then.worst_price != trade.worst_price):
        return _price_note(then, trade, fresh)

    was, now = pairs(plan.baseline, fresh.draft)[0]
    token, pays = now.token, now.kind == "spend"
    bps = abs(gain(was, now)) * BPS // was.expected
    size = percent(bps) if bps else "Under 0.01%"
    before, after = token.show(was.expected, up=pays), token.show(now.expected, up=pays)
    change = f"The quote was {before} and is now {after}."
    if (
        plan.intent.action == "cash_out"
        and now.chain_id
        and (old := _charged(plan.baseline)) != (new := _charged(fresh.draft))
    ):
        fees_moved = f"were {token.show(old)} and are now {token.show(new)}"
        bridge = registry.title(plan.bridge or "")
        change = f"{bridge}'s fees {fees_moved}, which leaves {after}."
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


def _refusal(plan: Plan, fresh: Rebuild) -> DriftNote:
    """A halt may pass, and its own notice gives the cause."""
    if fresh.draft.halted and fresh.draft.warnings[0].code not in LASTING_HALTS:
        text = "The reason is below. This page keeps checking, and you can sign here if it passes."
        return DriftNote(fresh.drift, "This cannot be signed just now", text, notable=True)
    cause = "The reason is below." if fresh.draft.halted else CONTRACTS_CHANGED
    advice = "Stop here, and go on from your wallet." if plan.moved_money else NEW_PLAN
    return DriftNote(fresh.drift, "This plan no longer holds", f"{cause} {advice}", final=True)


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
