"""A withdrawal from the pool. The chain shows whom it reached, and not who paid it."""

import asyncio
from collections.abc import Sequence

from planner.chains.starknet import wallet_api
from planner.chains.starknet.felts import u256
from planner.chains.starknet.node import StarknetNode, starknet_node
from planner.chains.starknet.records import Block
from planner.chains.starknet.requests import Amount, Expected, Proof, expected, step_fields
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.build import Build
from planner.core.effects import receiving, spending
from planner.core.settlement import Settlement
from planner.core.step import Effect, Step
from planner.errors import WetinkError
from planner.interfaces.venues import Snapshot
from planner.products.cash_out.bridge import Bridge
from planner.venues.strk20 import outbound, pool
from planner.venues.strk20.handler import PoolHandler
from planner.venues.strk20.intents import UnshieldIntent

WITHDRAWN = Amount(word=pool.AMOUNT_WORD)


class UnshieldHandler(PoolHandler[UnshieldIntent]):
    async def snapshot(
        self, context: Context, intent: UnshieldIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        if any(each.step.handoff for each in settled):
            message = "This plan's money has already left, so nothing of it is built again."
            raise WetinkError("plan_settling", message, "Do not send it again: call plan_status.")
        node = starknet_node(context, intent.chain_id)
        at = await node.latest()
        head, about_pool = await asyncio.gather(
            node.head(intent.owner, at), pool.pool_warnings(node, at, intent.owner)
        )
        if intent.crosses:
            built = await _across(context.venue(intent.bridge), node, at, intent)
        else:
            built = _on_starknet(node.chain, intent)
        build = built.model_copy(update={"warnings": (*about_pool, *built.warnings)})
        return Snapshot(head, lambda _terms: build)


def _on_starknet(chain: Chain, intent: UnshieldIntent) -> Build:
    token, receiver, amount = intent.token, intent.receiver, intent.amount
    effects = (_spend(intent, receiver), receiving(token, receiver, amount, amount, witness=None))
    proof = Proof(
        events=(pool.withdrawal(chain, receiver, token.address, amount),),
        binds_owner=False,
        amounts={each.key: WITHDRAWN for each in effects},
    )
    request = wallet_api.private_request(wallet_api.withdraw(token.address, amount, receiver))
    step = Step(
        id="unshield",
        chain_id=chain.id,
        title="Unshield",
        decoded=(f"Withdraw {token.show(amount, up=True)} from the pool to {receiver}.",),
        effects=effects,
        **step_fields(request, proof),
    )
    return Build(summary=f"{_asked(intent)}. The pool's fee comes on top.", steps=(step,))


async def _across(bridge: Bridge, node: StarknetNode, at: Block, intent: UnshieldIntent) -> Build:
    chain, token, amount = node.chain, intent.token, intent.amount
    anonymizer = pool.contract(chain, pool.OUTBOUND)
    crossing, changed = await asyncio.gather(
        bridge.crossing(intent, anonymizer, amount, intent.speed), pool.outbound_obstacles(node, at)
    )
    warnings = (*changed, *crossing.warnings)
    if crossing.max_fee >= amount:
        return Build(summary=f"{_asked(intent)}.", warnings=warnings, fees=crossing.fees)
    request, spend = outbound.burn_request(chain, intent, crossing), _spend(intent, anonymizer)
    burned = [*u256(int.from_bytes(crossing.recipient)), *u256(amount)]
    events = (
        pool.withdrawal(chain, anonymizer, token.address, amount),
        expected(anonymizer, "BurnInitiated", [], burned),
        # Those two show neither the chain that it goes to nor its fee.
        Expected.model_validate(crossing.event),
    )
    step = Step(
        id="unshield",
        chain_id=chain.id,
        title="Unshield",
        milestone="burned",
        decoded=outbound.describe(chain, intent, request),
        effects=(spend,),
        handoff=crossing.handoff,
        **step_fields(
            request, Proof(events=events, binds_owner=False, amounts={spend.key: WITHDRAWN})
        ),
    )
    summary = (
        f"{_asked(intent)}: at least {token.show(amount - crossing.max_fee)} arrives, after "
        f"{token.show(crossing.max_fee, up=True)} in Circle's fees ({intent.speed.capitalize()}). "
        "The pool's fee comes on top."
    )
    return Build(
        summary=summary, steps=(step, crossing.arrival), warnings=warnings, fees=crossing.fees
    )


def _spend(intent: UnshieldIntent, party: str) -> Effect:
    note = "and the pool's fee, which your wallet sets"
    return spending(
        intent.shielded, intent.owner, party, intent.amount, witness=None, private=True, note=note
    )


def _asked(intent: UnshieldIntent) -> str:
    size = intent.token.show(intent.amount, up=True)
    return f"Unshield {size} to {intent.paid_to} on {intent.to_chain_name}"
