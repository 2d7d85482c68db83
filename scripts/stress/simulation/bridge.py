"""A bridge as a venue, shaped like Circle's: a burn with no deadline, and a relayed mint."""

import asyncio
from collections.abc import Callable, Mapping

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.approvals import approval_steps
from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.node import Node
from planner.core.build import Build
from planner.core.effects import observe, receiving, spending, transfer_between
from planner.core.relay import RelayState
from planner.core.settlement import Settlement
from planner.core.step import Handoff, Step
from planner.errors import WetinkError
from planner.interfaces.venues import PendingRelay, RelayUpdate
from planner.products.cash_out.bridge import BridgeFees, BridgeRoute
from planner.products.cash_out.intents import CashOutIntent
from planner.products.vaults.rules import allowance_read
from planner.values import ZERO_ADDRESS, Call
from scripts.stress.simulation.contracts import BURN, MINT, MINTED_TOPIC
from scripts.stress.simulation.relayer import BRIDGE, COURIER, MOST_FEE, Relayer

FEES = BridgeFees("standard", forward=MOST_FEE)
# After so long, the owner is offered the mint.
STALL_SECONDS = 600


class MemoryBridge:
    errors: Mapping[str, str] = {}
    name = "memory_bridge"

    def __init__(self, node: Callable[[int], Node], relayer: Relayer) -> None:
        self._node, self._relayer = node, relayer

    async def bridge_route(self, intent: CashOutIntent) -> BridgeRoute:
        source, allowed = (
            self._node(intent.chain_id),
            allowance_read(intent.token, intent.owner, BRIDGE),
        )
        here, there = await asyncio.gather(
            read_all(source, [allowed], intent.owner), read_all(self._node(intent.to_chain_id), [])
        )

        def send(intent: CashOutIntent, amount: int, held: int | None) -> Build:
            owner, arrives = intent.owner, FEES.net(amount)
            witness = transfer_between(intent.token.address, owner, BRIDGE)
            spend = spending(intent.token, owner, BRIDGE, amount, available=held, witness=witness)
            rehearsal = Call(to=BRIDGE, data=to_hex(MINT.encode(bytes(32), owner, arrives)))
            burn = Step(
                id="burn",
                chain_id=intent.chain_id,
                call=Call(to=BRIDGE, data=to_hex(BURN.encode(amount))),
                title="Send",
                decoded=("Send",),
                effects=(spend,),
                handoff=Handoff(
                    step_id="mint", after_block=there.head.number, arrival=(COURIER, rehearsal)
                ),
            )
            approvals = approval_steps(source.chain, owner, spend, here[allowed])
            return Build(summary="", steps=(*approvals, burn, _mint(intent, "mint", 1, arrives)))

        return BridgeRoute(intent.token, {FEES.speed: FEES}, send)

    async def track(self, relay: PendingRelay) -> RelayUpdate:
        burn = relay.sender
        transit = RelayState(source_hash=burn.hash, stages_passed=0, note="It is not attested.")
        if (transfer := self._relayer.attested.get(burn.hash)) is None:
            return RelayUpdate(transit)
        least = FEES.net(burn.step.effects[0].limit)
        step = _mint(relay.intent, relay.step_id, burn.step.leg + 1, least, transfer.data)
        transit.note, transit.by_hand = "It is attested.", relay.known and relay.known.by_hand
        # The service also names what was dropped, reverted or lost in a reorg.
        named = [*transfer.sent, self._relayer.mint_of(burn.hash)]
        try:
            for tx_hash in dict.fromkeys([*(tx.hash for tx in named if tx), *relay.hints]):
                if arrival := await self._arrival(step, burn, tx_hash):
                    transit.by_hand = None
                    return RelayUpdate(transit, arrival)
        except WetinkError as error:
            return RelayUpdate(transit, problem=error.message)
        transit.by_hand = step if relay.now > burn.block_time + STALL_SECONDS else None
        return RelayUpdate(transit)

    async def _arrival(self, step: Step, burn: Settlement, tx_hash: str) -> Settlement | None:
        node = self._node(step.chain_id)
        receipt = await node.receipt(tx_hash)
        if receipt is None or all(it.topics != (MINTED_TOPIC, burn.hash) for it in receipt.logs):
            return None
        if await node.block_hash(receipt.block_number) != receipt.block_hash:
            return None
        (seen,) = observe(step.effects, receipt.logs)
        return Settlement(
            step=step,
            attempt_id=None,
            result="succeeded",
            hash=tx_hash,
            log_index=seen.log_index,
            block_number=receipt.block_number,
            block_hash=receipt.block_hash,
            route="relayed",
            observations=(seen,),
        )


def _mint(intent: CashOutIntent, step_id: str, leg: int, least: int, data: str = "0x") -> Step:
    token, chain_id = intent.token, intent.to_chain_id
    witness = transfer_between(token.address, ZERO_ADDRESS, intent.receiver)
    details = {"witness": witness, "chain_id": chain_id, "note": f"on {intent.to_chain_name}"}
    return Step(
        id=step_id,
        chain_id=chain_id,
        call=Call(to=BRIDGE, data=data),
        title="Arrive",
        decoded=("Arrive",),
        effects=(receiving(token, intent.receiver, least, least, **details),),
        leg=leg,
        relayed=True,
    )
