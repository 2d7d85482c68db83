"""The policy's rules for prediction markets. A figure that is unknown fails closed."""

from collections.abc import Iterator
from dataclasses import dataclass

from planner.config.policy import Policy as SharedPolicy
from planner.config.policy_values import USD_DECIMALS
from planner.core.trade import Trade
from planner.core.warnings import Level, PlanWarning, warning
from planner.text import decimal, money, percent
from planner.venues.polymarket.markets import MarketRef, OrderType
from planner.venues.polymarket.settings import Policy

# A sale is never held up by which market it is in, or by what is already there.
ADDS_RISK = ("buy", "split")


@dataclass(frozen=True)
class OrderFacts:
    """An order, or a split."""

    action: str
    market: MarketRef
    trade: Trade
    order_type: OrderType | None = None
    # What other plans' orders in this market may spend, and `trade.exposure` has not seen.
    unlisted: int = 0


def order_rules(order: OrderFacts, shared: SharedPolicy) -> Iterator[PlanWarning]:
    policy = own_keys(shared)
    if order.action in ADDS_RISK:
        yield from _allowed_markets(policy, order)
        yield from _market_exposure(policy, order)
    if order.action == "split":
        message = "A split locks cash up in both outcomes, until you merge them or redeem."
        yield warning("policy_split", "review", message)
    else:
        yield from _order_caps(policy, order)
        yield from _order_price(policy, order)
        yield from _order_room(shared, order)
        yield from _book(policy, order)
        yield from _order_review(policy, order)


def cancel_all(shared: SharedPolicy) -> Iterator[PlanWarning]:
    policy = own_keys(shared)
    if policy.cancel_all != "allow":
        verdict = "asks for a review" if policy.cancel_all == "review" else "allows only named ones"
        message = f"This cancels every open order. The policy {verdict} (cancel_all)."
        yield warning("policy_cancel_all", policy.cancel_all, message)


def own_keys(shared: object) -> Policy:
    assert isinstance(shared, Policy)
    return shared


def _allowed_markets(policy: Policy, order: OrderFacts) -> Iterator[PlanWarning]:
    names = {order.market.slug.lower(), order.market.id, order.market.condition_id}
    if policy.allowed_markets is not None and names.isdisjoint(policy.allowed_markets):
        message = f"{order.market.slug} is not one of the allowed markets (allowed_markets)."
        yield warning("policy_market_not_allowed", "halt", message)


def _market_exposure(policy: Policy, order: OrderFacts) -> Iterator[PlanWarning]:
    if (limit := policy.market_exposure_usd) is None:
        return
    rule = f"the limit of {money(limit)} in one market (market_exposure_usd)"
    if order.trade.exposure is None:
        message = f"What is in this market is unknown, so this cannot be held to {rule}."
        yield warning("policy_unpriced", "halt", message)
    elif (after := order.trade.exposure + order.unlisted + order.trade.notional) > limit:
        message = f"This would make {money(after)} in the market, over {rule}."
        yield warning("policy_market_exposure", "halt", message)


def _order_caps(policy: Policy, order: OrderFacts) -> Iterator[PlanWarning]:
    caps = {"order_cap_usd": policy.order_cap_usd}
    if order.order_type == "FOK":
        caps["fill_or_kill_cap_usd"] = policy.fill_or_kill_cap_usd
    for key, cap in caps.items():
        if cap is not None and order.trade.notional > cap:
            rule = f"the cap of {money(cap)} ({key})"
            message = f"This order is for {money(order.trade.notional)}, over {rule}."
            yield warning("policy_order_cap", "halt", message)


def _order_price(policy: Policy, order: OrderFacts) -> Iterator[PlanWarning]:
    price, buys = order.trade.worst_price or 0, order.action == "buy"
    key = "max_buy_price" if buys else "min_sell_price"
    limit = policy.max_buy_price if buys else policy.min_sell_price
    if limit is not None and (price > limit if buys else price < limit):
        message = (
            f"This may {order.action} at {_price(price)}, {'above' if buys else 'below'} the "
            f"limit of {_price(limit)} ({key})."
        )
        yield warning("policy_order_price", "halt", message)


def _order_room(policy: SharedPolicy, order: OrderFacts) -> Iterator[PlanWarning]:
    """A price far past the book is slippage too. It is no halt: a better book also widens it."""
    if (limit := policy.max_slippage_bps) is not None and order.trade.room_bps > limit:
        message = (
            f"This order's price leaves room for over {percent(order.trade.room_bps)} slippage, "
            f"and the limit is {percent(limit)} (max_slippage_bps)."
        )
        yield warning("policy_slippage", "review", message)


def _book(policy: Policy, order: OrderFacts) -> Iterator[PlanWarning]:
    # A halt would trap a position in a market that has dried up.
    level: Level = "halt" if order.action == "buy" else "review"
    spread, liquidity = order.trade.spread, order.trade.liquidity
    if (widest := policy.max_spread) is not None and (spread is None or spread > widest):
        seen = "The book has only one side" if spread is None else f"The spread is {_price(spread)}"
        message = f"{seen}, and the widest allowed is {_price(widest)} (max_spread)."
        yield warning("policy_spread", level, message)
    if (least := policy.min_liquidity_usd) is not None and (liquidity or 0) < least:
        seen = "unknown" if liquidity is None else money(liquidity)
        rule = f"the least allowed is {money(least)} (min_liquidity_usd)"
        yield warning("policy_liquidity", level, f"The market's liquidity is {seen}, and {rule}.")


def _order_review(policy: Policy, order: OrderFacts) -> Iterator[PlanWarning]:
    size, start, above = (
        order.trade.notional,
        policy.order_review_from_usd,
        policy.order_review_above_usd,
    )
    if policy.review_sells and order.action == "sell":
        rule = "of every sale (review_sells)"
    elif start is not None and size >= start:
        rule = f"from {money(start)} (order_review_from_usd)"
    elif above is not None and size > above:
        rule = f"above {money(above)} (order_review_above_usd)"
    else:
        return
    message = f"This order is for {money(size)}. The policy asks for a review {rule}."
    yield warning("policy_order_review", "review", message)


def _price(millionths: int) -> str:
    return decimal(millionths, USD_DECIMALS)
