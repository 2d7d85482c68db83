"""Legs that feed each other, as the steps of one plan. Each leg is an intent of its own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from planner.core.build import Build, Terms
from planner.core.intent import Asset, Intent
from planner.core.step import Effect, Step, effects_of
from planner.core.warnings import PlanWarning, warning

# One part in so many is not worth a sentence.
DUST = 10_000
PREFIX = re.compile(r"then(\d*)_")


@dataclass(frozen=True)
class QuotedLeg:
    index: int
    intent: Intent
    build: Callable[[Terms], Build]
    # What the leg before it paid, or should pay. None for the first.
    carried: int | None


def index_of(legs: Sequence[Intent], step: Step) -> int:
    if step.relayed:
        return next(at for at, leg in enumerate(legs) if leg.crosses)
    found = PREFIX.match(step.id)
    return int(found[1] or 1) if found else 0


def own_id(step: Step) -> str:
    """Its id within its leg."""
    return PREFIX.sub("", step.id, count=1)


def id_in_plan(index: int, step: Step) -> str:
    """The id of a step of that leg, among those of the other legs."""
    return {0: "", 1: "then_"}.get(index, f"then{index}_") + step.id


def fed_by(noun: str, effect: Effect, *, funded: bool) -> Effect:
    """A later leg spends what the one before it paid, which is there only once that is mined."""
    if effect.kind != "spend":
        return effect
    available, note = effect.available if funded else None, f"what the {noun} paid"
    return effect.model_copy(update={"bounded": False, "available": available, "note": note})


def payout(leg: Intent, effects: Sequence[Effect]) -> Effect | None:
    """The receipt that the next leg spends."""
    paid = (it for it in effects if it.kind == "receive" and it.bounded)
    return next((it for it in paid if leg.pays and it.token.key == leg.pays.key), None)


def end_keys(intent: Intent, steps: Sequence[Step]) -> set[str] | None:
    """Of what went into these steps and what came out of the last leg. None if it is no route."""
    if not intent.is_route:
        return None
    actions = [step for step in steps if not step.is_approval]
    paying = (it.leg for it in actions if any(each.kind == "receive" for each in it.effects))
    last = max(paying, default=None)
    return {
        effect.key
        for step in actions
        for effect in step.effects
        if effect.bounded and (effect.kind == "spend" or step.leg == last)
    }


def is_end(effect: Effect, keys: set[str] | None) -> bool:
    return keys is None or (effect.bounded and effect.key in keys)


def join(legs: Sequence[Intent], quoted: Sequence[QuotedLeg], terms: Terms) -> Build:
    """The legs that are left. It has no summary, and no steps if one of them has no quote."""
    builds: list[Build] = []
    # The least that the leg before may pay, while that is not yet mined.
    least = None
    for each in quoted:
        built = _placed(legs, each, terms, least)
        paid = payout(each.intent, built.payments)
        builds.append(built)
        least = paid.limit if paid else None
    warnings = tuple(dict.fromkeys(each for built in builds for each in built.warnings))
    if quoted[-1].index < len(legs) - 1 or not all(built.steps for built in builds):
        return Build(summary="", warnings=warnings)
    return Build(
        summary="",
        steps=_signed_in_once([step for built in builds for step in built.steps]),
        warnings=warnings,
        fees=tuple(fee for built in builds for fee in built.fees),
        facts=tuple(fact for built in builds for fact in built.facts),
        trade=next((built.trade for built in builds if built.trade), None),
    )


def _placed(legs: Sequence[Intent], leg: QuotedLeg, terms: Terms, least: int | None) -> Build:
    index, funded = leg.index, least is None
    built = leg.build(replace(terms, agreed={}))
    names = {it.key: _effect(legs, index, it, funded=funded).key for it in built.payments}
    if agreed := {own: terms.agreed[name] for own, name in names.items() if name in terms.agreed}:
        built = leg.build(replace(terms, agreed=agreed))

    def place(effect: Effect) -> Effect:
        placed = _effect(legs, index, effect, funded=funded)
        if placed.kind == "receive" and placed.bounded and least and leg.intent.takes_all:
            floor = max(terms.agreed.get(placed.key, 0), _given_less(leg, effect, least))
            return placed.model_copy(update={"limit": min(placed.limit, floor)})
        return placed

    crossed = sum(each.crosses for each in legs[:index])
    steps = tuple(
        step.model_copy(
            update={
                # A handoff names its step, and a route has only one.
                "id": step.id if step.relayed else id_in_plan(index, step),
                "leg": index + crossed + step.relayed,
                "effects": tuple(map(place, step.effects)),
            }
        )
        for step in built.steps
    )
    words = leg.intent.words
    moot = [] if funded else ["insufficient_balance"]
    moot += words.if_first if index else ()
    moot += words.if_last if index < len(legs) - 1 else ()
    warnings = (*(it for it in built.warnings if it.code not in moot), *_short(legs, leg, built))
    return built.model_copy(update={"steps": steps, "warnings": warnings})


def _effect(legs: Sequence[Intent], index: int, effect: Effect, *, funded: bool) -> Effect:
    """As the whole plan names it."""
    chain_id = effect.chain_id or legs[index].chain_id
    changes: dict[str, object] = {"chain_id": None if chain_id == legs[0].chain_id else chain_id}
    if index:
        effect = fed_by(legs[index - 1].words.noun, effect, funded=funded)
    paid_before = [each.pays for each in legs[:index]]
    if effect.kind == "receive" and Asset(chain_id, effect.token) in paid_before:
        changes["origin"] = f"{effect.origin or ''}{index}"
    return effect.model_copy(update=changes)


def _given_less(leg: QuotedLeg, receipt: Effect, least: int) -> int:
    """What it would pay if the leg before it paid only its minimum."""
    carried = leg.carried or 1
    short = max(0, carried - least)
    # A bridge or a ramp pays one for one, less fees that do not fall with the amount.
    if leg.intent.is_one_for_one:
        return max(0, receipt.expected - short)
    return receipt.needed * (carried - short) // carried


def _short(legs: Sequence[Intent], leg: QuotedLeg, built: Build) -> list[PlanWarning]:
    """A leg never makes up a shortfall from money that was already in the wallet."""
    token = leg.intent.takes
    spends = [each for each in effects_of(built.actions) if each.kind == "spend"]
    needed = sum(each.limit for each in spends)
    if token is None or leg.carried is None or not spends:
        return []
    if needed <= leg.carried:
        spare = leg.carried - needed
        if leg.intent.takes_all or spare <= needed // DUST:
            return []
        room = f"About {token.show(spare)} is room for slippage."
        return [
            warning("route_surplus", "info", f"{room} What is left of it stays in your wallet.")
        ]
    before, needs = legs[leg.index - 1].words.noun, token.show(needed, up=True)
    message = f"This needs {needs}, and the {before} pays only {token.show(leg.carried)}."
    return [warning("route_short", "halt", f"{message} Wait for the price to come back, or stop.")]


def _signed_in_once(steps: Sequence[Step]) -> tuple[Step, ...]:
    """Two legs at one venue each ask for its credentials, and the first one's will do."""
    first: dict[object, Step] = {}
    for step in steps:
        secret = step.message is not None and step.message.secret
        first.setdefault(step.message.reference if step.message and secret else step.id, step)
    return tuple(first.values())
