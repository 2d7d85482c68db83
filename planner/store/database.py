"""Transactions off the event loop, on SQLite or PostgreSQL, migrated when first opened."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sa
from pydantic import ValidationError

from planner.errors import WetinkError
from planner.store.backend import WORKERS, Backend
from planner.store.changes import Changes
from planner.store.sqlite import Sqlite
from planner.store.tables import plans

T = TypeVar("T")
Clock = Callable[[], float]

# Each migration's revision, oldest first. A test holds this to the files.
REVISIONS = ("1", "2", "3", "4", "5", "6", "7", "8")
ACCOUNT_PREFIX = "account_"
ANNOUNCED = "wetink_announced"
STORED_REVISION = "SELECT version_num FROM alembic_version"

_ACCOUNT: ContextVar[str | None] = ContextVar("account", default=None)


class Database:
    """Rows belong to a scope, and no scope can see or affect another.

    One person or one team has a single scope. With `anonymous`, every plan is a scope of its own.
    With `accounts`, each account is, and there is none outside `as_account`.
    """

    def __init__(
        self,
        folder: Path,
        clock: Clock = time.time,
        url: str | None = None,
        *,
        anonymous: bool = False,
        accounts: bool = False,
    ) -> None:
        self.clock = clock
        self.anonymous = anonymous
        self.has_accounts = accounts
        # For what is nobody's own, such as the sealing key.
        self.shared_scope = "accounts" if accounts else "strangers" if anonymous else "local"
        self._backend = _backend(folder, url)
        self.place = self._backend.place
        self.changes = Changes(self._backend)
        self._workers = ThreadPoolExecutor(WORKERS, "store")
        try:
            self._run(self._backend.starting, self._migrate)
        except WetinkError:
            self.close()
            raise

    def now(self) -> int:
        return int(self.clock())

    @property
    def account(self) -> str | None:
        return _ACCOUNT.get() if self.has_accounts else None

    @property
    def scope(self) -> str:
        if not self.has_accounts:
            return self.shared_scope
        if account := self.account:
            return account
        message = "This server keeps each person's records apart, and nobody is signed in."
        raise WetinkError("no_account", message, "Sign in with your wallet.")

    @contextmanager
    def as_account(self, account: str | None) -> Iterator[None]:
        """It holds for the tasks that are started within it, too."""
        before = _ACCOUNT.set(account)
        try:
            yield
        finally:
            _ACCOUNT.reset(before)

    def scope_of(self, plan_id: str | None) -> str:
        return plan_id if self.anonymous and plan_id else self.scope

    def serves(self, table: sa.Table) -> sa.ColumnElement[bool]:
        """For the background: the rows of every scope that this server has, and of no other."""
        if self.has_accounts:
            return table.c.scope.startswith(ACCOUNT_PREFIX, autoescape=True)
        return table.c.scope == (table.c.id if self.anonymous and table is plans else self.scope)

    async def read(self, work: Callable[[sa.Connection], T]) -> T:
        try:
            return (await self._in_thread(self._backend.reading, work))[0]
        except WetinkError as error:
            # What a newer release has migrated can look damaged to this one.
            if error.code == "store_damaged":
                await self._in_thread(self._backend.reading, self._known_revision)
            raise

    async def write(self, work: Callable[[sa.Connection], T], lock: str | None = None) -> T:
        """One transaction that holds a lock, by default the scope's, from its first read."""
        name = lock or self.scope
        result, announced = await self._in_thread(lambda: self._writing(name), work)
        for key in announced:
            self.changes.wake(key)
        return result

    def announce(self, connection: sa.Connection, key: str) -> None:
        """Wakes whoever watches `key`, once this transaction has committed."""
        connection.info[ANNOUNCED].append(key)
        self._backend.announce(connection, key)

    def close(self) -> None:
        self._workers.shutdown()
        self._backend.close()

    async def _in_thread(
        self,
        begin: Callable[[], AbstractContextManager[sa.Connection]],
        work: Callable[[sa.Connection], T],
    ) -> tuple[T, list[str]]:
        # Shielded, so that a cancelled caller cannot withdraw a write that is still queued.
        queued = self._workers.submit(copy_context().run, lambda: self._run(begin, work))
        return await asyncio.shield(asyncio.wrap_future(queued))

    def _run(
        self,
        begin: Callable[[], AbstractContextManager[sa.Connection]],
        work: Callable[[sa.Connection], T],
    ) -> tuple[T, list[str]]:
        announced: list[str] = []
        with self._translated(), begin() as connection:
            connection.info[ANNOUNCED] = announced
            return work(connection), announced

    @contextmanager
    def _writing(self, lock: str) -> Iterator[sa.Connection]:
        with self._backend.writing(lock) as connection:
            # A newer release may have started since this one did.
            self._known_revision(connection)
            yield connection

    def _known_revision(self, connection: sa.Connection) -> str | None:
        stored: str | None = connection.exec_driver_sql(STORED_REVISION).scalar()
        if stored not in (None, *REVISIONS):
            raise WetinkError(
                "store_too_new",
                f"The store at {self.place} was written by a newer Wetink.",
                "Upgrade Wetink, and restart it. Nothing in the store was changed.",
            )
        return stored

    def _migrate(self, connection: sa.Connection) -> None:
        is_new = not sa.inspect(connection).has_table("alembic_version")
        if not is_new and self._known_revision(connection) == REVISIONS[-1]:
            return
        # Slow to import, and needed once in a release.
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "planner.store:migrations")
        command.upgrade(config, "head")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, sqlite3.Error, OSError) as error:
            # From None: the driver's own words may quote the database's URL.
            raise self._backend.failure(getattr(error, "orig", error)) from None
        except ValidationError as error:
            # Any other is about a model that was being built, and so is a fault of ours.
            if error.title != "Plan" and error.errors()[0]["type"] != "json_invalid":
                raise
            raise WetinkError(
                "store_damaged",
                f"The store at {self.place} holds a record that this Wetink cannot read.",
                "Nothing was overwritten. If a newer Wetink wrote it, upgrade. Otherwise restore "
                "a backup, and check your wallet's activity before you repeat any plan.",
            ) from None


def _backend(folder: Path, url: str | None) -> Backend:
    if url is None:
        return Sqlite(folder / "wetink.db")
    parsed = sa.make_url(url)
    if parsed.drivername == "sqlite":
        return Sqlite(folder / (parsed.database or ""))
    from planner.store.postgres import Postgres

    return Postgres(parsed)
