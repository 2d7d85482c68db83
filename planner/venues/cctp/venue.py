"""Circle's bridge behind the interfaces of a bridge and a relay tracker."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal

from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import SpeculativeReads
from planner.context import Context
from planner.core.build import Build
from planner.interfaces.venues import PendingRelay, RelayTracker, RelayUpdate
from planner.products.cash_out.bridge import BridgeRoute
from planner.products.cash_out.intents import CashOutIntent
from planner.venues.cctp import SPEC
from planner.venues.cctp.build import allowance_warnings, build
from planner.venues.cctp.iris import Iris
from planner.venues.cctp.recipients import recipient_warnings
from planner.venues.cctp.route import End, end_of, read_route
from planner.venues.cctp.tracking import Tracker


class Cctp:
    name = SPEC.name
    errors: Mapping[str, str] = {}

    def __init__(self, node: Callable[[int], Node], clock: Callable[[], float]) -> None:
        self._node = node
        self._iris = Iris(clock)
        self._speculative = SpeculativeReads()

    async def bridge_route(self, intent: CashOutIntent) -> BridgeRoute:
        source, destination = self._ends(intent)
        route, quoted, fast_left, about_receiver = await asyncio.gather(
            read_route(self._speculative, source, destination, intent.owner, intent.receiver),
            self._iris.fees_by_speed(source.node, destination.cctp.domain),
            self._iris.fast_allowance(source.node),
            recipient_warnings(source.node, destination.node, intent),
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

        return BridgeRoute(destination.usdc, fees_by_speed, send)

    async def track(self, relay: PendingRelay) -> RelayUpdate:
        assert isinstance(relay.intent, CashOutIntent)
        return await Tracker(self._iris, *self._ends(relay.intent), relay).look()

    def _ends(self, intent: CashOutIntent) -> tuple[End, End]:
        return end_of(self._node(intent.chain_id)), end_of(self._node(intent.to_chain_id))


def create(context: Context) -> RelayTracker:
    return Cctp(context.node, context.clock)
