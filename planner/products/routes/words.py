"""What a route says of itself: its summary, its steps' titles, and what nothing enforces."""

from planner.core.build import Build
from planner.core.effects import in_words
from planner.core.legs import payout
from planner.core.step import Step
from planner.core.warnings import warning
from planner.products.routes.intents import RouteIntent

ACROSS_STEPS = (
    "Each step has a minimum of its own, but no contract can hold the last one across them. If "
    "prices move past it on the way, nothing goes on without you, and you can stop there."
)


def dressed(route: RouteIntent, built: Build) -> Build:
    steps = tuple(_titled(route, step) for step in built.steps)
    warnings = built.warnings
    if len({step.leg for step in steps}) > 1:
        warnings += (warning("route_minimum", "info", ACROSS_STEPS),)
    summary = _summary(route, built)
    return built.model_copy(update={"summary": summary, "steps": steps, "warnings": warnings})


def _titled(route: RouteIntent, step: Step) -> Step:
    if step.is_approval or step.relayed:
        return step
    words = route.leg_of(step).words
    told = {"title": words.title or step.title, "milestone": step.milestone or words.milestone}
    return step.model_copy(update=told)


def _summary(route: RouteIntent, built: Build) -> str:
    here = route.chain_names[route.chain_id]
    there = f" on {route.chain_names[route.last_chain_id]}" * route.crosses
    first, last = route.parts[0], route.parts[-1]
    nouns = [leg.words.noun for leg in route.parts]
    source = f"from {first.words.source}"
    way = (
        f"on {here} to {last.words.destination}{there}, by "
        f"a {', a '.join(nouns[:-1])} and a {nouns[-1]}"
    )
    if not built.steps or built.actions[0].leg:
        return f"Move money {source} {way}."
    spend = next(each for each in built.payments if each.kind == "spend")
    ends = [
        effect
        for step in built.actions
        if route.leg_of(step) is last
        for effect in step.effects
        if effect.kind == "receive" and effect.bounded
    ]
    whole = ends[0].model_copy(
        update={name: sum(getattr(it, name) for it in ends) for name in ("limit", "expected")}
    )
    taken = payout(first, built.payments)
    if taken and spend.expected != spend.limit:
        # An exit by amount was asked for in what it pays.
        size = taken.token.show(taken.expected)
        return f"Move {size} {source} {way}, for {in_words(whole)}. That takes {in_words(spend)}."
    if spend.token.symbol == first.words.source:
        return f"Move {in_words(spend)} {way}, for {in_words(whole)}."
    return f"Move {in_words(spend)} {source} {way}, for {in_words(whole)}."
