"""Other traders, and scans of the markets. Prices, shares, dollars and percentages are decimals."""

from typing import Literal

from pydantic import BaseModel

from planner.venues.polymarket.results.reads import Trades
from planner.venues.polymarket.results.sections import Research, Sample, if_asked

Method = Literal["buy_both_and_merge", "split_and_sell_both", "buy_every_yes", "buy_every_no"]
Standing = Literal["losing", "inactive", "rests_on_one_bet", "unknown", "too_early", "profitable"]


class LeaderRow(BaseModel):
    # By profit, unless the list is by volume.
    rank: int
    address: str
    name: str | None
    profit_usd: str
    volume_shares: str
    volume_usd: str | None = if_asked()
    return_percent: str | None = if_asked()
    profit_per_share_usd: str | None = if_asked()


class ReviewRow(BaseModel):
    address: str
    name: str | None
    added_at: str
    standing: Standing
    # Of the markets that they entered after that.
    finished: Sample | None
    won: int | None
    profit_usd: str | None
    open_profit_usd: str | None
    last_trade_at: str | None


class Traders(Research):
    traders: list[LeaderRow] | None = if_asked()
    watchlist: list[ReviewRow] | None = if_asked()
    sample: Sample
    method: str


class TrackRecord(BaseModel):
    # Markets that are sold out of or resolved, redeemed or not.
    sample: Sample
    # Set when only the markets that were entered from then on are counted.
    entered_since: str | None = if_asked()
    events: int
    won: int
    lost: int
    unredeemed_losers: int
    win_percent: str | None
    mean_entry_price: str | None
    staked_usd: str
    profit_usd: str
    profit_without_best_usd: str | None
    note: str


class Lifetime(BaseModel):
    """Polymarket's own totals."""

    markets: int
    trades: int | None
    volume_usd: str | None
    realized_profit_usd: str | None
    fees_usd: str | None
    joined_at: str | None


class TraderPosition(BaseModel):
    market: str
    question: str | None
    outcome: str | None
    shares: str
    average_price: str
    value_usd: str
    profit_usd: str


class TraderPositions(BaseModel):
    sample: Sample
    value_usd: str
    profit_usd: str
    largest: list[TraderPosition]


class ReplayFigures(BaseModel):
    # The trader's orders, each of which may be several fills.
    sample: Sample
    first_at: str | None
    copied: int
    # By cause.
    skipped: dict[str, int]
    without_later_price: int
    spent_usd: str
    fees_usd: str
    finished_profit_usd: str
    # If what is still held were sold into today's book.
    open_profit_usd: str | None
    profit_upper_bound_usd: str | None
    # With no delay, spread or fee on the copied trades.
    profit_at_their_prices_usd: str | None


class Replay(BaseModel):
    stake_usd: str
    delay_seconds: int
    spread: str
    result: ReplayFigures | None
    note: str


class TraderDetail(Research):
    address: str
    name: str | None
    # None when a hosted server was not told whose watchlist.
    watched: bool | None
    watched_since: str | None = if_asked()
    lifetime: Lifetime | None
    record: TrackRecord | None
    open_positions: TraderPositions | None
    trades: Trades | None
    replay: Replay | None = if_asked()


class Leg(BaseModel):
    market: str
    outcome: str
    worst_price: str


class Arbitrage(BaseModel):
    # A market's slug, or "event/" and an event's.
    subject: str
    method: Method
    survives_fees: bool
    # Shares of each leg. If fees erase the gap, those at the best prices.
    shares: str
    outlay_usd: str
    before_fees_usd: str
    fees_usd: str
    after_fees_usd: str
    # Whether each leg is as large as Polymarket's smallest order.
    meets_minimums: bool
    legs: list[Leg]


class Buyer(BaseModel):
    address: str
    name: str | None
    net_bought_usd: str
    finished: Sample
    won: int
    profit_usd: str


class Agreement(BaseModel):
    market: str
    question: str | None
    outcome: str | None
    traders: int
    # Those of the traders that were read who bought the other outcome, whatever their record.
    traders_opposed: int
    their_mean_price: str
    best_ask: str | None
    largest_buyers: list[Buyer]


class Scan(Research):
    arbitrage: list[Arbitrage] | None = if_asked()
    agreement: list[Agreement] | None = if_asked()
    # How many there are, listed or not.
    found: int
    # Markets and events, or traders.
    sample: Sample
    method: str
