"""Every kind of condition that this process can check."""

from planner.context import Context
from planner.products.watches.interface import Conditions
from planner.products.watches.plans import HalfDonePlans
from planner.products.watches.schedules import Schedules
from planner.products.watches.vaults import VaultConditions


def conditions_of(context: Context) -> dict[str, Conditions]:
    """By the name of each condition."""
    kinds: list[Conditions] = [Schedules(context), VaultConditions(context), HalfDonePlans(context)]
    kinds += [
        kind
        for spec in context.specs
        if spec.watches and context.settings.is_on(spec.name)
        for kind in spec.load("watches")(context)
    ]
    return {name: kind for kind in kinds for name in kind.conditions}


def turn_of(kind: Conditions, chain_id: int | None) -> str:
    return f"{kind.name}:{chain_id or ''}"
