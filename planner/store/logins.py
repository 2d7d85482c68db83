"""What anyone may store on an OAuth server: registered clients, and sign-ins that are under way.

Both are capped by dropping the oldest, never by refusing the newest, so a flood locks nobody out
once it has stopped. A client that holds a grant is never dropped.
"""

import hashlib

import sqlalchemy as sa

from planner.store.database import Database
from planner.store.tables import oauth_clients, oauth_grants, oauth_logins
from planner.values import Frozen

LOCK = "oauth"
MOST_IDLE_CLIENTS = 10_000
IDLE_CLIENT_SECONDS = 30 * 24 * 60 * 60
MOST_LOGINS = 10_000
LOGIN_SECONDS = 15 * 60

IS_IDLE = ~sa.exists().where(oauth_grants.c.client_id == oauth_clients.c.id)


class Registration(Frozen):
    # The client's own words.
    name: str
    redirect_uris: tuple[str, ...]
    auth_method: str


class Authorization(Frozen):
    """What a client asked for."""

    client_id: str
    client_name: str
    redirect_uri: str
    names_redirect: bool
    code_challenge: str
    resource: str


class Challenge(Frozen):
    """What a wallet was last asked to sign."""

    address: str
    chain_id: int
    text: str


class Login(Frozen):
    authorization: Authorization
    state: str | None
    nonce: str
    began_at: int
    challenge: Challenge | None = None

    @property
    def expires_at(self) -> int:
        return self.began_at + LOGIN_SECONDS


def hashed(secret: str) -> str:
    """Each secret is random and long, so it needs no salt."""
    return hashlib.sha256(secret.encode()).hexdigest()


def end_login_in(connection: sa.Connection, login_id: str) -> bool:
    """True for only one caller, on whichever node."""
    return (
        connection.execute(oauth_logins.delete().filter_by(id_hash=hashed(login_id))).rowcount > 0
    )


class Logins:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def register(self, client_id: str, registration: Registration) -> None:
        row = {"id": client_id, "document": registration.model_dump_json()}
        idle = sa.select(oauth_clients.c.id).where(IS_IDLE).order_by(oauth_clients.c.seen_at.desc())

        def work(connection: sa.Connection) -> None:
            connection.execute(oauth_clients.insert().values(**row, seen_at=self._database.clock()))
            surplus = oauth_clients.c.id.in_(idle.offset(MOST_IDLE_CLIENTS))
            connection.execute(oauth_clients.delete().where(surplus))

        await self._database.write(work, LOCK)

    async def client(self, client_id: str) -> Registration | None:
        query = sa.select(oauth_clients.c.document).filter_by(id=client_id)
        stored = await self._database.read(lambda connection: connection.scalar(query))
        return Registration.model_validate_json(stored) if stored else None

    async def begin(self, login_id: str, login: Login) -> None:
        row = {"id_hash": hashed(login_id), "document": login.model_dump_json()}
        client = oauth_clients.update().filter_by(id=login.authorization.client_id)
        newest = sa.select(oauth_logins.c.id_hash).order_by(oauth_logins.c.began_at.desc())

        def work(connection: sa.Connection) -> None:
            now = self._database.clock()
            connection.execute(client.values(seen_at=now))
            connection.execute(oauth_logins.insert().values(**row, began_at=now))
            surplus = oauth_logins.c.id_hash.in_(newest.offset(MOST_LOGINS))
            connection.execute(oauth_logins.delete().where(surplus))

        await self._database.write(work, LOCK)

    async def get(self, login_id: str) -> Login | None:
        """None once it has been used or declined, or has expired."""
        query = sa.select(oauth_logins.c.document).filter_by(id_hash=hashed(login_id))
        stored = await self._database.read(lambda connection: connection.scalar(query))
        login = Login.model_validate_json(stored) if stored else None
        return login if login and self._database.now() < login.expires_at else None

    async def save(self, login_id: str, login: Login) -> None:
        update = oauth_logins.update().filter_by(id_hash=hashed(login_id))
        update = update.values(document=login.model_dump_json())
        await self._database.write(lambda connection: connection.execute(update), LOCK)

    async def end(self, login_id: str) -> bool:
        return await self._database.write(lambda it: end_login_in(it, login_id), LOCK)

    async def prune(self) -> None:
        now = self._database.now()
        forgotten = oauth_clients.c.seen_at < now - IDLE_CLIENT_SECONDS
        expired = oauth_logins.c.began_at < now - LOGIN_SECONDS

        def work(connection: sa.Connection) -> None:
            connection.execute(oauth_logins.delete().where(expired))
            connection.execute(oauth_clients.delete().where(forgotten, IS_IDLE))

        await self._database.write(work, LOCK)
