"""The look-ups of plans, each shaped so that its cost does not grow with the history.

Each condition picks ids through one index, and only the few that are left are sorted and read:
given an OR, or an ORDER BY beside the condition, SQLite walks every plan by age. The statements are
built once, since building one takes longer than running it.
"""

from collections.abc import Collection
from functools import cache
from typing import Any

import sqlalchemy as sa

from planner.core.plan import IN_FLIGHT, SIGNABLE
from planner.store.tables import calls, evidence, plans

Where = sa.ColumnElement[bool]

_LIMIT = sa.bindparam("limit", type_=sa.Integer)
_NEWEST_FIRST = plans.c.created_ns.desc()
_IN_SCOPE = plans.c.scope == sa.bindparam("scope")
_OWNERS = plans.c.owner == sa.bindparam("owner")
_OTHER = plans.c.id != sa.bindparam("other_than")
_LATELY = plans.c.changed_at > sa.bindparam("since")
_WATCHED = plans.c.watched == sa.true()
_ALIKE = plans.c.likeness == sa.bindparam("likeness")
_IN_FLIGHT = plans.c.status.in_(IN_FLIGHT)
# True of every plan with a settlement.
_ASKED = plans.c.unsigned_until.is_(None)


def _pick(*where: Where) -> sa.Select[Any]:
    return sa.select(plans.c.id, plans.c.created_ns).where(_IN_SCOPE, *where)


def _pick_newest(*where: Where) -> sa.Select[Any]:
    """For conditions whose index ends in the plan's age."""
    return sa.select(_pick(*where).order_by(_NEWEST_FIRST).limit(_LIMIT).subquery())


def _documents(
    *picks: sa.Select[Any], limit: int | sa.BindParameter[int] | None = None
) -> sa.Executable:
    picked = sa.union_all(*picks).subquery()
    ids = sa.select(picked.c.id)
    if limit is not None:
        # An expression, so that no index is chosen for its order.
        ids = ids.order_by((picked.c.created_ns + 0).desc()).limit(limit)
    return sa.select(plans.c.document).where(plans.c.id.in_(ids)).order_by(_NEWEST_FIRST)


@cache
def by_key(column: str) -> sa.Executable:
    is_it = plans.c[column] == sa.bindparam("key")
    return sa.select(plans.c.id, plans.c.scope, plans.c.document).where(is_it)


@cache
def rows_of_plan(table: sa.Table) -> sa.Executable:
    return sa.select(table).where(table.c.plan_id == sa.bindparam("plan_id"))


@cache
def delete_of_plan(table: sa.Table) -> sa.Executable:
    return table.delete().where(table.c.plan_id == sa.bindparam("plan_id"))


@cache
def newest(statuses: tuple[str, ...], *, of_owner: bool) -> sa.Executable:
    whose = [_OWNERS] if of_owner else []
    picks = (_pick_newest(plans.c.status == status, *whose) for status in statuses)
    return _documents(*picks, limit=_LIMIT)


# A partial plan never expires.
OVERDUE = sa.select(plans.c.id).where(
    _IN_SCOPE,
    plans.c.status.in_([status for status in SIGNABLE if status != "partial"]),
    plans.c.expires_at <= sa.bindparam("now"),
)
_SETTLED = sa.exists().where(evidence.c.plan_id == plans.c.id)
_OWNERS_CALLS = (
    calls.c.scope == sa.bindparam("scope"),
    calls.c.owner.in_(sa.bindparam("signers", expanding=True)),
    calls.c.plan_id != sa.bindparam("other_than"),
)
ASKED_IN_FLIGHT = _documents(_pick(_OWNERS, _IN_FLIGHT, _ASKED))
RIVALS = sa.select(plans.c.document).where(
    plans.c.id.in_(
        sa.select(calls.c.plan_id).where(
            *_OWNERS_CALLS, calls.c.key.in_(sa.bindparam("keys", expanding=True))
        )
    ),
    _WATCHED | _LATELY,
)
DEADLINES = (
    sa.select(calls.c.deadline)
    .where(*_OWNERS_CALLS, calls.c.deadline >= sa.bindparam("since"))
    .distinct()
)
ALIKE = _documents(
    _pick(_OWNERS, _OTHER, _ALIKE, _IN_FLIGHT),
    _pick(_OWNERS, _OTHER, _ALIKE, plans.c.status.in_(("confirmed", "unverified")), _LATELY),
    _pick(_OWNERS, _OTHER, _ALIKE, plans.c.may_have_moved == sa.true()),
    limit=5,
)
BEGUN = _documents(_pick(_OWNERS, _OTHER, _IN_FLIGHT, _ASKED, _SETTLED), limit=200)
SIGNED = _documents(_pick_newest(_OWNERS, _ASKED, _SETTLED))


def signed_naming(addresses: Collection[str]) -> sa.Executable:
    """Those of the owner's newest signed plans in which one of these is written."""
    newest_signed = _pick_newest(_OWNERS, _ASKED, _SETTLED).subquery()
    return sa.select(plans.c.document).where(
        plans.c.id.in_(sa.select(newest_signed.c.id)),
        sa.or_(*(plans.c.document.contains(each) for each in addresses)),
    )


# Paging back. A plan's place is its time and its id, since a coarse clock can give two one time.
_NS = sa.bindparam("ns", type_=sa.BigInteger)
_EARLIER = (plans.c.created_ns + 0 < _NS) | (plans.c.id < sa.bindparam("id"))
PLACE = _pick(plans.c.id == sa.bindparam("id"))
DOCUMENTS = sa.select(plans.c.id, plans.c.document).where(
    plans.c.id.in_(sa.bindparam("ids", expanding=True))
)


def _places_before(*where: Where) -> sa.Executable:
    """For conditions whose index ends in the plan's age."""
    pick = _pick(*where, plans.c.created_ns <= _NS, _EARLIER)
    return pick.order_by(_NEWEST_FIRST, plans.c.id.desc()).limit(_LIMIT)


@cache
def in_status_before(*, of_owner: bool) -> sa.Executable:
    whose = [_OWNERS] if of_owner else []
    return _places_before(plans.c.status == sa.bindparam("status"), *whose)


ASKED_BEFORE = _places_before(_OWNERS, _ASKED)
NEXT_ASKED_OWNER = sa.select(sa.func.min(plans.c.owner)).where(
    _IN_SCOPE, _ASKED, plans.c.owner > sa.bindparam("owner")
)


@cache
def in_doubt_before(*, of_owner: bool) -> sa.Executable:
    """An envelope's calls may have been sent with no wallet asked. Few plans are watched."""
    whose = [_OWNERS] if of_owner else []
    in_doubt = (plans.c.may_have_moved == sa.true()) | (plans.c.status == "unknown")
    return _pick(_WATCHED, *whose, in_doubt, plans.c.created_ns + 0 <= _NS, _EARLIER)
