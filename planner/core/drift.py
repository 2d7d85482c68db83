"""How a fresh build differs from the one that the person saw in chat. Gas is never drift."""

from collections.abc import Collection, Sequence
from typing import Literal

from planner.core.build import Build
from planner.core.step import Bounds, Effect, Step
from planner.errors import WetinkError

Drift = Literal["none", "better", "within", "beyond", "changed"]


def measure(baseline: Build, fresh: Build, done: Collection[str] = ()) -> Drift:
    """`done` holds the ids of the steps that are settled, which a fresh build leaves out."""
    left = [step for step in baseline.actions if step.id not in done]
    if fresh.halted or _shape(fresh.actions) != _shape(left):
        return "changed"
    if not fits(fresh, baseline.bounds):
        return "beyond"
    gains = [gain(was, now) for was, now in pairs(baseline, fresh)]
    if min(gains, default=0) < 0:
        return "within"
    return "better" if max(gains, default=0) > 0 else "none"


def other_changes(baseline: Build, fresh: Build) -> list[str]:
    """What differs, beside the quote, in a plan of which nothing is done yet."""
    held = {effect.key: effect.available for effect in baseline.payments}
    found = [
        f"The wallet held {it.token.show(before)} then, and {it.token.show(it.available)} now."
        for it in fresh.payments
        if it.kind == "spend" and it.available is not None
        if (before := held.get(it.key)) is not None and it.available < before
    ]
    if {each.code for each in fresh.warnings} - {each.code for each in baseline.warnings}:
        found.append("There is a warning below that was not in chat.")
    if fresh.facts != baseline.facts:
        found.append("The details below are no longer those in chat.")
    return list(dict.fromkeys(found))


def fits(build: Build, bounds: Bounds) -> bool:
    """Whether today's quote can be had inside these bounds."""
    return all(
        effect.key in bounds and effect.allows(effect.needed, bounds[effect.key])
        for effect in build.payments
    )


def require_within(build: Build, bounds: Bounds) -> None:
    """A builder that is given the agreed limits must keep them. Any other is not to be signed."""
    for effect in build.payments:
        if effect.key not in bounds or not effect.allows(effect.limit, bounds[effect.key]):
            raise WetinkError(
                "internal_error",
                f"This plan came out with a looser limit on {effect.token.symbol} than the one "
                "agreed, so it cannot be signed. That is a fault in Wetink.",
                "The wallet was not asked. Ask the agent for a new plan.",
            )


def pairs(baseline: Build, fresh: Build) -> list[tuple[Effect, Effect]]:
    """Each payment as it was and as it is. Those past their limit come first, then the worse."""
    before = {effect.key: effect for effect in baseline.payments}
    found = [(before[effect.key], effect) for effect in reversed(fresh.payments)]
    return sorted(found, key=lambda p: (p[0].allows(p[1].needed), gain(*p) >= 0, not gain(*p)))


def gain(was: Effect, now: Effect) -> int:
    """In the owner's favour when positive."""
    if was.at_par and was.kind == "spend" and was.allows(now.expected):
        # What it is exchanged for has moved by as much, and says which way.
        return 0
    change = (now.expected - now.fee) - (was.expected - was.fee)
    return change if was.kind == "receive" else -change


def _shape(steps: Sequence[Step]) -> list[object]:
    """Everything that no price can excuse: targets, tokens and receivers."""
    return [
        (
            step.id,
            step.chain_id,
            step.call.to,
            [(e.key, e.token.decimals, e.party, e.witness) for e in step.effects],
        )
        for step in steps
    ]
