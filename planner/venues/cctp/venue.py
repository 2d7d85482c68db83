"""Circle's bridge behind the interfaces of a bridge and a courier."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal

from planner.chain.guesses import Guesses
from planner.chain.node import Node
from planner.plans.draft import Build
from planner.plans.intents import CashOutIntent
from planner.venues.base import Errand, News, Passage
from planner.venues.cctp.build import allowance_warnings, build
from planner.venues.cctp.iris import Iris
from planner.venues.cctp.recipients import recipient_warnings
from planner.venues.cctp.route import End, end_of, read_route
from planner.venues.cctp.tracking import Tracker


class Cctp:
    name = "cctp"

    def __init__(self, node: Callable[[int], Node], clock: Callable[[], float]) -> None:
        self._node = node
        self._iris = Iris(clock)
        self._guesses = Guesses()

    async def passage(self, intent: CashOutIntent) -> Passage:
        source, destination = self._ends(intent)
        route, quoted, fast_left, about_receiver = await asyncio.gather(
            read_route(self._guesses, source, destination, intent.owner, intent.receiver),
            self._iris.tariffs(source.node, destination.cctp.domain),
            self._iris.fast_allowance(source.node),
            recipient_warnings(source.node, destination.node, intent),
        )
        tariffs = {s: replace(t, bps=max(t.bps, route.least_bps)) for s, t in quoted.items()}

        def send(intent: CashOutIntent, amount: int, held: int | None) -> Build:
            tariff, whole = tariffs[intent.speed], Decimal(amount) / 10**intent.token.decimals
            built = build(route, tariff, intent, amount, held)
            more = (*about_receiver, *allowance_warnings(tariff, whole, fast_left))
            return built.model_copy(update={"warnings": (*built.warnings, *more)})

        return Passage(destination.usdc, tariffs, send)

    async def track(self, errand: Errand) -> News:
        assert isinstance(errand.intent, CashOutIntent)
        return await Tracker(self._iris, *self._ends(errand.intent), errand).look()

    def _ends(self, intent: CashOutIntent) -> tuple[End, End]:
        return end_of(self._node(intent.chain_id)), end_of(self._node(intent.to_chain_id))
