"""Circle's bridge behind the interfaces of a bridge and a relay tracker."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import SpeculativeReads
from planner.chains.rpc.failover import FailoverNode
from planner.context import Context
from planner.core.build import Build
from planner.core.intent import Intent
from planner.errors import WetinkError
from planner.interfaces.venues import PendingRelay, RelayTracker, RelayUpdate
from planner.products.cash_out.bridge import BridgeFees, BridgeRoute, Crossing
from planner.products.cash_out.intents import CashOutIntent, Speed
from planner.products.cash_out.quote import require_speed
from planner.venues.cctp import SPEC
from planner.venues.cctp.build import allowance_warnings, build
from planner.venues.cctp.crossing import read_crossing
from planner.venues.cctp.destination import Destination, side_of
from planner.venues.cctp.ends import end_of
from planner.venues.cctp.iris import Iris
from planner.venues.cctp.route import read_route
from planner.venues.cctp.tracking import Tracker


class Cctp:
    name = SPEC.name
    errors: Mapping[str, str] = {}

    def __init__(self, context: Context) -> None:
        self._context = context
        self._iris = Iris(context.clock)
        self._speculative = SpeculativeReads()
        self._destinations: dict[int, Destination] = {}

    async def speeds(self, intent: CashOutIntent) -> Collection[Speed]:
        return await self._fees(*self._usable_ends(intent), intent.receiver)

    async def bridge_route(self, intent: CashOutIntent) -> BridgeRoute:
        node, destination = self._usable_ends(intent)
        route, quoted, fast_left, about_receiver = await asyncio.gather(
            read_route(self._speculative, node, destination, intent.owner, intent.receiver),
            self._fees(node, destination, intent.receiver),
            self._iris.fast_allowance(node),
            destination.advice(node, intent),
        )
        fees_by_speed = {s: replace(t, bps=max(t.bps, route.least_bps)) for s, t in quoted.items()}

        def send(intent: CashOutIntent, amount: int, held: int | None) -> Build:
            bridge_fees, whole = (
                fees_by_speed[intent.speed],
                Decimal(amount) / 10**intent.token.decimals,
            )
            built = build(route, bridge_fees, intent, amount, held)
            more = (*about_receiver, *allowance_warnings(bridge_fees, whole, fast_left))
            return built.model_copy(update={"warnings": (*built.warnings, *more)})

        return BridgeRoute(destination.end.usdc, fees_by_speed, send)

    async def crossing(self, intent: Intent, burner: str, amount: int, speed: Speed) -> Crossing:
        node, to = self._ends(intent)
        fees = require_speed(await self._fees(node, to, intent.receiver), speed)
        return await read_crossing(self._side(node), to, burner, intent.receiver, amount, fees)

    async def track(self, relay: PendingRelay) -> RelayUpdate:
        return await Tracker(self._iris, *self._ends(relay.intent), relay).look()

    async def _fees(
        self, node: FailoverNode[Any], to: Destination, receiver: str
    ) -> dict[Speed, BridgeFees]:
        opens = await to.opens_account(receiver)
        return await self._iris.fees_by_speed(
            node, to.end.cctp.domain, forwarded=to.forwarded, opens_account=opens
        )

    def _usable_ends(self, intent: CashOutIntent) -> tuple[Node, Destination]:
        node, (_, destination) = self._context.node(intent.chain_id), self._ends(intent)
        if not (destination.forwarded or destination.has_signer(intent)):
            raise WetinkError(
                "chain_not_supported",
                f"Circle does not deliver on {intent.to_chain_name}, so Wetink sends no cash-out "
                "or payment there.",
                "Name another chain. Only prepare_shield, where it is on, takes USDC there.",
            )
        return node, destination

    def _ends(self, intent: Intent) -> tuple[FailoverNode[Any], Destination]:
        node, there = self._context.rpc(intent.chain_id), self._context.rpc(intent.last_chain_id)
        # Either may lack the bridge, which is said before anything is asked.
        for each in (node, there):
            end_of(each.chain)
        return node, self._side(there)

    def _side(self, node: FailoverNode[Any]) -> Destination:
        if node.chain.id not in self._destinations:
            self._destinations[node.chain.id] = side_of(node.chain)(node)
        return self._destinations[node.chain.id]


def create(context: Context) -> RelayTracker:
    return Cctp(context)
