"""Simulate and check a build. Preparing and rebuilding share this, so they cannot disagree."""

import asyncio
from collections.abc import Sequence

from planner import registry
from planner.context import Context
from planner.core.build import Build, Draft, Simulation, Terms, simulated
from planner.core.dry_run import DryRun, skipped
from planner.core.head import Head
from planner.core.intent import Intent
from planner.core.step import Step
from planner.core.warnings import PlanWarning
from planner.interfaces.chains import ChainClient
from planner.lifecycle.accounts import linked_names
from planner.lifecycle.handlers import take_snapshot
from planner.lifecycle.onward import try_onward
from planner.lifecycle.policy_inputs import read_for_policy, rule_on, saved_receivers_only
from planner.lifecycle.receiver_traps import read_traps
from planner.policy.checks import Facts, run_checks
from planner.policy.inputs import JudgedDraft, Reading
from planner.policy.receivers import SavedReceiver
from planner.policy.trial_payments import Trial, large_payments
from planner.store.plans import StoreTransaction

# Long enough for a hardware wallet.
CALL_SECONDS = 20 * 60
OFF_CHAIN = "The venue acts on this off the chain, so there is no call to simulate."
WHEN_SIGNED = "There is no call until it is signed. Wetink checks the signature before using it."


def deadline(head: Head, seconds: int = CALL_SECONDS) -> int:
    return head.now + seconds


async def quote(context: Context, intent: Intent) -> tuple[Head, Build]:
    snapshot = await take_snapshot(context, intent)
    return snapshot.head, snapshot.build(Terms(deadline(snapshot.head)))


async def draft(
    context: Context, intent: Intent, head: Head, build: Build, plan_id: str | None = None
) -> Draft:
    steps = build.own_steps
    client = context.client(steps[0].chain_id if steps else intent.chain_id)
    tried, sent = simulated(steps), [step for step in steps if not step.message]
    # The store is read while the node simulates.
    (
        (run, onward),
        (reading, ruling),
        similar,
        (saved, linked),
        traps,
        remarks,
    ) = await asyncio.gather(
        asyncio.gather(
            _dry_run(context, client, intent, tried, sent, head), try_onward(context, intent, build)
        ),
        _ruling(context, intent, build, plan_id),
        context.plans.look(lambda store: store.similar(intent, plan_id)),
        _known_addresses(context, intent),
        read_traps(context, intent, build),
        _remarks(context, intent),
    )
    warnings = (*build.warnings, *ruling, *remarks)

    simulation, fee = run.simulation, 0 if steps and not sent else run.network_fee
    if simulation.status != "reverted" and build.actions and build.actions[0] not in tried:
        reason = WHEN_SIGNED if build.checked_when_signed else OFF_CHAIN
        simulation = Simulation(status="skipped", reason=reason)
    facts = Facts(
        client.chain,
        intent,
        build.model_copy(update={"warnings": warnings}),
        simulation,
        run.effects,
        fee,
        head.native_balance,
        similar,
        receivers=saved,
        saved_only=saved_receivers_only(context, reading),
        now=context.plans.now(),
        chains=context.settings.known_chains,
        anonymous=context.settings.anonymous,
        clock_problem=context.rpc(client.chain.id).clock_problem,
        traps=traps,
        onward=onward,
        linked=linked,
        hosted=not context.settings.links_wallets,
        fee_headroom=client.fee_headroom,
    )
    found = run_checks(facts)
    halted = any(each.level == "halt" for each in found)
    trials = () if halted else await _trials(context, intent, build, reading, saved)
    whose = "wallet" if context.settings.links_wallets else "owner"
    return JudgedDraft(
        summary=build.summary,
        steps=build.steps,
        fees=build.fees,
        facts=build.facts,
        trade=build.trade,
        warnings=(*found, *(each.note(intent, whose) for each in trials)),
        block=head.number,
        simulation=simulation,
        network_fee=fee,
        onward_fee=onward.network_fee if onward else None,
        config=context.config.file.ref,
        reading=reading,
        trials=trials,
    )


async def _remarks(context: Context, intent: Intent) -> list[PlanWarning]:
    hooks = registry.hooks("remarks", context.settings.is_on).values()
    return [each for hook in hooks for each in await hook(context, intent)]


async def _known_addresses(
    context: Context, intent: Intent
) -> tuple[Sequence[SavedReceiver], dict[str, str]]:
    """The receivers that hold for this plan, and the linked wallets if it pays someone else."""
    saved = await context.receivers.for_wallet(intent.owner, intent.chain_id)
    return saved, {} if all(map(intent.is_own, intent.payees)) else await linked_names(context)


async def _trials(
    context: Context, intent: Intent, build: Build, reading: Reading, saved: Sequence[SavedReceiver]
) -> tuple[Trial, ...]:
    usd = reading.valuation.usd if reading.valuation else None
    if not (large := large_payments(intent, build, usd, saved)):
        return ()
    payees = [each.payee for each in large]
    paid = await context.plans.look(lambda store: store.paid_before(intent.owner, payees))
    return tuple(each for each in large if (each.payee, each.chain_id) not in paid)


async def _ruling(
    context: Context, intent: Intent, build: Build, plan_id: str | None
) -> tuple[Reading, list[PlanWarning]]:
    reading = await read_for_policy(context, intent, build, plan_id)

    def rule(store: StoreTransaction) -> list[PlanWarning]:
        plan = store.get(plan_id) if plan_id else None
        return rule_on(context, store, intent, build, reading, plan)

    return reading, await context.plans.look(rule)


async def _dry_run(
    context: Context,
    client: ChainClient,
    intent: Intent,
    tried: Sequence[Step],
    sent: Sequence[Step],
    head: Head,
) -> DryRun:
    owner = intent.signer_on(client.chain.id)
    if not any(step.runs(owner) for step in tried):
        return skipped("There is nothing to send.")
    return await client.dry_run(owner, tried, head, context.revert_words(intent), priced=sent)
