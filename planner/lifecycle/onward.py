"""The steps on the far side of a bridge, tried before the money leaves."""

import asyncio

from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.rpc.fees import read_prices
from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.simulate import DryRun, simulate
from planner.context import Context
from planner.core.build import Build, Simulation, simulated
from planner.core.intent import Intent
from planner.policy.checks import Onward, logs_by_step


async def try_onward(context: Context, intent: Intent, build: Build) -> Onward | None:
    if not (steps := build.onward_steps):
        return None
    node, owner, tried = context.node(steps[0].chain_id), intent.owner, simulated(steps)
    calls = [step.call for step in steps if not step.message]
    readings, prices = await asyncio.gather(read_all(node, [], owner), read_prices(node, calls))
    run = DryRun("skipped", cause="A dry run cannot put the money there first.")
    if arrival := next((it.handoff.arrival for it in build.steps if it.handoff), None):
        runs = [each for step in tried for each in step.runs(owner)]
        rehearsed = await simulate(node, [arrival, *runs], readings.head.number)
        run = run if rehearsed.reverted_at == 0 else rehearsed
    reason = run.cause
    if run.status == "reverted":
        reason = explain_revert(run.revert, context.revert_words(intent))
    return Onward(
        chain=node.chain,
        simulation=Simulation(status=run.status, effects_checked=bool(run.logs), reason=reason),
        logs=logs_by_step(tried, owner, run.logs[1:]) if run.logs else {},
        network_fee=prices.fee(sum(run.gas_by_call[1:])) if prices and run.logs else None,
        native_balance=readings.head.native_balance,
    )
