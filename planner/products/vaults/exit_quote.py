"""The first leg of a plan that goes on to use what a withdrawal pays."""

from collections.abc import Sequence

from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.simulate import simulate
from planner.context import Context
from planner.core.build import Build, Terms
from planner.core.effects import observe
from planner.core.settlement import Settlement
from planner.core.step import effect_key
from planner.interfaces.venues import Snapshot
from planner.lifecycle.simulate_and_check import deadline
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import vault_venue
from planner.values import more

SURPLUS_BPS = 10


async def quote_exit(
    context: Context, leave: VaultIntent, settled: Sequence[Settlement]
) -> tuple[Snapshot | None, int]:
    """Its snapshot and what it should pay; once it is mined, None and what it did pay."""
    node, key = context.node(leave.chain_id), effect_key("receive", leave.paid_in)
    if mined := [each for each in settled if each.step.leg == 0 and not each.step.is_approval]:
        return None, _paid(mined[0], key)
    snapshot = await vault_venue(context, leave.venue).snapshot(node, leave)
    quoted = snapshot.build(Terms(deadline(snapshot.head)))
    return snapshot, await _likely_payout(node, leave.owner, quoted, key, snapshot.head.number)


def _paid(settled: Settlement, key: str) -> int:
    """Well over the quote in a shared transaction, the rest may be another call's money."""
    (seen,) = [each for each in settled.observations if each.effect.key == key]
    paid, effect = seen.amount or 0, seen.effect
    doubtful = settled.shared and paid > more(effect.expected, SURPLUS_BPS)
    return effect.limit if doubtful else paid


async def _likely_payout(node: Node, owner: str, leave: Build, key: str, block: int) -> int:
    """The quote, or less if a dry run pays less: the next leg's dry run has no more to spend."""
    payouts = [effect for effect in leave.payments if effect.key == key]
    if not payouts:
        return 0
    run = await simulate(node, [(owner, step.call) for step in leave.steps], block)
    paid = observe(payouts, run.logs[-1])[0].amount if run.logs else None
    return min(payouts[0].expected, paid or payouts[0].expected)
