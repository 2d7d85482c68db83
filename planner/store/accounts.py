"""Whose account each wallet is in, on a server where people sign in.

An account is no more than a scope with at least one wallet. A wallet's name is kept by `Wallets`.
"""

import secrets

import sqlalchemy as sa

from planner import registry
from planner.errors import WetinkError
from planner.store.connections import Connections, ConnectRequest
from planner.store.database import ACCOUNT_PREFIX, Database
from planner.store.memberships import Membership, Signer, claim_in, membership_in
from planner.store.plans import KEY
from planner.store.tables import connections, plan_groups, plans
from planner.store.wallets import Wallets, require_free_name

# Where the secret of each kind of link is kept.
LINKS = (plans.c.link_token, plan_groups.c.link_token, connections.c.nonce)


def require_checkable(family: str) -> None:
    if not (spec := registry.families()[family]).checks_messages:
        raise WetinkError(
            "chain_not_supported",
            f"A wallet joins an account by signing, and Wetink cannot check a {spec.title} "
            "wallet's signature.",
            "A Wetink on your own computer can use that wallet.",
        )


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._wallets = Wallets(database)
        self._connections = Connections(database, self._wallets)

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

    async def check_joining(self, nonce: str, new: Signer) -> None:
        """Raises what `join` would, so that no second wallet is asked for a signature in vain."""

        def work(connection: sa.Connection) -> None:
            self._open_request(connection, nonce)
            self._refuse_taken(membership_in(connection, new.address))

        await self._database.read(work)

    async def join(self, nonce: str, new: Signer, approver: Signer) -> None:
        """Adds a wallet to the current account, and uses up the link that it came by."""

        def work(connection: sa.Connection) -> None:
            request, account = self._open_request(connection, nonce), self._database.scope
            member = membership_in(connection, approver.address)
            if member is None or member.account != account:
                message = f"{approver.address} is no longer in this account."
                raise WetinkError("wrong_wallet", message, "Approve it with another wallet.")
            member.require_same_signer(approver.chain_id)
            held = claim_in(connection, account, new.address, new.chain_id)
            self._refuse_taken(held)
            held.require_same_signer(new.chain_id)
            self._connections.link_in(connection, new.address, request.name, request.nonce)

        await self._database.write(work)

    async def of_link(self, secret: str) -> str | None:
        """Whose plan, group or request to link a wallet it leads to."""
        if not KEY.fullmatch(secret):
            return None
        query = sa.union_all(
            *(
                sa.select(it.table.c.scope).where(it == secret, self._database.serves(it.table))
                for it in LINKS
            )
        )
        account: str | None = await self._database.read(lambda it: it.scalar(query))
        return account

    async def of_wallet(self, address: str) -> str:
        if held := await self._database.read(lambda it: membership_in(it, address)):
            return held.account
        hint = "Check the address. An account is made when its first wallet signs in."
        raise WetinkError("unknown_wallet", f"No account has the wallet {address}.", hint)

    def _open_request(self, connection: sa.Connection, nonce: str) -> ConnectRequest:
        request = self._connections.get_in(connection, nonce)
        request.require_pending()
        require_free_name(self._wallets.all_in(connection), request.name or "")
        return request

    def _refuse_taken(self, held: Membership | None) -> None:
        if held and held.account != self._database.scope:
            raise WetinkError(
                "wallet_taken",
                f"{held.address} is in another account, and a wallet can be in only one.",
                "Remove it in that account's console first.",
            )
