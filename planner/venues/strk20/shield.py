"""A deposit into the pool, which is always to the depositor's own shielded balance."""

import asyncio
from collections.abc import Sequence

from planner.chains.starknet import wallet_api
from planner.chains.starknet.node import StarknetNode, starknet_node
from planner.chains.starknet.records import Block
from planner.chains.starknet.requests import Amount, Proof, expected, step_fields
from planner.context import Context
from planner.core.build import Build
from planner.core.effects import receiving, spending
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.core.warnings import PlanWarning, warning
from planner.interfaces.venues import Snapshot
from planner.venues.strk20.handler import PoolHandler
from planner.venues.strk20.intents import ShieldIntent
from planner.venues.strk20.pool import POOL, PROOF_AGE, contract, pool_warnings

NEEDS = (
    "Shielding is signed in the Starknet wallet that holds the USDC, which must offer the privacy "
    f"pool's calls. USDC that has just arrived there waits about {PROOF_AGE} blocks first."
)


class ShieldHandler(PoolHandler[ShieldIntent]):
    async def snapshot(
        self, context: Context, intent: ShieldIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        node = starknet_node(context, intent.chain_id)
        at = await node.latest()
        head, [held], about_pool = await asyncio.gather(
            node.head(intent.owner, at),
            node.balances(intent.owner, [intent.token], at),
            pool_warnings(node, at, intent.owner),
        )
        too_new = await _too_new(node, at, intent) if held >= intent.amount else []
        size = intent.token.show(intent.amount, up=True)
        build = Build(
            summary=f"Shield {size} in the privacy pool on {node.chain.name}.",
            steps=(_step(contract(node.chain, POOL), intent, held),),
            warnings=(*about_pool, *too_new, warning("shield_needs", "info", NEEDS)),
        )
        return Snapshot(head, lambda _terms: build)


async def _too_new(node: StarknetNode, at: Block, intent: ShieldIntent) -> list[PlanWarning]:
    proven = await node.block(max(0, at.number - PROOF_AGE))
    if (await node.balances(intent.owner, [intent.token], proven))[0] >= intent.amount:
        return []
    message = (
        f"The USDC has only just reached the Starknet wallet. It can be shielded once it is "
        f"{PROOF_AGE} blocks old, which usually takes under a minute."
    )
    return [warning("funds_too_new", "halt", message)]


def _step(pool: str, intent: ShieldIntent, held: int) -> Step:
    token, owner, amount = intent.token, intent.owner, intent.amount
    note = "before the pool's fee, which the wallet sets"
    effects = (
        spending(token, owner, pool, amount, available=held, witness=None),
        receiving(intent.shielded, owner, amount, amount, witness=None, note=note),
    )
    proof = Proof(
        events=(expected(pool, "Deposit", [owner, token.address], [amount]),),
        binds_owner=True,
        amounts={each.key: Amount() for each in effects},
    )
    return Step(
        id="shield",
        chain_id=intent.chain_id,
        title="Shield",
        decoded=(f"Deposit {token.show(amount, up=True)} into the privacy pool, for {owner}.",),
        effects=effects,
        **step_fields(wallet_api.private_request(wallet_api.deposit(token.address, amount)), proof),
    )
