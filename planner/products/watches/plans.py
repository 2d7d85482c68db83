"""A watch for plans that have moved money and then been left."""

from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

from planner.context import Context
from planner.core.plan import Plan
from planner.core.watch import Terms, Watch
from planner.products.watches.interface import Asked, Verdict
from planner.text import duration

MOST_PLANS = 200


class HalfDonePlans:
    name = "plans"
    conditions: Collection[str] = ("plan_half_done",)
    seconds = 60

    def __init__(self, context: Context) -> None:
        self._context = context

    async def terms(self, asked: Asked) -> Terms:
        asked.takes("level")
        minutes = asked.number("the minutes to wait", "1", "10080", default="30")
        words = f"when a plan has been left half done for {minutes} minutes"
        return Terms(condition=asked.condition, level=minutes, words=words)

    async def check(self, watches: Sequence[Watch]) -> Mapping[str, Verdict]:
        plans = await self._context.plans.newest(MOST_PLANS, ("partial", "settling"))
        left = [each for each in plans if each.status == "partial" or each.by_hand]
        return {each.id: _judge(each, left, self._context.plans.now()) for each in watches}

    async def aclose(self) -> None:
        pass


def _judge(watch: Watch, plans: Sequence[Plan], now: int) -> Verdict:
    """One plan a check, each once for each step at which it stops."""
    stops = {f"{it.id}:{len(it.successes)}": it for it in plans if it.intent.owner == watch.owner}
    told = [each for each in watch.memory.get("told", ()) if each in stops]
    for stop, plan in stops.items():
        idle = now - _last_touched(plan)
        if stop not in told and idle >= Decimal(watch.terms.level or 0) * 60:
            news = (
                f"A plan has moved money and has had a step left for {duration(idle)}. "
                "Its page says where the money is, and finishes it."
            )
            return Verdict(memory={"told": [*told, stop]}, news=news, plan_id=plan.id)
    return Verdict(memory={"told": told})


def _last_touched(plan: Plan) -> int:
    mined = (each.block_time or 0 for each in plan.settlements)
    return max([plan.created_at, *(each.opened_at for each in plan.attempts), *mined])
