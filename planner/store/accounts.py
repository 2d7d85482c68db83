"""Whose account each wallet is in, on a server where people sign in.

An account is no more than a scope with at least one wallet. A wallet's name is kept by `Wallets`.
"""

import secrets

import sqlalchemy as sa

from planner.errors import WetinkError
from planner.store.database import ACCOUNT_PREFIX, Database
from planner.store.memberships import claim_in, membership_in
from planner.store.wallets import Wallets


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._wallets = Wallets(database)

    async def sign_in(self, address: str, chain_id: int | None) -> str:
        """The account of a wallet whose signature has been checked. It is made if there is none.

        `chain_id` is the `Signer`'s: where a contract wallet said yes, or None for a key.
        """

        def work(connection: sa.Connection) -> str:
            held = claim_in(connection, self._database.scope, address, chain_id)
            if held.account == self._database.scope:
                self._wallets.link_in(connection, address, None)
            held.require_same_signer(chain_id)
            return held.account

        with self._database.as_account(ACCOUNT_PREFIX + secrets.token_hex(16)):
            return await self._database.write(work)

    async def of_wallet(self, address: str) -> str:
        if held := await self._database.read(lambda it: membership_in(it, address)):
            return held.account
        hint = "Check the address. An account is made when its first wallet signs in."
        raise WetinkError("unknown_wallet", f"No account has the wallet {address}.", hint)
