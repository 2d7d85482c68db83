"""A trade on an order book, as it is quoted and as far as it has filled."""

from pydantic import BaseModel

from planner.values import Frozen


class Trade(Frozen):
    """An order or a split. Prices and dollars are in millionths, and None where unknown."""

    notional: int
    # For an order: the worst price that is signed, and the average that today's book gives.
    worst_price: int | None = None
    expected_price: int | None = None
    # How far the worst price lies past what today's book needs.
    room_bps: int = 0
    # The smallest order that may rest.
    least_shares: int = 0
    spread: int | None = None
    liquidity: int | None = None
    # The shares held in this market at today's prices, and what the open buys may still spend.
    exposure: int | None = None
    # The orders that `exposure` has counted.
    open_orders: tuple[str, ...] = ()


class OrderProgress(BaseModel):
    order_id: str
    # Whether it may still fill.
    open: bool
    # Only what the chain has proven.
    filled_shares: str
    average_price: str | None
    # Null for a buy that was sized in cash.
    unfilled_shares: str | None
