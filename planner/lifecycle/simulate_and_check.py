"""Simulate and check a build. Preparing and rebuilding share this, so they cannot disagree."""

import asyncio
from collections.abc import Sequence

from planner.chains.evm.abi.records import Log
from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.rpc.fees import Prices, read_prices
from planner.chains.evm.rpc.multicall import Head
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.simulate import DryRun, simulate
from planner.context import Context
from planner.core.build import Build, Draft, Simulation, Terms
from planner.core.intent import Intent
from planner.core.step import Step
from planner.core.warnings import PlanWarning
from planner.lifecycle.handlers import take_snapshot
from planner.lifecycle.policy_inputs import read_for_policy, rule_on, saved_receivers_only
from planner.lifecycle.receiver_traps import read_traps
from planner.policy.checks import Facts, run_checks
from planner.policy.inputs import JudgedDraft, Reading
from planner.store.plans import StoreTransaction
from planner.values import Call

# Long enough for a hardware wallet.
CALL_SECONDS = 20 * 60
OFF_CHAIN = "The venue acts on this off the chain, so there is no call to simulate."


def deadline(head: Head, seconds: int = CALL_SECONDS) -> int:
    return head.now + seconds


async def quote(context: Context, intent: Intent) -> tuple[Head, Build]:
    snapshot = await take_snapshot(context, intent)
    return snapshot.head, snapshot.build(Terms(deadline(snapshot.head)))


async def draft(
    context: Context, intent: Intent, head: Head, build: Build, plan_id: str | None = None
) -> Draft:
    steps = build.own_steps
    node = context.node(steps[0].chain_id if steps else intent.chain_id)
    runs = [run for step in steps for run in step.runs(intent.owner)]
    calls = [step.call for step in steps if not step.message]
    # The store is read while the node simulates.
    run, prices, (reading, ruling), similar, receivers, traps = await asyncio.gather(
        _dry_run(node, runs, head),
        _prices(node, calls),
        _ruling(context, intent, build, plan_id),
        context.plans.look(lambda store: store.similar(intent, plan_id)),
        context.receivers.all(),
        read_traps(context, intent, build),
    )
    warnings = (*build.warnings, *ruling)

    reason = run.cause
    if run.status == "reverted":
        reason = explain_revert(run.revert, context.errors)
    simulation = Simulation(status=run.status, effects_checked=run.logs is not None, reason=reason)
    if run.status != "reverted" and not all(step.runs(intent.owner) for step in build.actions):
        simulation = Simulation(status="skipped", reason=OFF_CHAIN)
    fee = prices.fee(run.gas) if prices and run.gas else None
    if steps and not calls:
        fee = 0
    facts = Facts(
        node.chain,
        intent,
        build.model_copy(update={"warnings": warnings}),
        simulation,
        None if run.logs is None else _by_step(steps, intent.owner, run.logs),
        fee,
        head.native_balance,
        similar,
        receivers=receivers,
        saved_only=saved_receivers_only(context, reading),
        now=context.plans.now(),
        chains=context.settings.known_chains,
        anonymous=context.settings.anonymous,
        clock_problem=node.clock_problem,
        traps=traps,
    )
    return JudgedDraft(
        summary=build.summary,
        steps=build.steps,
        fees=build.fees,
        facts=build.facts,
        trade=build.trade,
        warnings=run_checks(facts),
        block=head.number,
        simulation=simulation,
        network_fee=fee,
        config=context.config.file.ref,
        reading=reading,
    )


async def _ruling(
    context: Context, intent: Intent, build: Build, plan_id: str | None
) -> tuple[Reading, list[PlanWarning]]:
    reading = await read_for_policy(context, intent, build, plan_id)

    def rule(store: StoreTransaction) -> list[PlanWarning]:
        plan = store.get(plan_id) if plan_id else None
        return rule_on(context, store, intent, build, reading, plan)

    return reading, await context.plans.look(rule)


async def _dry_run(node: Node, runs: Sequence[tuple[str, Call]], head: Head) -> DryRun:
    if not runs:
        return DryRun("skipped", cause="There is nothing to send.")
    return await simulate(node, runs, head.number)


async def _prices(node: Node, calls: Sequence[Call]) -> Prices | None:
    return await read_prices(node, calls) if calls else None


def _by_step(
    steps: Sequence[Step], owner: str, logs: Sequence[Sequence[Log]]
) -> dict[str, list[Log]]:
    ids = [step.id for step in steps for _ in step.runs(owner)]
    found: dict[str, list[Log]] = {}
    for step_id, of_call in zip(ids, logs, strict=True):
        found.setdefault(step_id, []).extend(of_call)
    return found
