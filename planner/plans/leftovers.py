"""What a plan that stopped early has changed, though it moved no money."""

from planner.plans.draft import PlanWarning, warning
from planner.plans.plan import Plan


def unstaked_left(plan: Plan) -> list[PlanWarning]:
    """Shares that were unstaked to make way for an exit which never came."""
    if plan.moved_money:
        return []
    return [
        warning(
            "shares_unstaked",
            "info",
            f"This plan has unstaked {seen.effect.token.show(seen.amount or 0)}. Those shares are "
            "in the wallet, where they earn no rewards.",
        )
        for each in plan.successes
        for seen in each.observations
        if seen.effect.kind == "receive"
    ]
