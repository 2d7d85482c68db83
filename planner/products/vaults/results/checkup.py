"""The answer to "does anything need me?"."""

from typing import Literal

from pydantic import BaseModel, Field

from planner.products.vaults.results.positions import Total
from planner.toolkit.common import Amount, Gap, NextAction, WalletName


class Item(BaseModel):
    code: str
    level: Literal["attention", "info"]
    wallet: WalletName = None
    chain_id: int
    vault: str | None = None
    message: str
    next_action: NextAction


class Earning(BaseModel):
    """The change in share price, on shares held at both checkups or bought since. Or a loss."""

    wallet: WalletName = None
    chain_id: int
    vault: str
    symbol: str
    since: str
    earned: Amount


class WalletCheckup(BaseModel):
    wallet: str
    address: str
    needs_attention: bool | None
    last_checked_at: str | None
    # Positions and balances. None unless all of it was read and priced.
    usd: str | None


class Checkup(BaseModel):
    """With several wallets linked, `address` and `last_checked_at` are the default's."""

    address: str
    summary: str
    # None when nothing was found but something could not be read.
    needs_attention: bool | None
    # None the first time, when there is nothing to compare with.
    last_checked_at: str | None
    items: list[Item]
    earnings: list[Earning]
    gaps: list[Gap]
    wallets: list[WalletCheckup] | None = Field(default=None, exclude_if=lambda it: it is None)
    all_wallets: Total | None = Field(default=None, exclude_if=lambda it: it is None)
