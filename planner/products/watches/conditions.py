"""Every kind of condition that this process can check."""

from planner.context import Context
from planner.products.watches.interface import Conditions
from planner.products.watches.plans import HalfDonePlans
from planner.products.watches.schedules import Schedules
from planner.products.watches.vaults import VaultConditions
from planner.registry import EVM, VenueSpec


def conditions_of(context: Context) -> dict[str, Conditions]:
    """By the name of each condition."""
    kinds: list[Conditions] = [Schedules(context), VaultConditions(context), HalfDonePlans(context)]
    kinds += [kind for _, kind in _of_venues(context)]
    return {name: kind for kind in kinds for name in kind.conditions}


def family_of_condition(context: Context, condition: str) -> str | None:
    """Whose wallets it can watch. None for any, and for a condition that does not exist."""
    if condition in VaultConditions.conditions:
        return EVM
    return next(
        (it.family for it, kind in _of_venues(context) if condition in kind.conditions), None
    )


def _of_venues(context: Context) -> list[tuple[VenueSpec, Conditions]]:
    return [
        (spec, kind)
        for spec in context.specs
        if spec.watches and context.settings.is_on(spec.name)
        for kind in spec.load("watches")(context)
    ]


def turn_of(kind: Conditions, chain_id: int | None) -> str:
    return f"{kind.name}:{chain_id or ''}"
