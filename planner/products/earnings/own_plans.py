"""What the wallet's own plans have had mined."""

from dataclasses import dataclass

from planner.context import Context
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.products.vaults.intents import ClaimIntent
from planner.store.paging import PAGE_PLANS, Pager


@dataclass(frozen=True)
class MinedStep:
    plan: Plan
    settlement: Settlement
    hash: str

    @property
    def leg(self) -> Intent:
        return self.plan.intent.leg_of(self.settlement.step)

    @property
    def vaults(self) -> tuple[str, ...]:
        leg = self.leg
        if isinstance(leg, ClaimIntent):
            return tuple(leg.vaults)
        return tuple(vault for _, vault in leg.vaults_passed)


async def signed_plans(context: Context, owner: str) -> list[Plan]:
    """None on an anonymous server, where whoever asks may not be who made them."""
    if context.settings.anonymous:
        return []
    pager = Pager(context.database, owner)
    page = await pager.signed(PAGE_PLANS)
    plans = {plan.id: plan for plan in page.plans}
    while page.more:
        page = await pager.signed(PAGE_PLANS, page.plans[-1].id)
        plans |= {plan.id: plan for plan in page.plans}
    return list(reversed(plans.values()))


def mined_on(chain_id: int, plans: list[Plan]) -> list[MinedStep]:
    """A transaction that only took a step's nonce was not the plan's."""
    return [
        MinedStep(plan, each, each.hash)
        for plan in plans
        for each in plan.settlements
        if each.hash and each.step.chain_id == chain_id and each.result != "replaced"
    ]
