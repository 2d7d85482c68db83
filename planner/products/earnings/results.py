"""The answer to "what did I earn?"."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from planner.products.earnings.share_curve import Basis
from planner.toolkit.common import Amount, Gap, WalletName

# Left out where no shares were held.
PriceBasis = Annotated[Basis | None, Field(exclude_if=lambda basis: basis is None)]


class _Sum(BaseModel):
    # `yield` is a keyword.
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)


class PositionEarnings(_Sum):
    """In `asset`: opening + money_in - money_out + yield - fees + unexplained = closing."""

    wallet: WalletName = None
    chain_id: int
    vault: str
    symbol: str
    asset: str
    opening: str
    money_in: str
    money_out: str
    gain: str = Field(alias="yield")
    fees: str
    unexplained: str
    closing: str
    opening_price: PriceBasis = None
    closing_price: PriceBasis = None
    # How many deposits and exits had a cost, if any, that cannot be told apart from the yield.
    fees_in_yield: int
    # Paid out within the period.
    rewards: list[Amount]
    gas: Amount
    # yield - fees + rewards - gas
    earned_usd: str | None


class EarningsTotal(BaseModel):
    """A figure is null unless all of it was read and priced."""

    earned_usd: str | None
    # The parts of that which are known. The rest may be a gain or a loss.
    known_earned_usd: str
    opening_usd: str | None
    money_in_usd: str | None
    money_out_usd: str | None
    yield_usd: str | None
    fees_usd: str | None
    unexplained_usd: str | None
    # What the assets' own dollar prices did. It is no part of what was earned.
    price_change_usd: str | None
    closing_usd: str | None
    rewards_usd: str | None
    gas_usd: str | None


class Earnings(BaseModel):
    since: str
    until: str
    time_zone: str = "UTC"
    total: EarningsTotal
    positions: list[PositionEarnings]
    # By token.
    price_sources: dict[str, str]
    complete: bool
    gaps: list[Gap]
