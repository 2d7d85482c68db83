"""Reading the chain for an intent, given the steps that are already settled."""

from collections.abc import Sequence
from functools import partial

from planner.chains.evm.rpc.multicall import Head, read_all
from planner.context import Context
from planner.core.build import Build, Terms
from planner.core.intents.cash_out import CashOutIntent
from planner.core.intents.market import MarketIntent
from planner.core.intents.stored import AnyIntent
from planner.core.intents.vault import ClaimIntent, RevokeIntent, VaultIntent
from planner.core.settlement import Settlement
from planner.errors import WetinkError
from planner.interfaces.vaults import PaysRewards
from planner.interfaces.venues import Snapshot
from planner.lifecycle.simulate_and_check import deadline
from planner.products.cash_out.quote import cash_out_snapshot
from planner.products.vaults.exit_quote import quote_exit
from planner.products.vaults.move import join_legs
from planner.products.vaults.revoke import build_revoke
from planner.products.vaults.rules import allowance_read


async def quote(context: Context, intent: AnyIntent) -> tuple[Head, Build]:
    snapshot = await take_snapshot(context, intent)
    return snapshot.head, snapshot.build(Terms(deadline(snapshot.head)))


async def take_snapshot(
    context: Context, intent: AnyIntent, settled: Sequence[Settlement] = ()
) -> Snapshot:
    node = context.node(intent.chain_id)
    done = {each.step.id: each.step for each in settled if not each.step.is_approval}
    if isinstance(intent, RevokeIntent):
        reads = {it: allowance_read(it.token, intent.owner, it.spender) for it in intent.grants}
        readings = await read_all(node, reads.values(), intent.owner)
        allowed = {grant: readings.get(read) for grant, read in reads.items()}
        return Snapshot(
            readings.head, partial(build_revoke, node.chain, intent, allowed, set(done))
        )
    if isinstance(intent, CashOutIntent):
        return await cash_out_snapshot(context, intent, settled)
    if isinstance(intent, MarketIntent):
        if not context.settings.is_on(intent.venue):
            message = f"The {intent.venue} venue has been switched off."
            raise WetinkError("venue_unavailable", message, "The `venues` setting decides that.")
        return await context.submitters[intent.venue].snapshot(node, intent, settled)
    venue = context.venues[intent.venue]
    if isinstance(intent, ClaimIntent):
        assert isinstance(venue, PaysRewards)
        return await venue.claim_snapshot(node, intent, done)
    target = intent.target
    if intent.action == "deposit" and (wrap := done.get("wrap")):
        enter = await venue.snapshot(node, intent.paid_with(wrap.effects[-1].token))
        return Snapshot(enter.head, lambda t: join_legs(node.chain, intent, None, enter.build(t)))
    if intent.action == "unstake":
        # Shares in several rewarders take a step each.
        left = (intent.shares or 0) - sum(step.effects[0].limit for step in done.values())
        return await venue.snapshot(
            node, intent.model_copy(update={"shares": left or intent.shares})
        )
    if target is None:
        return await venue.snapshot(node, intent)
    if "move" in venue.abilities and (target.venue, target.asset) == (venue.name, intent.asset):
        return await venue.snapshot(node, intent)
    return await _two_legs(context, intent, settled)


async def _two_legs(
    context: Context, intent: VaultIntent, settled: Sequence[Settlement]
) -> Snapshot:
    node = context.node(intent.chain_id)
    leave, carried = await quote_exit(context, intent.halves(0)[0], settled)
    if leave and not carried:
        only = leave.build
        return Snapshot(leave.head, lambda t: join_legs(node.chain, intent, only(t), None))
    into = intent.halves(carried)[1]
    enter = await context.venues[into.venue].snapshot(node, into)

    def build(terms: Terms) -> Build:
        first = leave.build(terms) if leave else None
        return join_legs(node.chain, intent, first, enter.build(terms))

    return Snapshot((leave or enter).head, build)
