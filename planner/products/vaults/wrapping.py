"""A deposit of the chain's coin that needs a wrap first, as a step of its own."""

from planner.config.catalog import Chain
from planner.core.build import Build
from planner.core.legs import fed_by, id_in_plan
from planner.core.step import Step
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.summary import summarise


def after_wrapping(chain: Chain, intent: VaultIntent, wrap: Step | None, enter: Build) -> Build:
    """`wrap` is None once it is mined."""
    if not enter.steps:
        return Build(summary=summarise(chain, intent), warnings=enter.warnings)
    steps = [wrap] if wrap else []
    for step in enter.steps:
        effects = tuple(fed_by("wrapping", each, funded=wrap is None) for each in step.effects)
        placed = {"id": id_in_plan(1, step), "leg": 1, "effects": effects}
        steps.append(step.model_copy(update=placed))
    moves = [effect for step in steps if not step.is_approval for effect in step.effects]
    summary = summarise(chain, intent, moves)
    return Build(summary=summary, steps=tuple(steps), warnings=enter.warnings)
