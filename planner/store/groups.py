"""Stored groups. One is written once, and only its whole id or its link's token leads to it."""

import secrets
from collections.abc import Sequence

import sqlalchemy as sa

from planner.core.group import ID_PREFIX, Group
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.store.database import Database
from planner.store.plans import KEY, PlanStore, StoreTransaction, plain_id
from planner.store.tables import group_members, plan_groups, plans
from planner.text import quoted


def is_group_id(typed: str) -> bool:
    return plain_id(typed).startswith(ID_PREFIX)


class GroupStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, members: Sequence[Plan]) -> Group:
        group = Group(
            id=f"{ID_PREFIX}{secrets.token_hex(10)}",
            link_token=secrets.token_urlsafe(16),
            owner=members[0].intent.owner,
            chain_id=members[0].intent.chain_id,
            expires_at=max(plan.expires_at for plan in members),
            members={plan.id: plan for plan in members},
        )
        row = {name: value for name, value in vars(group).items() if name != "members"}
        places = [
            {"group_id": group.id, "place": place, "member_id": plan.id}
            for place, plan in enumerate(members)
        ]

        def work(connection: sa.Connection) -> None:
            connection.execute(plan_groups.insert(), row | {"scope": self._database.scope})
            connection.execute(group_members.insert(), places)

        await self._database.write(work, group.id)
        return group

    async def get(self, typed_id: str) -> Group:
        if group := await self._find(plan_groups.c.id, plain_id(typed_id)):
            return group
        hint = "Its plans keep their own ids, and group_plans makes another group of them."
        raise WetinkError("unknown_plan", f"There is no group {quoted(typed_id)}.", hint)

    async def by_link(self, token: str) -> Group | None:
        return await self._find(plan_groups.c.link_token, token)

    async def _find(self, column: sa.Column[str], key: str) -> Group | None:
        database = self._database

        def read(connection: sa.Connection) -> Group | None:
            query = sa.select(plan_groups).where(
                column == key, plan_groups.c.scope == database.scope
            )
            if (row := connection.execute(query).first()) is None:
                return None
            listed = sa.select(group_members.c.member_id).where(group_members.c.group_id == row.id)
            ids = connection.scalars(listed.order_by(group_members.c.place)).all()
            store = StoreTransaction(database, connection)
            members = {plan_id: store.find(plans.c.id, plan_id) for plan_id in ids}
            return Group(row.id, row.link_token, row.owner, row.chain_id, row.expires_at, members)

        group = await database.read(read) if KEY.fullmatch(key) else None
        if group:
            for plan in group.plans:
                group.members[plan.id] = await PlanStore(database).current(plan)
        return group
