"""Requests to link a wallet: a nonce that lasts ten minutes, and whose first claim wins.

In one person's Wetink, linking a wallet answers every open request for that name, and an answered
request tells of the wallet that has the name now. A request with no name is for the default wallet
of whichever family answers it. Where no wallets are kept, each request stands alone.
"""

import secrets
import time
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from planner.errors import WetinkError
from planner.inputs.addresses import family_of
from planner.inputs.labels import label_key
from planner.store.database import Database
from planner.store.tables import connections
from planner.store.wallets import MAIN, LinkedWallet, Wallets, family_named, usual_name
from planner.text import clean
from planner.values import ZERO_ADDRESS

NONCE_SECONDS = 10 * 60
# A link that is given out again must leave time to open it.
REUSE_SECONDS = NONCE_SECONDS // 2
NEW_LINK = "Ask the agent for a new link (wallet_connect)."


@dataclass(frozen=True)
class ConnectRequest:
    nonce: str
    expires_at: int
    outcome: Literal["pending", "connected", "expired"] = "pending"
    address: str | None = None
    name: str | None = None
    # The one that was linked.
    wallet: LinkedWallet | None = None
    # While it is pending, those that a new address of their family would take the place of.
    replaces: tuple[LinkedWallet, ...] = ()

    def require_pending(self) -> None:
        if self.outcome == "expired":
            raise WetinkError("link_expired", "This link is over ten minutes old.", NEW_LINK)
        if self.outcome == "connected":
            message = f"This link has been used: Wetink has the address {self.address}."
            raise WetinkError("link_used", message, NEW_LINK)


class Connections:
    def __init__(self, database: Database, wallets: Wallets | None) -> None:
        """Without `wallets` an address is only handed over by its nonce, and not linked."""
        self._database = database
        self._wallets = wallets

    async def open(self, name: str | None = None) -> ConnectRequest:
        return await self._database.write(lambda connection: self._insert(connection, name))

    async def open_or_reuse(self) -> ConnectRequest:
        """For a caller that asks again and again, and should go on showing one link."""

        def work(connection: sa.Connection) -> ConnectRequest:
            query = sa.select(connections.c.nonce, connections.c.expires_at).where(
                connections.c.scope == self._database.scope,
                connections.c.name.is_(None),
                self._open(REUSE_SECONDS),
            )
            row = connection.execute(query.order_by(connections.c.expires_at).limit(1)).first()
            return ConnectRequest(row.nonce, row.expires_at) if row else self._insert(connection)

        return await self._database.write(work if self._wallets else self._insert)

    async def get(self, nonce: str) -> ConnectRequest:
        return await self._database.read(lambda connection: self.get_in(connection, nonce))

    async def wait(self, nonce: str, seconds: float) -> ConnectRequest:
        until, changes = time.monotonic() + seconds, self._database.changes
        with changes.watching(_plain(nonce)) as nap:
            while (request := await self.get(nonce)).outcome == "pending":
                if changes.ending or (left := until - time.monotonic()) <= 0:
                    break
                await nap(left)
        return request

    async def claim(self, nonce: str, address: str) -> None:
        self._refuse_unsigned()

        def work(connection: sa.Connection) -> None:
            request = self.get_in(connection, nonce)
            if request.address != address:
                request.require_pending()
                self.link_in(connection, address, request.name, request.nonce)

        await self._database.write(work)

    async def link(self, address: str, name: str | None = None) -> None:
        """Links an address by hand, which also answers every agent that is waiting for one."""
        self._refuse_unsigned()
        await self._database.write(lambda connection: self.link_in(connection, address, name))

    def _refuse_unsigned(self) -> None:
        if self._database.has_accounts:
            message = "On this server a wallet joins an account only by its own signature."
            raise WetinkError("no_access", message, NEW_LINK)

    def _insert(self, connection: sa.Connection, name: str | None = None) -> ConnectRequest:
        nonce, expires_at = secrets.token_hex(16), self._database.now() + NONCE_SECONDS
        row = {"nonce": nonce, "scope": self._database.scope, "expires_at": expires_at}
        connection.execute(connections.insert().values(**row, name=name))
        return ConnectRequest(nonce, expires_at, name=name)

    def _open(self, for_seconds: int = 0) -> sa.ColumnElement[bool]:
        until = self._database.now() + for_seconds
        return connections.c.address.is_(None) & (connections.c.expires_at > until)

    def link_in(
        self, connection: sa.Connection, address: str, name: str | None, nonce: str | None = None
    ) -> None:
        if address == ZERO_ADDRESS:
            message = "The zero address is no one's wallet."
            raise WetinkError("invalid_address", message, "Use the wallet's own address.")
        answered = [nonce]
        if self._wallets:
            before, family = self._wallets.all_in(connection), family_of(address)
            called = label_key(self._wallets.link_in(connection, address, name))
            # A link with no name is for a first wallet, whatever it is called, or replaces "main".
            wanted = {called, *([""] if not before or not name or called == MAIN else [])}
            # A family's first also answers the links that asked for one of that family.
            if all(each.family != family for each in before):
                wanted.add(usual_name(family))
            query = sa.select(connections.c.nonce, connections.c.name).where(
                connections.c.scope == self._database.scope, self._open()
            )
            rows = connection.execute(query)
            answered = [row.nonce for row in rows if label_key(row.name or "") in wanted]
        answer = connections.update().where(connections.c.nonce.in_(answered))
        connection.execute(answer.values(address=address))
        for each in filter(None, answered):
            self._database.announce(connection, each)

    def get_in(self, connection: sa.Connection, nonce: str) -> ConnectRequest:
        query = sa.select(connections).where(
            connections.c.scope == self._database.scope,
            connections.c.nonce == _plain(nonce),
        )
        row = connection.execute(query).first()
        if row is None:
            message = "This connect link is damaged, or another Wetink made it."
            raise WetinkError("unknown_link", message, NEW_LINK)
        wallets = self._wallets.all_in(connection) if self._wallets else []
        named = [it for it in wallets if it.is_called(row.name or usual_name(it.family))]
        if row.address:
            family = family_of(row.address)
            usual = [it for it in wallets if it.family == family]
            if row.name:
                usual = [*named, *(usual if family_named(row.name) == family else [])]
            linked = next(iter(usual), None)
            address = linked.address if linked else row.address
            return ConnectRequest(row.nonce, row.expires_at, "connected", address, row.name, linked)
        expired = row.expires_at <= self._database.now()
        outcome: Literal["expired", "pending"] = "expired" if expired else "pending"
        return ConnectRequest(
            row.nonce, row.expires_at, outcome, None, row.name, None, tuple(named)
        )


def _plain(typed: str) -> str:
    return clean(typed).lower()
