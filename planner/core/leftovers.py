"""What a plan leaves behind, beside the money that it moved."""

from planner.core.plan import Plan
from planner.core.warnings import PlanWarning, warning
from planner.values import Grant


def slippage_room(plan: Plan) -> dict[Grant, int]:
    """The shares that an exit by amount approved in case the price moved, and did not need.

    No call can both pay an exact amount and use up an exact allowance. Clearing the rest would
    cost a transaction, and the next exit draws on it first, so nobody is asked to.
    """
    return {
        Grant(token=seen.effect.token, spender=seen.effect.party): seen.effect.limit - seen.amount
        for each in plan.successes
        for seen in each.observations
        if not each.step.message
        and seen.effect.kind == "spend"
        and seen.amount is not None
        and seen.amount < seen.effect.limit
    }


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
