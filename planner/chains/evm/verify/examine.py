"""One hash, looked up on our own node and held against one plan."""

import asyncio
from dataclasses import dataclass, replace

from planner.chains.evm.abi.records import Block, Receipt, Transaction
from planner.chains.evm.accounts import executions
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.matching import Sighting, best_claim
from planner.chains.evm.verify.receipt_details import EarlyBalances, read_receipt_details
from planner.chains.evm.verify.settle import ReceiptDetails, settle
from planner.context import Context
from planner.core.call_keys import keys_of
from planner.core.plan import Plan
from planner.store.plans import StoreTransaction


@dataclass(frozen=True)
class Examined:
    plan: Plan
    sighting: Sighting | None
    # Why the hash proves nothing about this plan; None when it is the plan's own.
    unverified: str | None


async def examine(
    context: Context, plan: Plan, tx_hash: str, chain_id: int, *, reported: bool = True
) -> Examined:
    node = context.node(chain_id)
    tx, receipt = await asyncio.gather(node.transaction(tx_hash), node.receipt(tx_hash))
    if tx is None or tx.hash != tx_hash:
        return Examined(plan, None, f"{node.chain.name} does not show it.")
    with EarlyBalances(node) as early:
        block = None
        if receipt:
            early.start(plan, tx, receipt.block_number)
            block = await node.block_at(receipt.block_number)
        sighting = _sighting(node, plan, tx, receipt, block)
        return await _settle(context, plan, sighting, early, reported=reported)


async def examine_mined(
    context: Context, plan: Plan, chain_id: int, tx: Transaction, block: Block
) -> Examined:
    """A transaction that nobody reported, of a block that the node has just shown."""
    node = context.node(chain_id)
    with EarlyBalances(node) as early:
        early.start(plan, tx, block.number)
        sighting = _sighting(node, plan, tx, await node.receipt(tx.hash), block)
        if sighting.receipt is None:
            return Examined(plan, None, f"{node.chain.name} does not show its receipt.")
        return await _settle(context, plan, sighting, early, reported=False)


def _sighting(
    node: Node, plan: Plan, tx: Transaction, receipt: Receipt | None, block: Block | None
) -> Sighting:
    owner = plan.intent.owner
    # A node can keep serving the receipt of a block that a reorg has removed.
    if receipt is None or block is None or block.hash != receipt.block_hash:
        return Sighting(node.chain.id, tx, None, executions(tx, None, owner))
    return Sighting(node.chain.id, tx, receipt, executions(tx, receipt, owner), block.timestamp)


async def _settle(
    context: Context, plan: Plan, sighting: Sighting, early: EarlyBalances, *, reported: bool
) -> Examined:
    examined, winners = await _hold_against(context, plan, sighting, early, reported=reported)
    # Settled now, a twin that is the better fit does not take the next transaction as well.
    for rival in winners if sighting.receipt and not reported else ():
        await _hold_against(context, rival, sighting, early, reported=True)
    return examined


async def _hold_against(
    context: Context, plan: Plan, sighting: Sighting, early: EarlyBalances, *, reported: bool
) -> tuple[Examined, list[Plan]]:
    """With the other plans whose claim on the transaction is better."""
    node, tx_hash = context.node(sighting.chain_id), sighting.tx.hash
    details = ReceiptDetails()
    is_new = all(each.hash != tx_hash for each in plan.settlements)
    for execution in sighting.executions if is_new else ():
        if claim := best_claim(plan, (), sighting, execution, reported=reported):
            words = context.revert_words(plan.intent)
            read = await read_receipt_details(node, claim, sighting, execution, words, early)
            details = replace(read, balances={**details.balances, **read.balances})
    keys = {key for each in sighting.executions for call in each.calls for key in keys_of(call)}

    def record(current: Plan, store: StoreTransaction) -> tuple[str | None, list[Plan]]:
        holders = store.evidence_holders(node.chain.id, tx_hash)
        rivals = store.rivals(current, keys)
        claims = [
            best_claim(current, rivals, sighting, each, reported=reported)
            for each in sighting.executions
        ]
        others = [it.plan for it in claims if it and it.plan is not current and not holders]
        return settle(current, claims, holders, sighting, details), others

    plan, (unverified, winners) = await context.plans.update(plan.id, record)
    return Examined(plan, sighting, unverified), winners
