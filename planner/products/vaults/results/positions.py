"""What an account holds. A `usd` figure is a decimal string, or None without a price."""

from pydantic import BaseModel

from planner.toolkit.common import Amount, Gap


class Claimable(Amount):
    usd: str | None
    # A claim would lock it up instead of paying it to the wallet.
    locked: bool


class Position(BaseModel):
    """A vault in which the account has shares, or rewards left to claim."""

    chain_id: int
    vault: str
    symbol: str
    status: str
    wallet_shares: Amount
    staked_shares: Amount
    value: Amount | None
    usd: str | None
    rewards: list[Claimable] | None


class Balance(Amount):
    chain_id: int
    usd: str | None


class LeftoverAllowance(Amount):
    chain_id: int
    spender: str
    spender_name: str
    unlimited: bool


class Total(BaseModel):
    """A sum is None unless every part of it was read and priced."""

    positions_usd: str | None
    balances_usd: str | None
    # Positions and balances. Rewards are not counted until they are claimed.
    usd: str | None
    complete: bool
    # What could be read and priced: a lower bound when the total is not complete.
    at_least_usd: str
    unpriced: list[str]
    note: str


class Positions(BaseModel):
    address: str
    name: str | None
    positions: list[Position]
    balances: list[Balance]
    allowances: list[LeftoverAllowance]
    total: Total
    gaps: list[Gap]
