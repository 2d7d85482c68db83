"""The answer to "does anything need me?"."""

from typing import Literal

from pydantic import BaseModel

from planner.toolkit.common import Amount, Gap, NextAction


class Item(BaseModel):
    code: str
    level: Literal["attention", "info"]
    chain_id: int
    vault: str | None = None
    message: str
    next_action: NextAction


class Earning(BaseModel):
    """The change in share price, on the shares held at both checkups. A loss is negative."""

    chain_id: int
    vault: str
    symbol: str
    since: str
    earned: Amount


class Checkup(BaseModel):
    address: str
    summary: str
    # None when nothing was found but something could not be read.
    needs_attention: bool | None
    # None the first time, when there is nothing to compare with.
    last_checked_at: str | None
    items: list[Item]
    earnings: list[Earning]
    gaps: list[Gap]
