"""The lifecycle's questions about anything done on Polymarket."""

from collections.abc import Sequence
from functools import partial

from planner.context import Context
from planner.core.build import Build
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.trade import OrderProgress
from planner.errors import WetinkError
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.policy.inputs import OwnRules
from planner.store.plans import StoreTransaction
from planner.values import Token
from planner.venues.polymarket.intents import (
    AnyMarketIntent,
    CancelIntent,
    OrderIntent,
    OutcomeIntent,
)
from planner.venues.polymarket.policy import ADDS_RISK, OrderFacts, cancel_all, order_rules
from planner.venues.polymarket.results.orders import order_progress
from planner.venues.polymarket.venue import Polymarket


class MarketHandler(IntentHandler[AnyMarketIntent]):
    async def snapshot(
        self, context: Context, intent: AnyMarketIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        if not context.settings.is_on(intent.venue):
            message = f"The {intent.venue} venue has been switched off."
            raise WetinkError("venue_unavailable", message, "The `venues` setting decides that.")
        venue: Polymarket = context.venue(intent.venue)
        return await venue.snapshot(context.node(intent.chain_id), intent, settled)

    async def in_dollars(
        self, context: Context, intent: AnyMarketIntent, token: Token, units: int
    ) -> int:
        """Its cash is in dollars, with six decimals."""
        return units

    def rules(
        self, store: StoreTransaction, intent: AnyMarketIntent, build: Build, asking: str | None
    ) -> OwnRules | None:
        if isinstance(intent, CancelIntent):
            return None if intent.orders else cancel_all
        if (trade := build.trade) is None or not isinstance(intent, OrderIntent | OutcomeIntent):
            return None
        # Read in the same transaction that opens an attempt, so that two at once cannot both fit.
        unlisted = sum(
            effect.limit
            for other in store.in_flight(intent.owner)
            if other.id != asking
            for attempt in other.unresolved
            for step in attempt.steps
            if isinstance(leg := other.intent.leg_of(step), OrderIntent | OutcomeIntent)
            and leg.action in ADDS_RISK
            and leg.market.condition_id == intent.market.condition_id
            and not (step.message and step.message.reference in trade.open_orders)
            for effect in step.effects
            if effect.kind == "spend"
        )
        order_type = intent.order_type if isinstance(intent, OrderIntent) else None
        facts = OrderFacts(intent.action, intent.market, trade, order_type, unlisted)
        return partial(order_rules, facts)

    def order_progress(self, plan: Plan) -> OrderProgress | None:
        return order_progress(plan)
