"""Whose turn it is to ask the chain about a plan, and what the last one to ask found.

A turn spares the nodes; safety does not rest on it, since every finding is stored in a
transaction of its own. So a turn simply runs out when its holder dies.
"""

from collections.abc import Callable
from dataclasses import dataclass

import sqlalchemy as sa

from planner.core.plan import Plan
from planner.store.database import Database
from planner.store.queries import by_key
from planner.store.tables import looks, plans

TURN_SECONDS = 4.0
# A time further ahead than this was written by a clock that has since been put back.
AHEAD_SECONDS = 120.0
LONGEST_PAUSE_SECONDS = 30 * 60.0
# Nobody sends an envelope's calls in its first moments.
FIRST_LOOK_SECONDS = 15.0


@dataclass(frozen=True)
class PollLease:
    """Times are in seconds, by the wall clock."""

    began_at: float
    busy_until: float
    # When the chain was last searched in full, and what the wallets had said by then.
    searched_at: float
    answers: str
    # What one cheap read showed before that search; empty when the search must be repeated.
    glance: str
    problem: str | None

    def age(self, now: float) -> float:
        return abs(now - self.began_at)

    def is_busy(self, now: float) -> bool:
        return 0 < self.busy_until - now < AHEAD_SECONDS


LAST = sa.select(*(looks.c[name] for name in PollLease.__annotations__)).where(
    looks.c.plan_id == sa.bindparam("plan_id")
)


class PollLeases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.clock = database.clock

    async def last(self, plan_id: str) -> PollLease:
        return await self._database.read(lambda connection: read_lease(connection, plan_id))

    async def take_turn(self, plan_id: str, last: PollLease) -> bool:
        now = self.clock()
        unchanged = looks.c.began_at == last.began_at
        return await self._set(plan_id, unchanged, began_at=now, busy_until=now + TURN_SECONDS)

    async def keep_turn(self, plan_id: str) -> None:
        await self._set(plan_id, looks.c.busy_until > 0, busy_until=self.clock() + TURN_SECONDS)

    async def make_due(self, plan_id: str) -> None:
        """The background asks about it in its next round."""
        await self._set(plan_id, looks.c.due_at > 0, due_at=0)

    async def end_turn(
        self, plan_id: str, pause_for: Callable[[Plan], float], **found: float | str | None
    ) -> None:
        """`found` are fields of `Look`. The background leaves the plan alone for its pause."""
        change = looks.update().where(looks.c.plan_id == plan_id)

        def work(connection: sa.Connection) -> None:
            # A change to the plan also makes it due. With this row locked first, such a change is
            # either in the plan that is read here or stored after this pause.
            connection.execute(change, {"busy_until": 0} | found)
            if row := connection.execute(by_key("id"), {"key": plan_id}).first():
                pause = pause_for(Plan.model_validate_json(row.document))
                connection.execute(change, {"due_at": self.clock() + pause})

        await self._database.write(work, f"look:{plan_id}")

    async def due(self, limit: int) -> dict[str, str]:
        """The watched plans that nobody has asked about for their pause, the longest first, each
        with its scope."""
        now, database = self.clock(), self._database
        query = (
            sa.select(plans.c.id, plans.c.scope)
            .join(looks)
            .where(
                plans.c.watched == sa.true(),
                database.serves(plans),
                ~looks.c.due_at.between(now, now + LONGEST_PAUSE_SECONDS),
            )
            .order_by(looks.c.due_at)
            .limit(limit)
        )
        return await database.read(lambda it: {row.id: row.scope for row in it.execute(query)})

    async def _set(self, plan_id: str, only_if: sa.ColumnElement[bool], **values: object) -> bool:
        change = looks.update().where(looks.c.plan_id == plan_id, only_if).values(**values)
        changed = await self._database.write(lambda it: it.execute(change), f"look:{plan_id}")
        return changed.rowcount == 1


def read_lease(connection: sa.Connection, plan_id: str) -> PollLease:
    return PollLease(*connection.execute(LAST, {"plan_id": plan_id}).one())


def new_lease(plan_id: str, now: float) -> sa.Insert:
    never = dict.fromkeys(("began_at", "busy_until", "searched_at"), 0)
    due_at = now + FIRST_LOOK_SECONDS
    return looks.insert().values(plan_id=plan_id, answers="", glance="", due_at=due_at, **never)
