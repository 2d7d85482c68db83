"""Polymarket's keys of the config file. Each model adds to the shared one of its name."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, StrictBool

from planner.config.policy_values import Price, Usd, Word, lower
from planner.config.serving import ApiKey
from planner.values import Frozen

RELAYER_KEY = "polymarket_relayer_key"

PROFILES: dict[str, dict[str, Any]] = {
    "default": {"order_review_from_usd": 25},
    "agent": {"order_review_from_usd": 25},
    "user": {
        "order_review_above_usd": 100,
        "order_cap_usd": 500,
        "fill_or_kill_cap_usd": 50,
        "max_buy_price": "0.97",
        "min_sell_price": "0.03",
        "review_sells": True,
        "cancel_all": "halt",
    },
}


class Options(Frozen):
    polymarket_relayer_key: ApiKey | None = None


class Policy(Frozen):
    """Dollars are an order's notional value."""

    order_review_from_usd: Usd | None = None
    order_review_above_usd: Usd | None = None
    order_cap_usd: Usd | None = None
    fill_or_kill_cap_usd: Usd | None = None
    max_buy_price: Price | None = None
    min_sell_price: Price | None = None
    review_sells: StrictBool = False
    cancel_all: Annotated[Literal["allow", "review", "halt"], BeforeValidator(lower)] = "review"
    market_exposure_usd: Usd | None = None
    allowed_markets: tuple[Word, ...] | None = None
    min_liquidity_usd: Usd | None = None
    max_spread: Price | None = None


class Limits(BaseModel):
    order_review_from_usd: str | None
    order_review_above_usd: str | None
    order_cap_usd: str | None
    fill_or_kill_cap_usd: str | None
    max_buy_price: str | None
    min_sell_price: str | None
    review_sells: bool
    cancel_all: str
    market_exposure_usd: str | None
    allowed_markets: list[str] | None
    min_liquidity_usd: str | None
    max_spread: str | None
