"""Steps that a service sends: asking the venue where each stands, and recording what it proves.

The owner may send such a step too. It can happen only once and anyone may send it, so its attempt
needs no search of its own: it ends when the step arrives, by whoever's hand.
"""

from collections.abc import Sequence

from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.interfaces.venues import PendingRelay, RelayTracker, RelayUpdate
from planner.store.plans import StoreTransaction

TAKEN = "The service names a transaction that belongs to another transfer. It was ignored."


async def follow_relays(
    context: Context, plan: Plan, hashes: Sequence[str] = ()
) -> tuple[Plan, str | None]:
    """The plan, and what could not be found out. `hashes` are hints about where to look."""
    problem = None
    for step_id, sender in plan.awaited.items():
        known, leg = plan.transits.get(step_id), plan.intent.leg_of(sender.step)
        asked = _attempts_at(plan, step_id)
        relay = PendingRelay(
            intent=leg,
            step_id=step_id,
            sender=sender,
            known=known if known and known.source_hash == sender.hash else None,
            hints=[*hashes, *(hint for attempt in asked for hint in attempt.hints)],
            now=context.plans.now(),
        )
        tracker: RelayTracker = context.venue(leg.settled_by)
        news = await tracker.track(relay)
        arrival, reverted = news.arrival, []
        if arrival:
            arrival = await context.client(arrival.step.chain_id).explained(plan, arrival)
        else:
            reverted = [it.id for it in asked if await context.client(it.chain_id).has_reverted(it)]
        plan = await _record(context, plan, step_id, news, arrival, reverted)
        problem = problem or news.problem
    return plan, problem


def _attempts_at(plan: Plan, step_id: str) -> list[Attempt]:
    return [attempt for attempt in plan.unresolved if attempt.steps[0].id == step_id]


async def _record(
    context: Context,
    plan: Plan,
    step_id: str,
    news: RelayUpdate,
    arrival: Settlement | None,
    reverted: Sequence[str],
) -> Plan:
    def record(current: Plan, store: StoreTransaction) -> None:
        sender, transit = current.awaited.get(step_id), news.transit.model_copy()
        if sender is None or sender.hash != transit.source_hash:
            return
        if arrival and arrival.log_index in store.evidence_holders(
            arrival.step.chain_id, arrival.hash or ""
        ):
            transit.note = TAKEN
        elif arrival:
            current.settlements.append(arrival)
            current.record("step_succeeded", f"{arrival.step.title}: {arrival.hash}")
        for attempt in _attempts_at(current, step_id):
            if step_id not in current.awaited or attempt.id in reverted:
                attempt.state = "reverted" if attempt.id in reverted else "superseded"
                current.record(f"attempt_{attempt.state}", attempt.id)
        before = current.transits.get(step_id)
        transit.offered = bool(before and before.offered and transit.by_hand)
        if before is None or before.note != transit.note:
            current.record("transit", transit.note)
        current.transits[step_id] = transit

    return (await context.plans.update(plan.id, record))[0]
