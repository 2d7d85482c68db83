"""The lifecycle's questions about a route, each of which goes to the leg that it concerns."""

from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.build import Build, Terms
from planner.core.intent import Asset, Intent
from planner.core.legs import own_id
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.core.trade import OrderProgress
from planner.core.warnings import PlanWarning
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler, handler_of
from planner.lifecycle.legs import snapshot_legs
from planner.policy.inputs import Holdings, OwnRules
from planner.products.routes.intents import RouteIntent
from planner.products.routes.words import dressed
from planner.store.plans import StoreTransaction
from planner.values import Call, Token


class RouteHandler(IntentHandler[RouteIntent]):
    async def snapshot(
        self, context: Context, intent: RouteIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        legs = await snapshot_legs(context, intent.parts, settled)

        def build(terms: Terms) -> Build:
            return dressed(intent, legs.build(terms))

        return Snapshot(legs.head, build)

    async def in_dollars(
        self, context: Context, intent: RouteIntent, token: Token, units: int
    ) -> int | None:
        """By the first leg that handles it, which is on that token's chain."""
        leg = next((each for each in intent.parts if _handles(each, token)), intent.parts[0])
        return await handler_of(leg).in_dollars(context, leg, token, units)

    async def holdings(self, context: Context, intent: RouteIntent) -> Holdings:
        return await handler_of(intent.parts[-1]).holdings(context, intent.parts[-1])

    async def shortage(
        self, context: Context, intent: RouteIntent, step: Step, before: Sequence[Call], block: int
    ) -> PlanWarning | None:
        leg = intent.leg_of(step)
        sized = leg.fed(step.effects[0].expected) if step.leg and step.effects else leg
        own = step.model_copy(update={"id": own_id(step), "leg": 0})
        return await handler_of(leg).shortage(context, sized, own, before, block)

    def rules(
        self, store: StoreTransaction, intent: RouteIntent, build: Build, asking: str | None
    ) -> OwnRules | None:
        each = (handler_of(leg).rules(store, leg, build, asking) for leg in intent.parts)
        found = [rules for rules in each if rules]
        return lambda policy: [said for rules in found for said in rules(policy)]

    def listing_warnings(self, chain: Chain, intent: RouteIntent) -> list[PlanWarning]:
        return handler_of(intent.parts[-1]).listing_warnings(chain, intent.parts[-1])

    def order_progress(self, plan: Plan) -> OrderProgress | None:
        seen = (plan.as_leg(leg) for leg in plan.intent.legs)
        return next(filter(None, (handler_of(it.intent).order_progress(it) for it in seen)), None)


def _handles(leg: Intent, token: Token) -> bool:
    known = [*leg.measured_in(()), *filter(None, [leg.takes])]
    return token.key in [each.key for each in known] or leg.pays == Asset(leg.chain_id, token)
