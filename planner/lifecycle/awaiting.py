"""The moment at which a draft becomes a request: someone begins to wait for its signature."""

from planner.context import Context
from planner.core.plan import SIGNABLE, Plan
from planner.store.plans import StoreTransaction


async def expect_signature(context: Context, plan: Plan) -> None:
    """Unlike giving the link out again, this leaves a rejection standing for the wait to report."""

    def record(current: Plan, store: StoreTransaction) -> None:
        current.offered |= current.status_at(store.now) in SIGNABLE

    if not plan.offered and plan.status in SIGNABLE:
        await context.plans.update(plan.id, record)
