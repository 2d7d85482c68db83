"""Prediction markets, and the owner's account there. Prices, shares and dollars are decimals."""

from fractions import Fraction
from typing import overload

from pydantic import BaseModel

from planner.text import decimal
from planner.toolkit.common import Amount, Gap, NextAction, WalletNote
from planner.venues.polymarket.contracts import DECIMALS
from planner.venues.polymarket.results.sections import Research, Sample, if_asked


class OutcomePrice(BaseModel):
    name: str
    price: str | None


class MarketRow(BaseModel):
    market: str
    question: str
    outcomes: list[OutcomePrice]
    volume_24h_usd: str | None
    liquidity_usd: str | None
    ends_at: str | None


class Trend(BaseModel):
    """Over the period that was asked for."""

    volume_usd: str | None
    # Of the first outcome.
    price_change: str | None


class FoundMarket(MarketRow):
    trend: Trend | None = if_asked()
    # "same_event" or "same_category".
    relation: str | None = if_asked()


class EventMarket(BaseModel):
    market: str
    label: str
    outcome: str
    price: str | None


class EventRow(BaseModel):
    event: str
    title: str
    starts_at: str | None = if_asked()
    volume_24h_usd: str | None
    markets_trading: int
    busiest: list[EventMarket]


class Markets(Research):
    # Empty when events are listed instead.
    markets: list[FoundMarket]
    events: list[EventRow] | None = if_asked()
    sample: Sample


class BookLevel(BaseModel):
    price: str
    shares: str


class OrderBook(BaseModel):
    # The best first.
    bids: list[BookLevel]
    asks: list[BookLevel]
    # None while a side is empty.
    midpoint: str | None
    spread: str | None
    # Within `quality.NEAR` of the best price.
    bid_depth_usd: str
    ask_depth_usd: str
    tick: str
    minimum_shares: str


class TakerFee(BaseModel):
    rate: str
    exponent: int
    on_100_shares_usd: str | None
    note: str


class PricePoint(BaseModel):
    at: str
    price: str


class Quality(BaseModel):
    verdict: str
    reasons: list[str]


class HolderRow(BaseModel):
    address: str
    name: str | None
    shares: str
    average_price: str | None
    profit_usd: str | None


class Holders(BaseModel):
    outcome: str
    sample: Sample | None
    largest: list[HolderRow] | None


class Compared(BaseModel):
    market: str
    outcome: str
    best_bid: str | None
    best_ask: str | None
    bid_depth_usd: str | None
    ask_depth_usd: str | None
    fee_on_100_shares_usd: str | None
    volume_24h_usd: str | None
    ends_at: str | None
    quality: str


class MarketDetail(Research, MarketRow):
    condition_id: str
    status: str
    resolution: str | None
    # The book, the history and the verdict are this outcome's.
    outcome: str
    book: OrderBook | None
    fee: TakerFee | None
    price_history: list[PricePoint] | None
    price_history_note: str | None
    quality: Quality
    rules: str | None
    holders: list[Holders] | None = if_asked()
    # This market first.
    comparison: list[Compared] | None = if_asked()


class TradeRow(BaseModel):
    at: str
    market: str
    outcome: str | None
    side: str
    shares: str
    price: str


class Trades(BaseModel):
    sample: Sample
    newest: list[TradeRow]


class WalletFacts(BaseModel):
    address: str
    kind: str
    deployed: bool
    fault: str | None


class MarketPosition(BaseModel):
    market: str
    question: str | None
    outcome: str | None
    # "open", "resolving" (not yet on the chain), "redeemable" or "lost".
    status: str
    shares: str
    # Without fees.
    average_price: str | None
    # What the shares cost with the fees for buying them, and those fees.
    cost_usd: str | None
    fees_usd: str | None
    price: str | None
    value_usd: str | None
    unrealized_pnl_usd: str | None
    realized_pnl_usd: str | None
    note: str | None


class OpenOrder(BaseModel):
    order_id: str
    market: str
    question: str | None
    outcome: str
    side: str
    price: str
    shares: str
    filled_shares: str
    expires_at: str | None


class Geoblock(BaseModel):
    blocked: bool
    country: str | None


class MarketAccount(BaseModel):
    owner: str
    wallet_note: WalletNote = None
    chain_id: int
    trading_wallet: WalletFacts
    cash: Amount | None
    # Part of `cash`: an order locks nothing on the chain.
    committed_to_buys: Amount | None
    in_owner_wallet: Amount | None
    positions: list[MarketPosition] | None
    # These three count every position, listed or not.
    positions_usd: str | None
    unrealized_pnl_usd: str | None
    redeemable_usd: str | None
    open_orders: list[OpenOrder] | None
    # Set when Polymarket lists only the orders of Wetink's own API key.
    open_orders_note: str | None
    geoblock: Geoblock | None
    gaps: list[Gap]
    next_action: NextAction | None


def percentage(part: int, whole: int) -> str | None:
    return decimal(round(Fraction(part * 10_000, whole)), 2) if whole else None


@overload
def figure(millionths: int) -> str: ...
@overload
def figure(millionths: int | None) -> str | None: ...
def figure(millionths: int | None) -> str | None:
    return None if millionths is None else decimal(millionths, DECIMALS)
