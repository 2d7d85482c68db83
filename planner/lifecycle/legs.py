"""Quoting legs in turn: each from what the one before it really paid, or else should pay."""

from collections.abc import Sequence
from functools import partial

from planner.context import Context
from planner.core.build import Terms
from planner.core.head import Head
from planner.core.intent import Intent
from planner.core.legs import QuotedLeg, index_of, join, own_id, payout
from planner.core.settlement import Settlement
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import take_snapshot
from planner.lifecycle.simulate_and_check import deadline
from planner.values import more

SURPLUS_BPS = 10


async def snapshot_legs(
    context: Context, legs: Sequence[Intent], settled: Sequence[Settlement]
) -> Snapshot:
    """Its head is that of the first leg that is left. Its build has no summary."""
    quoted: list[QuotedLeg] = []
    heads: list[Head] = []
    carried = None
    for index, leg in enumerate(legs):
        own, is_last = _own(legs, index, settled), index == len(legs) - 1
        if not is_last and (paid := _paid(leg, own)) is not None:
            # Money that a later leg has moved counts, even if a reorg has taken an earlier one.
            quoted, heads, carried = [], [], paid
            continue
        sized = leg if carried is None else leg.fed(carried)
        if carried and not leg.takes_all:
            carried -= sum(it.step.effects[0].limit for it in own if not it.step.is_approval)
        snapshot = await take_snapshot(context, sized, own)
        quoted.append(QuotedLeg(index, sized, snapshot.build, carried))
        heads.append(snapshot.head)
        if is_last or not (carried := await _likely(context, sized, snapshot, len(quoted) == 1)):
            break
    return Snapshot(heads[0], partial(join, legs, quoted))


def _own(legs: Sequence[Intent], index: int, settled: Sequence[Settlement]) -> list[Settlement]:
    return [
        each.model_copy(update={"step": each.step.model_copy(update={"id": own_id(each.step)})})
        for each in settled
        if index_of(legs, each.step) == index
    ]


def _paid(leg: Intent, settled: Sequence[Settlement]) -> int | None:
    """None until it is mined. A step that was sent twice is followed up once; fills add up."""
    amounts: list[int] = []
    for each in (each for each in settled if not each.step.is_approval):
        effect = payout(leg, [seen.effect for seen in each.observations])
        seen = next((it for it in each.observations if it.effect is effect), None)
        if effect and seen and (each.step.message or not amounts):
            # Well over the quote in a shared transaction, the rest may be another call's money.
            doubtful = each.shared and (seen.amount or 0) > more(effect.expected, SURPLUS_BPS)
            amounts.append(effect.limit if doubtful or seen.amount is None else seen.amount)
    return sum(amounts) if amounts else None


async def _likely(context: Context, leg: Intent, snapshot: Snapshot, is_next: bool) -> int:
    """The quote, or less if a dry run pays less: the next leg's dry run has no more to spend."""
    build = snapshot.build(Terms(deadline(snapshot.head)))
    if (effect := payout(leg, build.payments)) is None:
        return 0
    if not (is_next and build.actions[-1].runs(leg.owner)) or leg.is_one_for_one:
        return effect.expected
    run = await context.client(leg.chain_id).dry_run(leg.owner, build.steps, snapshot.head, {})
    last = (run.effects or {}).get(build.actions[-1].id)
    paid = next((it.amount for it in last.observations if it.effect == effect), 0) if last else 0
    return min(effect.expected, paid or effect.expected)
