"""Quoting legs in turn: each from what the one before it really paid, or else should pay."""

import asyncio
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from planner.context import Context
from planner.core.build import Build, Terms
from planner.core.intent import Intent
from planner.core.legs import QuotedLeg, index_of, join, own_id, payout
from planner.core.settlement import Settlement
from planner.core.step import Effect
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import read_unsized, take_snapshot
from planner.lifecycle.simulate_and_check import deadline
from planner.tasks import ahead
from planner.values import more

SURPLUS_BPS = 10


async def snapshot_legs(
    context: Context, legs: Sequence[Intent], settled: Sequence[Settlement]
) -> Snapshot:
    """Its head is that of the first leg that is left. Its build has no summary."""
    owns = [_own(legs, index, settled) for index in range(len(legs))]
    begun = max((index for index, own in enumerate(owns) if own), default=0)

    async def quote_from(index: int, carried: int | None, *, is_next: bool) -> list[QuotedLeg]:
        leg, own, is_last = legs[index], owns[index], index == len(legs) - 1
        if not is_last and (paid := _paid(leg, own)) is not None:
            return await quote_from(index + 1, paid, is_next=True)
        sized = leg if carried is None else leg.fed(carried)
        if carried and not leg.takes_all:
            carried -= sum(it.step.effects[0].limit for it in own if not it.step.is_approval)
        for_size = await asyncio.shield(unsized[index]) if index in unsized else None
        snapshot = for_size(sized) if for_size else await take_snapshot(context, sized, own)
        quoted = QuotedLeg(index, sized, snapshot.build, carried, snapshot.head)
        rest = [] if is_last else await quote_after(quoted, is_next=is_next)
        # Money that a later leg has moved counts, even if a reorg has taken an earlier one.
        return rest if rest and rest[0].index > index + 1 else [quoted, *rest]

    async def quote_after(leg: QuotedLeg, *, is_next: bool) -> list[QuotedLeg]:
        build = leg.build(Terms(deadline(leg.head)))
        if (effect := payout(leg.intent, build.payments)) is None or not effect.expected:
            return []
        # A dry run mostly pays what was quoted, so the later legs do not wait for it.
        with ahead(quote_from(leg.index + 1, effect.expected, is_next=False)) as rest:
            likely = await _likely(context, leg, build, effect) if is_next else effect.expected
            if likely == effect.expected:
                return await rest
        return await quote_from(leg.index + 1, likely, is_next=False)

    with ExitStack() as stack:
        unsized = {
            index: stack.enter_context(ahead(read_unsized(context, legs[index])))
            for index in range(begun + 1, len(legs))
        }
        quoted = await quote_from(0, None, is_next=True)
    return Snapshot(quoted[0].head, partial(join, legs, quoted))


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


async def _likely(context: Context, quoted: QuotedLeg, build: Build, effect: Effect) -> int:
    """The quote, or less if a dry run pays less: the next leg's dry run has no more to spend."""
    leg = quoted.intent
    if not build.actions[-1].runs(leg.owner) or leg.is_one_for_one:
        return effect.expected
    run = await context.client(leg.chain_id).dry_run(leg.owner, build.steps, quoted.head, {})
    last = (run.effects or {}).get(build.actions[-1].id)
    paid = next((it.amount for it in last.observations if it.effect == effect), 0) if last else 0
    return min(effect.expected, paid or effect.expected)
