"""A deposit of the chain's coin that needs a wrap first, as a step of its own."""

from planner.config.catalog import Chain
from planner.core.build import Build
from planner.core.step import Effect, Step
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.summary import summarise


def after_wrapping(chain: Chain, intent: VaultIntent, wrap: Step | None, enter: Build) -> Build:
    """`wrap` is None once it is mined."""
    if not enter.steps:
        return Build(summary=summarise(chain, intent), warnings=enter.warnings)

    def carried(effect: Effect) -> Effect:
        if effect.kind != "spend":
            return effect
        available, note = None if wrap else effect.available, "what the wrapping paid"
        return effect.model_copy(update={"bounded": False, "available": available, "note": note})

    steps = [wrap] if wrap else []
    for step in enter.steps:
        effects = tuple(map(carried, step.effects))
        steps.append(
            step.model_copy(update={"id": f"then_{step.id}", "leg": 1, "effects": effects})
        )
    moves = [effect for step in steps if not step.is_approval for effect in step.effects]
    summary = summarise(chain, intent, moves)
    return Build(summary=summary, steps=tuple(steps), warnings=enter.warnings)
