"""What an account holds. A `usd` figure is a decimal string, or None without a price."""

from pydantic import BaseModel, Field

from planner.toolkit.common import Amount, Gap, NextAction, WalletName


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


class Stake(BaseModel):
    """Money in a venue's market. It has no price, so no total counts it."""

    chain_id: int
    venue: str
    market: str
    side: str
    paid: Amount
    claimable: Amount | None
    next_action: NextAction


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
    # The ENS name that was asked for.
    name: str | None
    wallet: WalletName = None
    positions: list[Position]
    balances: list[Balance]
    allowances: list[LeftoverAllowance]
    stakes: list[Stake] = Field(default=[], exclude_if=lambda it: not it)
    total: Total
    gaps: list[Gap]


class WalletsPositions(Positions):
    """With several wallets linked, the fields above are the default's."""

    other_wallets: list[Positions] | None = Field(default=None, exclude_if=lambda it: it is None)
    all_wallets: Total | None = Field(default=None, exclude_if=lambda it: it is None)
