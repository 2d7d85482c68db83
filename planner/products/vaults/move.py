"""A plan in two legs: an exit or a wrap, and then a deposit of what that really paid."""

from planner.config.catalog import Chain
from planner.core.build import Build
from planner.core.step import Effect, Step
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.summary import summarise


def join_legs(chain: Chain, intent: VaultIntent, leave: Build | None, enter: Build | None) -> Build:
    """`leave` is None once the first leg is mined; `enter` is None when that has no quote."""
    legs = [leg for leg in (leave, enter) if leg is not None]
    warnings = tuple(dict.fromkeys(warning for leg in legs for warning in leg.warnings))
    if enter is None or not all(leg.steps for leg in legs):
        return Build(summary=summarise(chain, intent), warnings=warnings)
    steps = list(leave.steps if leave else ())
    steps += [second_leg(step, funded=not leave, after=intent.first_leg) for step in enter.steps]
    effects = [effect for step in steps if not step.is_approval for effect in step.effects]
    return Build(summary=summarise(chain, intent, effects), steps=tuple(steps), warnings=warnings)


def second_leg(step: Step, *, funded: bool, after: str = "withdrawal") -> Step:
    def carried(effect: Effect) -> Effect:
        if effect.kind != "spend":
            return effect
        available = effect.available if funded else None
        note = f"what the {after} paid"
        return effect.model_copy(update={"bounded": False, "available": available, "note": note})

    effects = tuple(map(carried, step.effects))
    return step.model_copy(update={"id": f"then_{step.id}", "leg": 1, "effects": effects})
