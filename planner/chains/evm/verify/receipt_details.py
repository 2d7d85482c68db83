"""Reads that explain a mined transaction: why it failed, and the balances around it."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from planner.chains.evm.abi.erc20 import BALANCE_OF
from planner.chains.evm.abi.records import Transaction
from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.accounts import executions
from planner.chains.evm.accounts.executions import Execution
from planner.chains.evm.rpc.multicall import NATIVE_BALANCE, Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.simulate import simulate
from planner.chains.evm.verify.matching import Claim, Sighting, best_claim
from planner.chains.evm.verify.settle import ReceiptDetails
from planner.core.effects import observe, telling
from planner.core.payments import payment_steps
from planner.core.plan import Plan
from planner.core.step import Effect, Step, effects_of
from planner.errors import WetinkError
from planner.tasks import ahead

# A call keeps back 1/64 of its gas at each depth, so running out does not use all of it.
OUT_OF_GAS_PERCENT = 90

Balances = dict[str, tuple[int | None, int | None]]


class EarlyBalances(ExitStack):
    """The balances that a transaction will need if it succeeded, read while that is found out."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node = node
        self._started: list[tuple[tuple[str, Step, int], asyncio.Task[Balances]]] = []

    def start(self, plan: Plan, tx: Transaction, block: int) -> None:
        """Only once the block's hash has been read, so that they are never of an older fork."""
        if any(each.hash == tx.hash for each in plan.settlements):
            return
        owner = plan.intent.owner
        sighting = Sighting(self._node.chain.id, tx, None, executions(tx, None, owner))
        for execution in sighting.executions:
            claim = best_claim(plan, (), sighting, execution, reported=False)
            if claim and (step := _measured(claim)):
                reading = ahead(balances_around(self._node, owner, step, block))
                self._started.append(((owner, step, block), self.enter_context(reading)))

    async def around(self, owner: str, step: Step, block: int) -> Balances:
        started = next((task for key, task in self._started if key == (owner, step, block)), None)
        return await (started or balances_around(self._node, owner, step, block))


async def read_receipt_details(
    node: Node,
    claim: Claim,
    sighting: Sighting,
    execution: Execution,
    errors: Mapping[str, str],
    early: EarlyBalances,
) -> ReceiptDetails:
    if sighting.receipt is None:
        return ReceiptDetails()
    block, owner = sighting.receipt.block_number, claim.plan.intent.owner
    step = claim.steps[-1][0]
    seen = telling(observe(step.effects, execution.logs))
    if not execution.succeeded or (execution.lenient and not all(s.happened for s in seen)):
        return ReceiptDetails(revert_reason=await _revert_reason(node, claim, sighting, errors))
    measured = _measured(claim)
    return ReceiptDetails(balances=await early.around(owner, measured, block) if measured else {})


def _measured(claim: Claim) -> Step | None:
    """The step whose effects name the balances to read."""
    step, paying = claim.steps[-1][0], payment_steps(each for each, _ in claim.steps)
    if step.is_approval:
        return None
    return step.model_copy(update={"effects": tuple(effects_of(paying))}) if paying else step


async def balances_around(node: Node, owner: str, step: Step, block: int) -> Balances:
    holder = step.actor or owner
    before, after = await asyncio.gather(
        *(_balances(node, holder, step.effects, each) for each in (block - 1, block))
    )
    return {e.key: (before.get(e.key), after.get(e.key)) for e in step.effects}


async def _revert_reason(
    node: Node, claim: Claim, sighting: Sighting, errors: Mapping[str, str]
) -> str:
    """A receipt holds no reason, so our calls are run again at its block, with ample gas."""
    receipt, calls = sighting.receipt, [(claim.plan.intent.owner, call) for _, call in claim.steps]
    assert receipt is not None
    replay = await simulate(node, calls, receipt.block_number)
    if replay.status == "reverted":
        return explain_revert(replay.revert, errors)
    if replay.status == "skipped":
        return "it reverted, and the node would not replay it to show why"
    if receipt.gas_used * 100 >= sighting.tx.gas * OUT_OF_GAS_PERCENT:
        return "it ran out of gas, because its gas limit was set too low"
    return "it reverted, though the same call passes on its own after that block"


async def _balances(
    node: Node, owner: str, effects: Sequence[Effect], block: int
) -> dict[str, int]:
    """Empty when the node no longer has that block's state."""

    def balance(effect: Effect, ledger: str) -> Read:
        holder = (effect.party if effect.kind == "receive" else owner,)
        if effect.token.is_native:
            return Read(node.chain.multicall, NATIVE_BALANCE, holder)
        return Read(ledger, BALANCE_OF, holder)

    reads = {e.key: [balance(e, ledger) for ledger in e.ledgers] for e in effects if e.ledgers}
    try:
        readings = await read_all(node, [r for each in reads.values() for r in each], owner, block)
        return {key: sum(readings[read] for read in each) for key, each in reads.items()}
    except WetinkError:
        return {}
