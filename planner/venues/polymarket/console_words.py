"""Prices and profits as the console shows them."""

from decimal import Decimal


def share_price(price: str) -> str:
    whole, _, fraction = price.partition(".")
    return f"${whole}.{fraction.ljust(2, '0')}"


def signed(usd: str | None) -> str | None:
    if usd is None:
        return None
    return ("\N{MINUS SIGN}" if usd.startswith("-") else "+") + f"${abs(Decimal(usd)):,.2f}"


def trend(usd: str | None) -> str:
    profit = Decimal(usd or 0)
    return "gain" if profit > 0 else "loss" if profit < 0 else "even"
