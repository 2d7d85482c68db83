"""A closer look at the owner's own account."""

from pydantic import BaseModel

from planner.venues.polymarket.results.reads import MarketAccount, Trades
from planner.venues.polymarket.results.sections import Research, Sample, if_asked


class Profit(BaseModel):
    # Positions, closed and held.
    sample: Sample
    finished_usd: str
    open_usd: str
    after_fees_usd: str
    # Over the wallet's life, and already taken out above.
    fees_paid_usd: str | None


class Share(BaseModel):
    name: str
    value_usd: str
    percent: str


class Concentration(BaseModel):
    # Positions whose market has not resolved.
    sample: Sample
    value_usd: str
    markets: int
    events: int
    by_market: list[Share]
    by_event: list[Share]


class Sale(BaseModel):
    market: str
    outcome: str | None
    shares: str
    # What the bids would not take.
    unsold_shares: str | None
    worst_price: str | None
    fee_usd: str | None
    proceeds_usd: str | None


class SaleValue(BaseModel):
    sample: Sample
    # At the displayed prices, and then from the bids after fees.
    value_usd: str | None
    proceeds_usd: str | None
    positions: list[Sale]


class Analysis(Research):
    """A part that was asked for and is absent has a gap."""

    history: Trades | None = if_asked()
    profit: Profit | None = if_asked()
    concentration: Concentration | None = if_asked()
    sale_value: SaleValue | None = if_asked()


class AnalysedAccount(MarketAccount):
    analysis: Analysis | None = if_asked()
