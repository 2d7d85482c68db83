"""Steps run as calls on top of a block, with their logs held against their effects."""

import asyncio
from collections.abc import Mapping, Sequence

from planner.chains.evm.abi.records import Log
from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.rpc.fees import Prices, read_prices
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.simulate import simulate
from planner.core.build import Simulation
from planner.core.dry_run import NO_ARRIVAL, DryRun, StepEffects, skipped
from planner.core.effects import observe, unnamed
from planner.core.step import Step
from planner.values import Call


async def dry_run(
    node: Node,
    owner: str,
    steps: Sequence[Step],
    block: int,
    errors: Mapping[str, str],
    arrival: tuple[str, Call] | None,
    priced: Sequence[Step],
) -> DryRun:
    first, runs = [arrival] if arrival else [], [run for it in steps for run in it.runs(owner)]
    run, prices = await asyncio.gather(
        simulate(node, [*first, *runs], block), _prices(node, priced)
    )
    if arrival and run.reverted_at == 0:
        return skipped(NO_ARRIVAL)
    reason = explain_revert(run.revert, errors) if run.status == "reverted" else run.cause
    gas = sum(run.gas_by_call[len(first) :])
    return DryRun(
        Simulation(status=run.status, effects_checked=run.logs is not None, reason=reason),
        None if run.logs is None else _effects(steps, owner, run.logs[len(first) :]),
        prices.fee(gas) if prices and gas else None,
    )


async def _prices(node: Node, steps: Sequence[Step]) -> Prices | None:
    return await read_prices(node, [step.call for step in steps]) if steps else None


def _effects(
    steps: Sequence[Step], owner: str, logs: Sequence[Sequence[Log]]
) -> dict[str, StepEffects]:
    ids = [step.id for step in steps for _ in step.runs(owner)]
    by_step: dict[str, list[Log]] = {}
    for step_id, of_call in zip(ids, logs, strict=True):
        by_step.setdefault(step_id, []).extend(of_call)
    return {
        step.id: StepEffects(
            observe(step.effects, by_step[step.id]),
            unnamed(step.effects, by_step[step.id], step.actor or owner),
        )
        for step in steps
        if step.id in by_step
    }
