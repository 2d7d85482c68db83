"""Included is not final: until its block is, a reorg can take a settlement back."""

import asyncio
from collections.abc import Collection, Sequence

from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.examine import examine
from planner.chains.rpc.failover import NodeError
from planner.context import Context
from planner.core.plan import Plan
from planner.core.reorgs import mark_final, unsettle
from planner.core.settlement import Settlement, UnknownWrapper
from planner.store.plans import StoreTransaction


async def check_finality(
    context: Context, plan: Plan, node: Node, loose: Sequence[Settlement | UnknownWrapper]
) -> tuple[Plan, bool]:
    heights = {each.block_number for each in loose}
    finalized, canonical = await asyncio.gather(finalized_height(node), _hashes(node, heights))
    # Only a block that is canonical after that answer, and no higher than it, is final.
    canonical |= await _hashes(node, [number for number in heights if number <= finalized])
    # A node that lacks the height may only be lagging, which shows nothing.
    lost = [each for each in loose if canonical[each.block_number] not in (None, each.block_hash)]
    final = {canonical[number] for number in heights if number <= finalized}

    def record(current: Plan, _store: StoreTransaction) -> None:
        for each in lost:
            unsettle(current, node.chain.id, each.block_hash)
        mark_final(current, final)

    if lost or final:
        plan, _ = await context.plans.update(plan.id, record)
    # A relayed step that is lost is simply awaited again.
    own = [it for it in lost if not (isinstance(it, Settlement) and it.step.relayed)]
    for tx_hash in dict.fromkeys(each.hash for each in own if each.hash):
        plan = (await examine(context, plan, tx_hash, node.chain.id)).plan
    return plan, finalized >= 0


async def _hashes(node: Node, heights: Collection[int]) -> dict[int, str | None]:
    return dict(zip(heights, await asyncio.gather(*map(node.block_hash, heights)), strict=True))


async def finalized_height(node: Node) -> int:
    """-1 when the node will not say, so that nothing counts as final."""
    try:
        return (await node.block("finalized")).number
    except NodeError:
        return -1
