"""Deleting what nobody signed, so that a hosted store does not grow with every question."""

from collections import defaultdict
from functools import partial

import sqlalchemy as sa

from planner.store.database import Database
from planner.store.tables import connections, group_members, metadata, plan_groups, plans

# Long enough for a caller to be told that it expired.
KEPT_SECONDS = 24 * 60 * 60
BATCH_PLANS = 500


async def prune(database: Database) -> int:
    """Returns how many plans went."""
    cutoff = database.now() - KEPT_SECONDS
    nonces = connections.delete().where(connections.c.expires_at < cutoff)
    await database.write(lambda connection: connection.execute(nonces), database.shared_scope)
    stale = (plans.c.unsigned_until < cutoff) & ~plans.c.watched & database.serves(plans)
    batch = sa.select(plans.c.id, plans.c.scope).where(stale).limit(BATCH_PLANS)
    count = 0
    while rows := await database.read(lambda connection: connection.execute(batch).all()):
        by_scope = defaultdict(list)
        for plan_id, scope in rows:
            by_scope[scope].append(plan_id)
        for scope, ids in by_scope.items():
            count += await database.write(partial(_delete, stale & plans.c.id.in_(ids)), scope)
    old = database.serves(plan_groups) & (plan_groups.c.expires_at < cutoff)
    while await database.write(partial(_delete_empty_groups, old), database.shared_scope):
        pass
    return count


def _delete_empty_groups(old: sa.ColumnElement[bool], connection: sa.Connection) -> int:
    has_a_plan = sa.exists().where(
        group_members.c.group_id == plan_groups.c.id, group_members.c.member_id == plans.c.id
    )
    empty = old & ~has_a_plan
    ids = list(connection.scalars(sa.select(plan_groups.c.id).where(empty).limit(BATCH_PLANS)))
    connection.execute(group_members.delete().where(group_members.c.group_id.in_(ids)))
    connection.execute(plan_groups.delete().where(plan_groups.c.id.in_(ids)))
    return len(ids)


def _delete(which: sa.ColumnElement[bool], connection: sa.Connection) -> int:
    # Asked again under the lock: the chain may have overridden the record since.
    ids = list(connection.scalars(sa.select(plans.c.id).where(which)))
    for table in metadata.tables.values():
        if "plan_id" in table.c:
            connection.execute(table.delete().where(table.c.plan_id.in_(ids)))
    connection.execute(plans.delete().where(plans.c.id.in_(ids)))
    return len(ids)
