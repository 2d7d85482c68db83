"""An account's past deposits, withdrawals and stakes."""

from pydantic import BaseModel

from planner.toolkit.common import Amount, Gap, Tx, WalletNote


class Event(BaseModel):
    chain_id: int
    vault: str
    symbol: str
    at: str | None
    # deposit, withdraw, stake, unstake, transfer_in or transfer_out.
    kind: str
    # Never negative: `kind` gives the direction.
    shares: Amount
    assets: Amount | None
    # None where the source does not name it.
    transaction: Tx | None


class Coverage(BaseModel):
    """How far back one source was read."""

    chain_id: int
    venue: str
    complete: bool
    note: str


class History(BaseModel):
    address: str
    wallet_note: WalletNote = None
    # Newest first.
    events: list[Event]
    # How many older events were found than are shown.
    omitted: int
    # Every source was read back to its beginning.
    complete: bool
    coverage: list[Coverage]
    gaps: list[Gap]
