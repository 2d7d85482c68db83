"""Watches, their notices, and whose turn it is to check them.

A watch and the notices of its change are stored in one transaction, and only if nobody else has
changed it meanwhile. That, and not the turn, is what makes it fire once.
"""

import json
from collections.abc import Callable, Collection, Sequence

import sqlalchemy as sa

from planner.core.watch import Watch, WatchNotice
from planner.errors import WetinkError
from planner.store.database import Database
from planner.store.key_values import KeyValueStore
from planner.store.tables import watch_notices, watches
from planner.text import clean, quoted

MOST_WATCHES = 200
KEPT_NOTICES = 500


class Watches:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._memory = KeyValueStore(database)

    @property
    def _ours(self) -> sa.ColumnElement[bool]:
        return watches.c.scope == self._database.scope

    @property
    def _our_notices(self) -> sa.ColumnElement[bool]:
        return watch_notices.c.scope == self._database.scope

    @property
    def _lock(self) -> str:
        return f"watches:{self._database.scope}"

    async def scopes_with_work(self) -> set[str]:
        """Those that have a watch, or a notice that is still to be drafted or sent."""
        serves, unsent = self._database.serves, watch_notices.c.due_at.is_not(None)
        query = sa.union(
            sa.select(watches.c.scope).where(serves(watches)),
            sa.select(watch_notices.c.scope).where(serves(watch_notices), unsent),
        )
        return await self._database.read(lambda connection: set(connection.scalars(query)))

    async def all(self) -> list[Watch]:
        """Oldest first."""
        return await self._database.read(self._all)

    async def get(self, watch_id: str) -> Watch:
        return await self._database.read(lambda connection: self._get(connection, watch_id))

    async def add(self, new: Watch) -> Watch:
        """Returns the watch that is the same, if there is one, so that asking twice makes one."""

        def work(connection: sa.Connection) -> Watch:
            kept = self._all(connection)
            if same := next((each for each in kept if _is_same(each, new)), None):
                return same
            if len(kept) >= MOST_WATCHES:
                message = f"There are {MOST_WATCHES} watches, which is the most that Wetink keeps."
                raise WetinkError("too_many_watches", message, "Delete one first.")
            row = {"id": new.id, "scope": self._database.scope, "version": new.version}
            connection.execute(watches.insert(), row | {"document": new.model_dump_json()})
            return new

        return await self._database.write(work, self._lock)

    async def change(
        self, watch_id: str, edit: Callable[[Watch], WatchNotice | None], *, delete: bool = False
    ) -> Watch:
        """`edit` changes it in place, and returns the notice of that, or None if it did not."""

        def work(connection: sa.Connection) -> Watch:
            watch = self._get(connection, watch_id)
            if notice := edit(watch):
                self._replace(connection, watch)
                self._add_notices(connection, [notice])
            if delete:
                connection.execute(watches.delete().where(watches.c.id == watch.id))
            return watch

        return await self._database.write(work, self._lock)

    async def record(
        self, checked: Sequence[Watch], notices: Callable[[set[str]], Sequence[WatchNotice]]
    ) -> None:
        """`notices` is given the ids of the watches that nobody else has changed meanwhile."""

        def work(connection: sa.Connection) -> None:
            stored = {each.id for each in checked if self._replace(connection, each)}
            self._add_notices(connection, notices(stored))

        await self._database.write(work, self._lock)

    async def times(self) -> dict[str, int]:
        """When each turn was last taken."""
        return await self._database.read(self._times)

    async def take_turn(self, name: str, every_seconds: float, wanted_since: int = 0) -> bool:
        """Once in so many seconds, among all processes, and once more after `wanted_since`."""

        def is_due(connection: sa.Connection) -> bool:
            last, now = self._times(connection).get(name, 0), self._database.now()
            return abs(now - last) >= every_seconds or last <= wanted_since <= now

        def work(connection: sa.Connection) -> bool:
            if due := is_due(connection):
                times = self._times(connection) | {name: self._database.now()}
                self._memory.set_in(connection, "watch_turns", json.dumps(times))
            return due

        return await self._database.read(is_due) and await self._database.write(work, self._lock)

    async def notices(self) -> list[WatchNotice]:
        """Newest first."""
        query = sa.select(watch_notices.c.document).where(self._our_notices)
        newest = query.order_by(watch_notices.c.number.desc())
        documents = await self._database.read(lambda it: it.scalars(newest).all())
        return [WatchNotice.model_validate_json(each) for each in documents]

    async def claim(
        self, seconds: int, can_take: Callable[[WatchNotice], bool]
    ) -> WatchNotice | None:
        """The oldest notice with work due, which no other process then takes for so long."""

        def first(connection: sa.Connection) -> WatchNotice | None:
            now = self._database.now()
            query = sa.select(watch_notices.c.document).where(
                self._our_notices, watch_notices.c.due_at <= now
            )
            documents = connection.scalars(query.order_by(watch_notices.c.number)).all()
            return next(filter(can_take, map(WatchNotice.model_validate_json, documents)), None)

        def work(connection: sa.Connection) -> WatchNotice | None:
            if notice := first(connection):
                change = watch_notices.update().where(watch_notices.c.id == notice.id)
                connection.execute(change, {"due_at": self._database.now() + seconds})
            return notice

        return await self._database.read(first) and await self._database.write(work, self._lock)

    async def update_notices(
        self, ids: Collection[str], fields: dict[str, object], **due: int | None
    ) -> None:
        """`due_at`, if given, is when there is next work to do on them."""

        def work(connection: sa.Connection) -> None:
            query = sa.select(watch_notices).where(self._our_notices, watch_notices.c.id.in_(ids))
            for row in connection.execute(query).all():
                notice = WatchNotice.model_validate_json(row.document).model_copy(update=fields)
                change = watch_notices.update().where(watch_notices.c.id == row.id)
                connection.execute(change, {"document": notice.model_dump_json(), **due})

        if ids:
            await self._database.write(work, self._lock)

    def _all(self, connection: sa.Connection) -> list[Watch]:
        documents = connection.scalars(sa.select(watches.c.document).where(self._ours))
        return sorted(map(Watch.model_validate_json, documents), key=lambda it: (it.since, it.id))

    def _get(self, connection: sa.Connection, typed: str) -> Watch:
        named = self._ours & (watches.c.id == clean(typed).lower())
        if document := connection.scalar(sa.select(watches.c.document).where(named)):
            return Watch.model_validate_json(document)
        message = f"There is no watch {quoted(typed)}."
        raise WetinkError("unknown_watch", message, "It may have been deleted. List them again.")

    def _replace(self, connection: sa.Connection, watch: Watch) -> bool:
        change = watches.update().filter_by(id=watch.id, version=watch.version)
        watch.version += 1
        row = {"version": watch.version, "document": watch.model_dump_json()}
        return connection.execute(change.values(row)).rowcount == 1

    def _add_notices(self, connection: sa.Connection, notices: Sequence[WatchNotice]) -> None:
        newest = sa.select(sa.func.max(watch_notices.c.number)).where(self._our_notices)
        number = connection.scalar(newest) or 0
        for notice in notices:
            number += 1
            row = {"id": notice.id, "scope": self._database.scope, "number": number, "due_at": 0}
            connection.execute(watch_notices.insert(), row | {"document": notice.model_dump_json()})
        old = watch_notices.c.due_at.is_(None) & (watch_notices.c.number <= number - KEPT_NOTICES)
        connection.execute(watch_notices.delete().where(self._our_notices, old))

    def _times(self, connection: sa.Connection) -> dict[str, int]:
        times: dict[str, int] = json.loads(self._memory.get_in(connection, "watch_turns") or "{}")
        return times


def _is_same(one: Watch, other: Watch) -> bool:
    """A word such as "weekly" gives another schedule each minute, and is still the same wish."""

    def essence(watch: Watch, *ignored: str) -> object:
        request = watch.request and (watch.request.tool, watch.request.arguments)
        return watch.owner, watch.terms.model_dump(exclude=set(ignored)), request

    by_word = one.terms.period and other.terms.period
    ignored = ("schedule", "words") if by_word else ("period",)
    return essence(one, *ignored) == essence(other, *ignored)
