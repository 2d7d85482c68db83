"""The steps on the far side of a bridge, tried before the money leaves."""

from planner.context import Context
from planner.core.build import Build, simulated
from planner.core.dry_run import NO_ARRIVAL, skipped
from planner.core.intent import Intent
from planner.policy.checks import Onward


async def try_onward(context: Context, intent: Intent, build: Build) -> Onward | None:
    if not (steps := build.onward_steps):
        return None
    client, owner = context.client(steps[0].chain_id), intent.signer_on(steps[0].chain_id)
    head, run = build.onward_head or await client.head(owner), skipped(NO_ARRIVAL)
    if arrival := next((it.handoff.arrival for it in build.steps if it.handoff), None):
        sent, errors = [step for step in steps if not step.message], context.revert_words(intent)
        run = await client.dry_run(
            owner, simulated(steps), head, errors, arrival=arrival, priced=sent
        )
    return Onward(
        chain=client.chain,
        simulation=run.simulation,
        effects=run.effects or {},
        network_fee=run.network_fee,
        native_balance=head.native_balance,
        fee_headroom=client.fee_headroom,
    )
