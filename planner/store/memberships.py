"""The rule that a wallet is in one account, which the table's primary key holds across nodes."""

from dataclasses import dataclass

import sqlalchemy as sa

from planner.errors import WetinkError
from planner.store.tables import account_wallets, oauth_grants

# Both databases take this, and PostgreSQL waits for a rival's transaction to end.
CLAIM = sa.text(
    "INSERT INTO account_wallets (address, scope, signed_on) "
    "VALUES (:address, :scope, :signed_on) ON CONFLICT (address) DO NOTHING"
)


@dataclass(frozen=True)
class Signer:
    """A wallet whose signature has been checked."""

    address: str
    # Where a contract wallet said yes. None for a key, which is the same on every chain.
    chain_id: int | None


@dataclass(frozen=True)
class Membership:
    address: str
    account: str
    # The chain on which a contract wallet signed. None for a key.
    signed_on: int | None

    def require_same_signer(self, signed_on: int | None) -> None:
        """The same address can have other owners on another chain."""
        if signed_on != self.signed_on:
            how = f"on chain {self.signed_on}" if self.signed_on else "with its own key"
            raise WetinkError(
                "wrong_chain",
                f"{self.address} joined its account by signing {how}, and only that counts.",
                f"Sign {how}. A smart wallet can have other owners on another chain.",
            )


def membership_in(connection: sa.Connection, address: str) -> Membership | None:
    row = connection.execute(sa.select(account_wallets).filter_by(address=address)).first()
    return Membership(address, row.scope, row.signed_on) if row else None


def claim_in(
    connection: sa.Connection, account: str, address: str, signed_on: int | None
) -> Membership:
    """Returns the one that stands, which is an earlier one if there is any."""
    while True:
        connection.execute(CLAIM, {"address": address, "scope": account, "signed_on": signed_on})
        # None if its account has removed it between the two statements.
        if held := membership_in(connection, address):
            return held


def leave_in(connection: sa.Connection, account: str, address: str) -> None:
    """Its grants go too, or they would hold again if it came back."""
    for table in (account_wallets, oauth_grants):
        connection.execute(table.delete().filter_by(scope=account, address=address))
