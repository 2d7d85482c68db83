"""An order as it is drafted, and as far as the chain has filled it. Prices are decimal strings."""

from pydantic import BaseModel

from planner.core.legs import own_id
from planner.core.plan import Plan
from planner.core.trade import OrderProgress
from planner.text import decimal
from planner.toolkit.common import FeeResult, fee_results
from planner.toolkit.envelope import Envelope
from planner.venues.polymarket.build.ordering import ORDER_STEP
from planner.venues.polymarket.contracts import DECIMALS
from planner.venues.polymarket.intents import OrderIntent
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.results.reads import figure


class OrderTerms(BaseModel):
    market: str
    outcome: str
    side: str
    order_type: str
    worst_price: str | None
    # The average at today's book. What rests is counted at its limit.
    expected_price: str | None
    fees: list[FeeResult]


class OrderEnvelope(Envelope):
    order: OrderTerms


def order_terms(plan: Plan) -> OrderTerms:
    intent = next(leg for leg in plan.intent.legs if isinstance(leg, OrderIntent))
    trade = plan.baseline.trade
    return OrderTerms(
        market=intent.market.slug,
        outcome=intent.market.outcomes[intent.outcome].name,
        side=intent.action,
        order_type=intent.order_type,
        worst_price=figure(trade.worst_price if trade else None),
        expected_price=figure(trade.expected_price if trade else None),
        fees=fee_results(plan.baseline.fees),
    )


def order_progress(plan: Plan) -> OrderProgress | None:
    intent = plan.intent
    placed = [attempt for attempt, _ in plan.filed if own_id(attempt.steps[0]) == ORDER_STEP]
    if not (isinstance(intent, OrderIntent) and placed and (order := placed[-1].steps[0].message)):
        return None
    fills = [each for each in plan.successes if own_id(each.step) == ORDER_STEP]
    seen = [seen for each in fills for seen in each.observations]
    shares = sum(each.amount or 0 for each in seen if each.effect.token.id)
    cash = sum(each.amount or 0 for each in seen if not each.effect.token.id)
    fees = sum(fee.amount for each in fills for fee in each.fees)
    traded = cash - fees if intent.action == "buy" else cash + fees
    return OrderProgress(
        order_id=order.reference,
        open=plan.with_venue,
        filled_shares=decimal(shares, DECIMALS),
        average_price=figure(traded * ONE // shares if shares else None),
        unfilled_shares=figure(None if intent.in_cash else max(0, intent.size - shares)),
    )
