"""What the wallet's own plans have had mined."""

from collections.abc import Iterator
from dataclasses import dataclass

from planner.context import Context
from planner.core.coin_amounts import amount_by_balance, exact_amount
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.products.vaults.intents import ClaimIntent
from planner.store.paging import PAGE_PLANS, Pager
from planner.values import Token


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

    def moved(self) -> Iterator[tuple[Token, int, int | None, bool]]:
        """Each token that left the wallet (-1) or reached it (1), how much, and whether exactly."""
        done = self.settlement
        for seen in done.observations if done.result == "succeeded" else ():
            effect, raw = seen.effect, exact_amount(seen)
            if effect.kind == "spend":
                yield (
                    effect.token,
                    -1,
                    raw,
                    seen.amount is not None or effect.limit == effect.expected,
                )
            elif (
                effect.kind == "receive" and self.leg.is_own(effect.party) and not done.step.handoff
            ):
                found = amount_by_balance(self.plan, done, seen) if raw is None else raw
                if found is not None or not effect.is_change:
                    yield effect.token, 1, found, raw is not None or found is None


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
