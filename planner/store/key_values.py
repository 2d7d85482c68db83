"""Single values that a state folder keeps: the linked wallets, the port, the sealing key, the
saved receivers, the keyring, the rewarders seen, what each owner's last checkup saw, each config
file's last good guardrails, what running processes have to report, and venues' own values."""

import json
import secrets
import time
from collections.abc import Callable
from typing import Literal

import sqlalchemy as sa

from planner.store.database import Database
from planner.store.tables import memory

Name = Literal[
    "owner", "wallets", "port", "seal_key", "receivers", "rewarders", "watch_turns", "watch_reader"
]
# Not the database's own scope: `wetink check` must also see a server that serves strangers.
CONFIG_SCOPE = "config"
# These say nothing of anyone, so accounts share them.
SHARED = ("port", "seal_key", "rewarders")
SIGNED_RECEIVERS = "receivers:"
VALUE = sa.select(memory.c.value).where(
    memory.c.scope == sa.bindparam("scope"), memory.c.name == sa.bindparam("name")
)


class KeyValueStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, name: Name) -> str | None:
        return await self._database.read(lambda connection: self._get(connection, name))

    async def set(self, name: Name, value: str) -> None:
        await self._database.write(lambda it: self.set_in(it, name, value), self.scope_of(name))

    def scope_of(self, name: str) -> str:
        return self._database.shared_scope if name in SHARED else self._database.scope

    async def last_checkup(self, owner: str) -> str | None:
        return await self._database.read(lambda it: self._get(it, f"checkup:{owner}"))

    async def keep_checkup(self, owner: str, baseline: str) -> None:
        # Any stranger can name any owner, and would use up the news that is meant for them.
        if not self._database.anonymous:
            await self._database.write(lambda it: self._set(it, f"checkup:{owner}", baseline))

    async def venue_value(self, name: str) -> str | None:
        return await self._database.read(lambda it: self._get(it, f"venue:{name}"))

    async def change_venue_value(self, name: str, change: Callable[[str | None], str]) -> None:
        """In one transaction, so that two callers lose neither's change."""
        key = f"venue:{name}"
        await self._database.write(lambda it: self._set(it, key, change(self._get(it, key))))

    async def secret(self, name: str) -> str | None:
        return await self._database.read(lambda it: self._get(it, f"secret:{name}"))

    async def keep_secret(self, name: str, sealed: str) -> None:
        await self._database.write(lambda it: self.keep_secret_in(it, name, sealed))

    def keep_secret_in(self, connection: sa.Connection, name: str, sealed: str) -> None:
        self._set(connection, f"secret:{name}", sealed)

    def forget_secrets_in(self, connection: sa.Connection, owner: str) -> None:
        """Those whose names end in a colon and the owner's address."""
        name = memory.c.name
        its = name.startswith("secret:") & name.endswith(f":{owner}", autoescape=True)
        connection.execute(memory.delete().where(memory.c.scope == self._database.scope, its))

    async def guardrails(self, file_id: str) -> str | None:
        return await self._database.read(lambda it: self._get(it, f"file:{file_id}", CONFIG_SCOPE))

    async def keep_guardrails(self, file_id: str, document: str) -> None:
        await self._database.write(
            lambda it: self._set(it, f"file:{file_id}", document, CONFIG_SCOPE), CONFIG_SCOPE
        )

    async def process_reports(self, seconds: float) -> dict[str, str]:
        """By process, those that were made within so many seconds."""
        reports = await self._database.read(lambda it: self._reports(it, seconds))
        return {process: report for process, (_, report) in reports.items()}

    async def keep_process_report(self, process: str, report: str | None, seconds: float) -> None:
        """None withdraws it. Those of other processes that are older than `seconds` go too."""

        def work(connection: sa.Connection) -> None:
            reports = self._reports(connection, seconds)
            reports.pop(process, None)
            if report is not None:
                reports[process] = time.time(), report
            self._set(connection, "processes", json.dumps(reports, sort_keys=True), CONFIG_SCOPE)

        await self._database.write(work, CONFIG_SCOPE)

    async def seal_key(self) -> str:
        def work(connection: sa.Connection) -> str:
            key = self._get(connection, "seal_key")
            if key is None:
                key = secrets.token_hex(32)
                self.set_in(connection, "seal_key", key)
            return key

        return await self.get("seal_key") or await self._database.write(
            work, self.scope_of("seal_key")
        )

    def get_in(self, connection: sa.Connection, name: Name) -> str | None:
        return self._get(connection, name)

    def set_in(self, connection: sa.Connection, name: Name, value: str) -> None:
        self._set(connection, name, value)

    def signed_receivers_in(self, connection: sa.Connection, wallet: str = "") -> dict[str, str]:
        """Each signer's list, by its name. `wallet` keeps those whose name starts with it."""
        query = sa.select(memory.c.name, memory.c.value).where(
            memory.c.scope == self._database.scope,
            memory.c.name.startswith(SIGNED_RECEIVERS + wallet, autoescape=True),
        )
        rows = connection.execute(query.order_by(memory.c.name))
        return {name.removeprefix(SIGNED_RECEIVERS): value for name, value in rows}

    def keep_signed_receivers_in(self, connection: sa.Connection, signer: str, value: str) -> None:
        self._set(connection, SIGNED_RECEIVERS + signer, value)

    def _reports(self, connection: sa.Connection, seconds: float) -> dict[str, tuple[float, str]]:
        stored = json.loads(self._get(connection, "processes", CONFIG_SCOPE) or "{}")
        return {
            key: (at, it) for key, (at, it) in stored.items() if abs(time.time() - at) < seconds
        }

    def _set(self, connection: sa.Connection, name: str, value: str, scope: str = "") -> None:
        scope = scope or self.scope_of(name)
        connection.execute(memory.delete().where(self._named(name, scope)))
        connection.execute(memory.insert().values(scope=scope, name=name, value=value))

    def _get(self, connection: sa.Connection, name: str, scope: str = "") -> str | None:
        named = {"name": name, "scope": scope or self.scope_of(name)}
        value: str | None = connection.scalar(VALUE, named)
        return value

    def _named(self, name: str, scope: str) -> sa.ColumnElement[bool]:
        return (memory.c.scope == scope) & (memory.c.name == name)
