"""How many dollars a plan moves, for a group's overview. It informs; no limit rests on it."""

from planner.config.policy_values import DOLLAR
from planner.context import Context
from planner.core.plan import Plan
from planner.core.progress import moved
from planner.core.step import Effect
from planner.errors import or_error
from planner.lifecycle.handlers import handler_of
from planner.policy.inputs import total
from planner.products.vaults.reads.valuation import Prices

CENT = DOLLAR // 100


async def worth_of(context: Context, plan: Plan, prices: Prices) -> int | None:
    """What it pays or, where that has no price, what it gets. Once done, as the chain shows it.

    None when neither has a price, and 0 for a plan that moves no money.
    """
    amounts = [(effect, effect.expected) for effect in plan.baseline.payments]
    if plan.status == "confirmed":
        seen = (each for each in moved(plan) if each.effect.bounded)
        amounts = [(it.effect, it.effect.limit if it.amount is None else it.amount) for it in seen]
    usd: int | None = 0
    for kind in ("spend", "receive"):
        if side := [(effect, amount) for effect, amount in amounts if effect.kind == kind]:
            usd = total([await _priced(context, plan, prices, *each) for each in side])
            if usd is not None:
                break
    return usd


def dollars(usd: int) -> str:
    whole, cents = divmod(max(1, (usd + CENT // 2) // CENT), 100)
    return f"${whole:,}.{cents:02}"


async def _priced(
    context: Context, plan: Plan, prices: Prices, effect: Effect, amount: int
) -> int | None:
    intent, token = plan.intent, effect.token
    if token.id is not None:
        return None
    usd = prices.usd(context.chain_of(effect.chain_id or intent.chain_id), token, amount)
    if usd is not None or effect.chain_id or intent.vaults_passed:
        return usd
    # A venue may have cash of its own, which the chain's config does not list.
    own = await or_error(handler_of(intent).in_dollars(context, intent, token, amount))
    return own if isinstance(own, int) else None
