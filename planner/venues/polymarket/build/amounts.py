"""An order's two signed amounts, rounded as the exchange demands. All is in millionths."""

from planner.venues.polymarket.markets import ONE, Side

# Sizes have two decimals.
LOT = ONE // 100
# A buy that would fill at once must be for a dollar or more.
LEAST_CASH = ONE


def to_lots(size: int) -> int:
    return size - size % LOT


def cash_for(shares: int, price: int) -> int:
    return shares * price // ONE


def shares_for(cash: int, price: int, tick: int) -> int:
    """Rounded up four places past the tick's precision, and then down to that precision."""
    decimals = min(6, len(f"{tick:06}".rstrip("0")) + 2)
    fine = -(-cash * 10 ** (decimals + 4) // price)
    return int(fine // 10**4 * 10 ** (6 - decimals))


def signed_amounts(
    side: Side, size: int, price: int, tick: int, *, in_cash: bool
) -> tuple[int, int]:
    """What the order gives, and the least that it takes for that."""
    if in_cash:
        return size, shares_for(size, price, tick)
    cash = cash_for(size, price)
    return (cash, size) if side == "buy" else (size, cash)


def is_on_tick(price: int, tick: int) -> bool:
    return price % tick == 0 and tick <= price <= ONE - tick
