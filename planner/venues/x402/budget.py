"""The day's budget for purchases, which lies within the budget for all plans."""

from collections.abc import Iterator
from typing import Any

from planner.config.policy_values import USD_DECIMALS
from planner.context import Context
from planner.core.warnings import PlanWarning, warning
from planner.policy.inputs import total
from planner.store.spending import Usage
from planner.text import decimal, money
from planner.venues.x402.intents import STEP
from planner.venues.x402.results import PurchaseStatus, SourceResult
from planner.venues.x402.settings import Policy
from planner.venues.x402.sources import chain_of, sources_of


def purchase_budget(price: int, usage: Usage, policy: object) -> Iterator[PlanWarning]:
    if (limit := _limit(policy)) is None:
        return
    if price > (left := _left(limit, usage)):
        message = (
            f"This costs {money(price)}, and {money(left)} is left of the {money(limit)} a day for "
            "purchases (purchase_budget_usd). Payments that a seller can still collect count. The "
            "day ends at 00:00 UTC."
        )
        yield warning("policy_purchase_budget", "halt", message)


async def read_budget(context: Context) -> tuple[Usage, int | None, str]:
    """What is used, what is left, and a sentence that says so."""
    usage = await context.plans.look(lambda store: store.spending.today_on(STEP))
    if (limit := _limit(context.settings.policy)) is None:
        return usage, None, "Purchases have no budget of their own."
    left = _left(limit, usage)
    return usage, left, f"{money(left)} is left of today's {money(limit)} for purchases."


async def policy_status(context: Context) -> tuple[dict[str, Any], str]:
    usage, left, sentence = await read_budget(context)
    spent, reserved, remaining = (
        None if usd is None else decimal(usd, USD_DECIMALS)
        for usd in (usage.spent, usage.reserved, left)
    )
    sources = [
        SourceResult(
            name=name,
            description=source.description,
            chain=chain_of(context.settings, source).name,
            price_cap_usd=decimal(source.price_cap_usd, USD_DECIMALS),
        )
        for name, source in sources_of(context.settings).items()
    ]
    status = PurchaseStatus(
        spent_usd=spent, reserved_usd=reserved, left_usd=remaining, sources=sources
    )
    return {"purchases": status}, sentence


def _limit(policy: object) -> int | None:
    assert isinstance(policy, Policy)
    return policy.purchase_budget_usd


def _left(limit: int, usage: Usage) -> int:
    """Nothing, if what is used is unknown."""
    used = total([usage.spent, usage.reserved])
    return 0 if used is None else max(0, limit - used)
