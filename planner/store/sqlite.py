"""SQLite, set up so that several processes can share it without losing an update."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.pool import ConnectionPoolEntry

from planner.errors import WetinkError
from planner.store.backend import LOCK_WAIT_SECONDS, WORKERS

DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
# The driver's words for this go on to quote the row, which may hold a link's secret.
NOT_TEXT = "Could not decode to UTF-8"
# Checking a file reads all of it. In a larger one, damage is found when it is met.
MOST_CHECKED_BYTES = 32 * 1024 * 1024
CURSORS = "cursors"


class Sqlite:
    poll_seconds = 0.25

    def __init__(self, file: Path) -> None:
        self.place = str(file)
        self._file = file
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            connect_args={"timeout": LOCK_WAIT_SECONDS},
            pool_size=WORKERS,
            hide_parameters=True,
        )
        sa.event.listen(self._engine, "connect", _take_over_transactions)
        sa.event.listen(self._engine, "begin", _begin)
        sa.event.listen(self._engine, "after_cursor_execute", _keep_cursor)
        sa.event.listen(self._engine, "checkin", _close_cursors)
        self._writer = self._engine.execution_options(writes=True)
        self._inode: int | None = None
        self._damage: str | None = None

    @contextmanager
    def starting(self) -> Iterator[sa.Connection]:
        folder = self._file.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds other things may be shared on purpose; our files are private anyway.
        if not any(folder.iterdir()):
            _make_private(folder)
        # Switching to WAL ignores SQLite's own lock time-out, so starts take turns.
        with FileLock(folder / "start.lock", timeout=LOCK_WAIT_SECONDS, mode=0o600):
            if not self._file.exists():
                self._file.touch(mode=0o600)
            elif not self._size() and self._size("-wal"):
                # SQLite would take it for a new database, and delete the log.
                raise self._damaged("it is empty, though its -wal file is not")
            # SQLite gives the -wal and -shm files this one's permissions.
            _make_private(self._file)
            self._inode = self._file.stat().st_ino
            if self._size() <= MOST_CHECKED_BYTES:
                with self.reading() as connection:
                    if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                        raise self._damaged("it fails SQLite's own check")
            with self._writer.begin() as connection:
                yield connection

    def reading(self) -> AbstractContextManager[sa.Connection]:
        return self._engine.begin()

    def writing(self, lock: str) -> AbstractContextManager[sa.Connection]:
        if self._damage:
            raise self._damaged(self._damage)
        # SQLite would go on writing to a file that no later start will find.
        if not self._file.exists() or self._file.stat().st_ino != self._inode:
            raise WetinkError(
                "store_unavailable",
                f"The store at {self.place} was moved, deleted or replaced while in use.",
                "Restart Wetink, and check your wallet's activity before you repeat any plan.",
            )
        return self._writer.begin()

    def announce(self, connection: sa.Connection, key: str) -> None:
        """SQLite has no notifications: other processes poll."""

    def listen(self, heard: Callable[[str | None], None]) -> None:
        """SQLite has no notifications: this process polls."""

    def failure(self, cause: BaseException) -> WetinkError:
        name = getattr(cause, "sqlite_errorname", "")
        if name.startswith(DAMAGED):
            return self._damaged(str(cause))
        if str(cause).startswith(NOT_TEXT):
            return self._damaged("a record in it is not text")
        if name.startswith("SQLITE_READONLY"):
            # A connection that was opened read-only stays so, even once the cause is mended.
            self._engine.dispose()
        return WetinkError(
            "store_unavailable",
            f"The store at {self.place} cannot be used: {cause}.",
            "Check the folder's permissions and the free disk space. Nothing was overwritten.",
        )

    def close(self) -> None:
        self._engine.dispose()

    def _size(self, suffix: str = "") -> int:
        with suppress(FileNotFoundError):
            return Path(f"{self._file}{suffix}").stat().st_size
        return 0

    def _damaged(self, cause: str) -> WetinkError:
        """From now on this process writes nothing: that could spoil what can still be saved."""
        self._damage = cause
        return WetinkError(
            "store_damaged",
            f"The store at {self.place} is damaged: {cause}.",
            "Nothing was overwritten. To start afresh, move that folder aside, and check "
            "your wallet's activity before you repeat any plan.",
        )


def _make_private(path: Path) -> None:
    # A mounted volume may belong to someone else, or have no permissions to set.
    with suppress(PermissionError):
        path.chmod(path.stat().st_mode & 0o700)


def _take_over_transactions(connection: sqlite3.Connection, _record: object) -> None:
    # The driver would open a transaction only at the first write, after the read it rests on.
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA foreign_keys=ON")


def _begin(connection: sa.Connection) -> None:
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _keep_cursor(connection: sa.Connection, cursor: sqlite3.Cursor, *_rest: object) -> None:
    connection.info.setdefault(CURSORS, []).append(cursor)


def _close_cursors(driver: sqlite3.Connection | None, entry: ConnectionPoolEntry) -> None:
    # A result that is half read outlives its commit, and would show the next reader that old state.
    cursors = entry.info.pop(CURSORS, ())
    if driver is not None:
        for cursor in cursors:
            cursor.close()
