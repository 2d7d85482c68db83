"""How much an owner has at stake in one market, for the policy."""

from typing import TypedDict

from planner.venues.polymarket.account import Account
from planner.venues.polymarket.api.gamma import Market
from planner.venues.polymarket.markets import ONE


class Exposure(TypedDict):
    exposure: int | None
    open_orders: tuple[str, ...]


def exposure(account: Account, market: Market) -> Exposure:
    if account.listing is None or account.listing.unreadable:
        return {"exposure": None, "open_orders": ()}
    ref, prices = market.ref(), market.outcome_prices or ()
    buys = [it for it in account.orders if it.side == "buy" and it.market == ref.condition_id]
    # Without a price, a share counts for the most that it can pay.
    worth = sum(
        account.balance(account.contracts.shares(ref, outcome)) * price // ONE
        for outcome, price in enumerate(prices if len(prices) == 2 else (ONE, ONE))
    )
    return {
        "exposure": worth + sum(order.committed for order in buys),
        "open_orders": tuple(order.id for order in buys),
    }
