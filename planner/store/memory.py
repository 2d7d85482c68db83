"""Single values that a state folder keeps: the linked owner, the port, the sealing key, the
saved receivers, the keyring, the rewarders seen, and what each owner's last checkup saw."""

import secrets
from typing import Literal

import sqlalchemy as sa

from planner.store.database import Database
from planner.store.tables import memory

Name = Literal["owner", "port", "seal_key", "receivers", "rewarders"]


class Memory:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, name: Name) -> str | None:
        return await self._database.read(lambda connection: self._get(connection, name))

    async def set(self, name: Name, value: str) -> None:
        await self._database.write(lambda connection: self.set_in(connection, name, value))

    async def last_checkup(self, owner: str) -> str | None:
        return await self._database.read(lambda it: self._get(it, f"checkup:{owner}"))

    async def keep_checkup(self, owner: str, baseline: str) -> None:
        # Any stranger can name any owner, and would use up the news that is meant for them.
        if not self._database.strangers:
            await self._database.write(lambda it: self._set(it, f"checkup:{owner}", baseline))

    async def secret(self, name: str) -> str | None:
        return await self._database.read(lambda it: self._get(it, f"secret:{name}"))

    async def keep_secret(self, name: str, sealed: str) -> None:
        await self._database.write(lambda it: self._set(it, f"secret:{name}", sealed))

    async def seal_key(self) -> str:
        def work(connection: sa.Connection) -> str:
            key = self._get(connection, "seal_key")
            if key is None:
                key = secrets.token_hex(32)
                self.set_in(connection, "seal_key", key)
            return key

        return await self.get("seal_key") or await self._database.write(work)

    def get_in(self, connection: sa.Connection, name: Name) -> str | None:
        return self._get(connection, name)

    def set_in(self, connection: sa.Connection, name: Name, value: str) -> None:
        self._set(connection, name, value)

    def _set(self, connection: sa.Connection, name: str, value: str) -> None:
        connection.execute(memory.delete().where(self._named(name)))
        connection.execute(
            memory.insert().values(scope=self._database.scope, name=name, value=value)
        )

    def _get(self, connection: sa.Connection, name: str) -> str | None:
        value: str | None = connection.scalar(sa.select(memory.c.value).where(self._named(name)))
        return value

    def _named(self, name: str) -> sa.ColumnElement[bool]:
        return (memory.c.scope == self._database.scope) & (memory.c.name == name)
