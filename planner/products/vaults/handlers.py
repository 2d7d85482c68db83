"""The lifecycle's questions about a vault action, a claim and a revocation."""

import asyncio
from collections.abc import Sequence
from functools import partial

from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.prices import read_price, usd_value
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.build import Build, Terms
from planner.core.settlement import Settlement
from planner.core.step import Step, effects_of
from planner.core.warnings import PlanWarning
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.lifecycle.legs import snapshot_legs
from planner.policy.inputs import Holdings
from planner.products.vaults.exposure import read_holdings
from planner.products.vaults.intents import ClaimIntent, RevokeIntent, VaultIntent
from planner.products.vaults.interface import Measures, PaysRewards, vault_venue
from planner.products.vaults.revoke import build_revoke
from planner.products.vaults.rules import allowance_read, listed_status, status_warnings
from planner.products.vaults.summary import summarise
from planner.products.vaults.wrapping import after_wrapping
from planner.values import Call, Token


class VaultHandler(IntentHandler[VaultIntent]):
    async def snapshot(
        self, context: Context, intent: VaultIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        node, venue = context.node(intent.chain_id), vault_venue(context, intent.venue)
        done, target = _done(settled), intent.target
        if intent.action == "deposit" and (wrap := done.get("wrap")):
            enter = await venue.snapshot(node, intent.paid_with(wrap.effects[-1].token))
            return Snapshot(
                enter.head, lambda t: after_wrapping(node.chain, intent, None, enter.build(t))
            )
        if intent.action == "unstake":
            # Shares in several rewarders take a step each.
            left = (intent.shares or 0) - sum(step.effects[0].limit for step in done.values())
            rest = intent.model_copy(update={"shares": left or intent.shares})
            return await venue.snapshot(node, rest)
        if target is None:
            return await venue.snapshot(node, intent)
        if "move" in venue.abilities and (target.venue, target.asset) == (venue.name, intent.asset):
            return await venue.snapshot(node, intent)
        return await _as_two_legs(context, intent, settled)

    async def in_dollars(
        self, context: Context, intent: VaultIntent, token: Token, units: int
    ) -> int | None:
        if token != intent.share:
            return await super().in_dollars(context, intent, token, units)
        node, venue = context.node(intent.chain_id), vault_venue(context, intent.venue)
        states, price = await asyncio.gather(
            venue.states(node, [intent.vault], None), read_price(node, intent.asset)
        )
        state = states.get(intent.vault)
        assets = state.balance_worth(units) if state else None
        return usd_value(node.chain, price, intent.asset, assets)

    async def holdings(self, context: Context, intent: VaultIntent) -> Holdings:
        policy = context.settings.policy
        if intent.entered_vault and policy.total_exposure_usd is not None:
            return await read_holdings(context, intent.owner)
        if intent.entered_vault and policy.vault_exposure_usd is not None:
            entered = intent.vaults_passed[-1:]
            return await read_holdings(context, intent.owner, {intent.chain_id: entered})
        return Holdings()

    async def shortage(
        self, context: Context, intent: VaultIntent, step: Step, before: Sequence[Call], block: int
    ) -> PlanWarning | None:
        leg = intent.halves(step.effects[0].expected)[min(step.leg, 1)] if intent.target else intent
        if not isinstance(venue := context.venue(leg.venue), Measures):
            return None
        return await venue.shortage(context.node(intent.chain_id), leg, before, block)

    def listing_warnings(self, chain: Chain, intent: VaultIntent) -> list[PlanWarning]:
        if (vault := intent.entered_vault) is None:
            return []
        deposit = intent.halves(0)[1] if intent.target else intent
        return list(status_warnings(listed_status(chain, vault), deposit))


class ClaimHandler(IntentHandler[ClaimIntent]):
    async def snapshot(
        self, context: Context, intent: ClaimIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        venue: PaysRewards = context.venue(intent.venue)
        return await venue.claim_snapshot(context.node(intent.chain_id), intent, _done(settled))


class RevokeHandler(IntentHandler[RevokeIntent]):
    async def snapshot(
        self, context: Context, intent: RevokeIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        node = context.node(intent.chain_id)
        reads = {it: allowance_read(it.token, intent.owner, it.spender) for it in intent.grants}
        readings = await read_all(node, reads.values(), intent.owner)
        allowed = {grant: readings.get(read) for grant, read in reads.items()}
        build = partial(build_revoke, node.chain, intent, allowed, _done(settled))
        return Snapshot(readings.head, build)


def _done(settled: Sequence[Settlement]) -> dict[str, Step]:
    return {each.step.id: each.step for each in settled if not each.step.is_approval}


async def _as_two_legs(
    context: Context, intent: VaultIntent, settled: Sequence[Settlement]
) -> Snapshot:
    chain = context.chain_of(intent.chain_id)
    legs = await snapshot_legs(context, intent.halves(0), settled)

    def build(terms: Terms) -> Build:
        built = legs.build(terms)
        summary = summarise(chain, intent, effects_of(built.actions))
        return built.model_copy(update={"summary": summary})

    return Snapshot(legs.head, build)
