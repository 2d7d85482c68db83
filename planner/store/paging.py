"""Stored plans, newest first and a page at a time, so that no list or export holds them all."""

from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import get_args

import sqlalchemy as sa

from planner.core.plan import SIGNABLE, Plan, Status
from planner.store import queries
from planner.store.database import Database
from planner.store.plans import Event, PlanStore, StoreTransaction
from planner.store.tables import plans

PAGE_PLANS = 200

Logged = tuple[Plan, list[Event]]
# A query for the places of plans, with its values.
Source = tuple[sa.Executable, dict[str, object]]
# A plan's time in nanoseconds, and its id.
Place = tuple[int, str]
TOP: Place = (2**63 - 1, "")


@dataclass(frozen=True)
class Page:
    plans: list[Plan]
    more: bool
    # The id of the plan that it follows, or None for the first page.
    before: str | None


@dataclass(frozen=True)
class Pager:
    """One owner's plans, or with None everyone's. Plans are filtered first, and then counted off.

    A `before` that is no longer stored gives the first page.
    """

    database: Database
    owner: str | None = None

    async def in_status(
        self,
        statuses: Collection[str],
        size: int | None,
        before: str | None = None,
        keep: Callable[[Plan], bool] | None = None,
    ) -> Page:
        query = queries.in_status_before(of_owner=bool(self.owner))
        sources: list[Source] = [(query, {"status": it}) for it in statuses or get_args(Status)]
        return await self._page(lambda _: sources, size, before, keep)

    async def signed(self, size: int, before: str | None = None) -> Page:
        return await self._page(self._maybe_signed, size, before, was_signed)

    def _maybe_signed(self, connection: sa.Connection) -> Iterator[Source]:
        yield queries.in_doubt_before(of_owner=bool(self.owner)), {}
        for owner in [self.owner] if self.owner else self._asked_owners(connection):
            yield queries.ASKED_BEFORE, {"owner": owner}

    def _asked_owners(self, connection: sa.Connection) -> Iterator[str]:
        """One look-up each, where DISTINCT would walk all their plans."""
        values = {"scope": self.database.scope, "owner": ""}
        while owner := connection.scalar(queries.NEXT_ASKED_OWNER, values):
            values["owner"] = owner
            yield owner

    async def _page(
        self,
        sources: Callable[[sa.Connection], Iterable[Source]],
        size: int | None,
        before: str | None,
        keep: Callable[[Plan], bool] | None,
    ) -> Page:
        def work(connection: sa.Connection) -> Page:
            named = {"scope": self.database.scope, "id": before}
            last = connection.execute(queries.PLACE, named).first() if before else None
            place = (last.created_ns, last.id) if last else TOP
            wanted = None if size is None else size + 1
            older = self._older(connection, list(sources(connection)), place, wanted or PAGE_PLANS)
            found = list(islice(filter(keep, older), wanted))
            return Page(found[:size], len(found) == wanted, before if last else None)

        await _record_expiries(PlanStore(self.database))
        return await self.database.read(work)

    def _older(
        self, connection: sa.Connection, sources: Sequence[Source], place: Place, batch: int
    ) -> Iterator[Plan]:
        values = {"scope": self.database.scope, "owner": self.owner, "limit": batch}
        while True:
            values |= {"ns": place[0], "id": place[1]}
            rows = [
                row for query, own in sources for row in connection.execute(query, values | own)
            ]
            places = sorted({(row.created_ns, row.id) for row in rows}, reverse=True)[:batch]
            ids = [plan_id for _, plan_id in places]
            stored = connection.execute(queries.DOCUMENTS, {"ids": ids})
            documents = {row.id: row.document for row in stored}
            yield from (Plan.model_validate_json(documents[it]) for it in ids if it in documents)
            if len(places) < batch:
                return
            place = places[-1]


def was_signed(plan: Plan) -> bool:
    """Or may have been."""
    sent = any(each.seen_hash or each.hints for each in plan.unresolved)
    in_doubt = plan.status == "unknown" or (plan.may_have_moved and plan.status not in SIGNABLE)
    return (
        sent or in_doubt or bool(plan.settlements or plan.filed) or plan.unknown_wrapper is not None
    )


async def every_plan(store: PlanStore, statuses: Collection[str] = ()) -> AsyncIterator[Logged]:
    """Each with its event log."""
    await _record_expiries(store)
    last: list[str] = []
    while page := await store.look(partial(_page, statuses, last)):
        for logged in page:
            yield logged
        last = [plan.id for plan, _ in page]


async def _record_expiries(store: PlanStore) -> None:
    """So that the stored statuses are today's."""
    await store.newest(0)


def _page(statuses: Collection[str], last: Sequence[str], store: StoreTransaction) -> list[Logged]:
    where: list[sa.ColumnElement[bool]] = [plans.c.status.in_(statuses)] if statuses else []
    if last:
        seen = plans.alias()
        reached = sa.select(seen.c.created_ns).where(seen.c.id == last[-1]).scalar_subquery()
        # A coarse clock can give two plans the same time.
        where += [plans.c.created_ns <= reached, plans.c.id.not_in(last)]
    return [(plan, store.events(plan.id)) for plan in store.select(*where, limit=PAGE_PLANS)]
