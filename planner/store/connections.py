"""Requests to link a wallet: a nonce that lasts ten minutes, and whose first claim wins.

One person's Wetink has one linked wallet, so linking it answers every request that is open, and
an answered request tells of the wallet that is linked now. Hosted, each request stands alone.
"""

import secrets
import time
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from planner.errors import WetinkError
from planner.store.database import Database
from planner.store.key_values import KeyValueStore
from planner.store.tables import connections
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


class Connections:
    def __init__(self, database: Database, memory: KeyValueStore | None) -> None:
        """Without a memory an address is only handed over by its nonce, and not linked."""
        self._database = database
        self._memory = memory

    async def open(self) -> ConnectRequest:
        return await self._database.write(self._insert)

    async def open_or_reuse(self) -> ConnectRequest:
        """For a caller that asks again and again, and should go on showing one link."""

        def work(connection: sa.Connection) -> ConnectRequest:
            query = sa.select(connections.c.nonce, connections.c.expires_at).where(
                connections.c.scope == self._database.scope, self._open(REUSE_SECONDS)
            )
            row = connection.execute(query.order_by(connections.c.expires_at).limit(1)).first()
            return ConnectRequest(row.nonce, row.expires_at) if row else self._insert(connection)

        return await self._database.write(work if self._memory else self._insert)

    async def get(self, nonce: str) -> ConnectRequest:
        return await self._database.read(lambda connection: self._get(connection, nonce))

    async def wait(self, nonce: str, seconds: float) -> ConnectRequest:
        until, changes = time.monotonic() + seconds, self._database.changes
        with changes.watching(_plain(nonce)) as nap:
            while (request := await self.get(nonce)).outcome == "pending":
                if changes.ending or (left := until - time.monotonic()) <= 0:
                    break
                await nap(left)
        return request

    async def claim(self, nonce: str, address: str) -> None:
        def work(connection: sa.Connection) -> None:
            request = self._get(connection, nonce)
            if request.outcome == "expired":
                raise WetinkError("link_expired", "This link is over ten minutes old.", NEW_LINK)
            if request.address is None:
                which = self._open() if self._memory else connections.c.nonce == request.nonce
                self._link(connection, address, which)
            elif request.address != address:
                message = f"This link has been used: Wetink has the address {request.address}."
                raise WetinkError("link_used", message, NEW_LINK)

        await self._database.write(work)

    async def link(self, address: str) -> None:
        """Links an address by hand, which also answers every agent that is waiting for one."""
        await self._database.write(lambda connection: self._link(connection, address, self._open()))

    def _insert(self, connection: sa.Connection) -> ConnectRequest:
        request = ConnectRequest(secrets.token_hex(16), self._database.now() + NONCE_SECONDS)
        row = connections.insert().values(
            nonce=request.nonce, scope=self._database.scope, expires_at=request.expires_at
        )
        connection.execute(row)
        return request

    def _open(self, for_seconds: int = 0) -> sa.ColumnElement[bool]:
        until = self._database.now() + for_seconds
        return connections.c.address.is_(None) & (connections.c.expires_at > until)

    def _link(self, connection: sa.Connection, address: str, which: sa.ColumnElement[bool]) -> None:
        if address == ZERO_ADDRESS:
            message = "The zero address is no one's wallet."
            raise WetinkError("invalid_address", message, "Use the wallet's own address.")
        in_scope = connections.c.scope == self._database.scope
        answer = connections.update().where(in_scope, which).values(address=address)
        for nonce in connection.scalars(answer.returning(connections.c.nonce)).all():
            self._database.announce(connection, nonce)
        if self._memory:
            self._memory.set_in(connection, "owner", address)

    def _get(self, connection: sa.Connection, nonce: str) -> ConnectRequest:
        query = sa.select(connections).where(
            connections.c.scope == self._database.scope,
            connections.c.nonce == _plain(nonce),
        )
        row = connection.execute(query).first()
        if row is None:
            message = "This connect link is damaged, or another Wetink made it."
            raise WetinkError("unknown_link", message, NEW_LINK)
        if row.address:
            linked = self._memory.get_in(connection, "owner") if self._memory else None
            return ConnectRequest(row.nonce, row.expires_at, "connected", linked or row.address)
        expired = row.expires_at <= self._database.now()
        return ConnectRequest(row.nonce, row.expires_at, "expired" if expired else "pending")


def _plain(typed: str) -> str:
    return clean(typed).lower()
