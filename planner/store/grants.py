"""Which MCP clients may act for which account. A grant is one row, and revoking deletes it.

An app can ask for the console's link, so the transaction that ends its grant ends the link too.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

import sqlalchemy as sa

from planner.store.console_link import end_console_link_in
from planner.store.database import Database
from planner.store.logins import LOCK, Authorization, end_login_in, hashed
from planner.store.tables import account_wallets
from planner.store.tables import oauth_grants as grants

CODE_SECONDS = 5 * 60
ACCESS_SECONDS = 60 * 60
UNUSED_SECONDS = 30 * 24 * 60 * 60
# A contract wallet's signers can change, so no signature stands for ever.
LONGEST_SECONDS = 90 * 24 * 60 * 60
# The TypeScript SDK refreshes once for each call that it has in flight, all with the same token.
REPEAT_SECONDS = 10
MOST_GRANTS = 20

# A grant ends when the wallet that signed for it leaves the account.
IS_BACKED = sa.exists().where(
    account_wallets.c.address == grants.c.address, account_wallets.c.scope == grants.c.scope
)


@dataclass(frozen=True)
class Tokens:
    access: str
    # It is FAMILY.SECRET. Only the secret rotates, so a token of any age leads to its grant.
    refresh: str


def family_of_token(refresh: str) -> str:
    return refresh.partition(".")[0]


@dataclass(frozen=True)
class Grant:
    id: str
    account: str
    # The wallet that signed in.
    address: str
    authorization: Authorization
    created_at: int
    expires_at: int
    # When its newest tokens were issued. None until its code is exchanged.
    issued_at: int | None

    @property
    def ends_by(self) -> int:
        return self.created_at + LONGEST_SECONDS


class Grants:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(self, login_id: str, asked: Authorization, address: str, code: str) -> bool:
        """Turns a sign-in into a grant on this account. False if it has already ended."""
        account = self._database.scope
        row = {
            "id": secrets.token_hex(16),
            "scope": account,
            "address": address,
            "client_id": asked.client_id,
            "created_at": self._database.clock(),
            "expires_at": self._database.now() + CODE_SECONDS,
            "document": asked.model_dump_json(),
            "code_hash": hashed(code),
        }
        last_used = sa.func.coalesce(grants.c.issued_at, grants.c.created_at)
        others = sa.select(grants.c.id).filter_by(scope=account).where(grants.c.id != row["id"])
        surplus = grants.c.id.in_(others.order_by(last_used.desc()).offset(MOST_GRANTS - 1))

        def work(connection: sa.Connection) -> bool:
            if not end_login_in(connection, login_id):
                return False
            connection.execute(grants.insert().values(row))
            return True

        if created := await self._database.write(work, LOCK):
            await self._end(account, surplus)
        return created

    async def by_code(self, code: str) -> Grant | None:
        """Exchanged or not."""
        return await self._one(grants.c.code_hash == hashed(code))

    async def by_refresh_token(self, token: str) -> Grant | None:
        """Rotated out or not."""
        return await self._one(grants.c.family_hash == hashed(family_of_token(token)))

    async def by_access_token(self, token: str) -> Grant | None:
        is_fresh = grants.c.issued_at > self._database.now() - ACCESS_SECONDS
        return await self._one((grants.c.access_hash == hashed(token)) & is_fresh)

    async def stands(self, grant: Grant) -> bool:
        """Whatever has become of its tokens."""
        return await self._one(grants.c.id == grant.id) is not None

    async def of_account(self) -> list[Grant]:
        """Newest first."""
        return await self._live(grants.c.scope == self._database.scope)

    async def redeem(self, grant: Grant, tokens: Tokens) -> bool:
        """Exchanges its code. A second exchange revokes the grant."""

        def work(connection: sa.Connection) -> bool:
            return self._issue(connection, grant, tokens, grants.c.issued_at.is_(None))

        return await self._or_revoke(grant, work)

    async def rotate(self, grant: Grant, shown: str, tokens: Tokens) -> bool:
        """`tokens` must follow from `shown`, so that a prompt repeat can be given the same ones.
        Any other use of an old refresh token revokes the grant."""

        def work(connection: sa.Connection) -> bool:
            if self._issue(connection, grant, tokens, grants.c.refresh_hash == hashed(shown)):
                return True
            repeat = sa.select(grants.c.id).filter_by(
                id=grant.id, refresh_hash=hashed(tokens.refresh)
            )
            is_prompt = grants.c.issued_at >= self._database.now() - REPEAT_SECONDS
            return connection.scalar(repeat.where(is_prompt)) is not None

        return await self._or_revoke(grant, work)

    async def revoke(self, grant: Grant) -> None:
        await self._end(grant.account, grants.c.id == grant.id)

    async def prune(self) -> None:
        is_over = (grants.c.expires_at <= self._database.now()) | ~IS_BACKED
        holders = sa.select(grants.c.scope).where(is_over).distinct()
        for account in await self._database.read(lambda it: it.scalars(holders).all()):
            await self._end(account, is_over)

    async def _end(self, account: str, which: sa.ColumnElement[bool]) -> None:
        with self._database.as_account(account):
            await self._database.write(lambda connection: self._end_in(connection, which))

    async def _or_revoke(self, grant: Grant, work: Callable[[sa.Connection], bool]) -> bool:
        def either(connection: sa.Connection) -> bool:
            if not (done := work(connection)):
                self._end_in(connection, grants.c.id == grant.id)
            return done

        with self._database.as_account(grant.account):
            return await self._database.write(either)

    def _end_in(self, connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
        own = (grants.c.scope == self._database.scope) & which
        issued = connection.scalars(sa.select(grants.c.issued_at).where(own)).all()
        connection.execute(grants.delete().where(own))
        # An app that never had a token could not ask for the link.
        if any(issued):
            end_console_link_in(self._database, connection)

    def _issue(
        self, connection: sa.Connection, grant: Grant, tokens: Tokens, due: sa.ColumnElement[bool]
    ) -> bool:
        now = self._database.now()
        values = {
            "issued_at": now,
            "expires_at": min(now + UNUSED_SECONDS, grant.ends_by),
            "access_hash": hashed(tokens.access),
            "family_hash": hashed(family_of_token(tokens.refresh)),
            "refresh_hash": hashed(tokens.refresh),
        }
        update = grants.update().where(grants.c.id == grant.id, due).values(values)
        return connection.execute(update).rowcount > 0

    async def _one(self, which: sa.ColumnElement[bool]) -> Grant | None:
        return next(iter(await self._live(which)), None)

    async def _live(self, which: sa.ColumnElement[bool]) -> list[Grant]:
        is_live = (grants.c.expires_at > self._database.now()) & IS_BACKED
        query = sa.select(grants).where(which, is_live).order_by(grants.c.created_at.desc())
        return [
            Grant(
                id=row.id,
                account=row.scope,
                address=row.address,
                authorization=Authorization.model_validate_json(row.document),
                created_at=int(row.created_at),
                expires_at=row.expires_at,
                issued_at=row.issued_at,
            )
            for row in await self._database.read(lambda connection: connection.execute(query).all())
        ]
