"""The console's tokens. They follow from the sealing key, so only a revocation is stored."""

import base64
import hmac
import secrets

import sqlalchemy as sa

from planner.chains.evm.abi.codec import checksum, to_bytes
from planner.inputs.addresses import family_of
from planner.registry import EVM
from planner.store.database import ACCOUNT_PREFIX, Database
from planner.store.key_values import KeyValueStore
from planner.values import Frozen

TOKEN_BYTES = 16
ADDRESS_BYTES = 20


class Revocation(Frozen):
    at: int
    salt: str


class ConsoleTokens:
    """Hosted, each `owner`, an address or an account, has a console. One person's has no owner."""

    def __init__(self, memory: KeyValueStore, seal_key: str) -> None:
        self._memory = memory
        self._seal_key = seal_key

    async def current(self, owner: str | None = None, purpose: str = "link") -> str:
        last = await self.last_revocation(owner)
        return console_token(self._seal_key + (f":{last.salt}" if last else ""), owner, purpose)

    async def revoke(self, owner: str | None, now: int) -> None:
        await self._memory.keep_secret(_name(owner), _revocation(now))

    async def last_revocation(self, owner: str | None) -> Revocation | None:
        stored = await self._memory.secret(_name(owner))
        return Revocation.model_validate_json(stored) if stored else None


def end_console_link_in(database: Database, connection: sa.Connection) -> None:
    """The current account's, in the transaction that takes an app's or a wallet's access away."""
    memory = KeyValueStore(database)
    memory.keep_secret_in(connection, _name(database.scope), _revocation(database.now()))


def _revocation(now: int) -> str:
    return Revocation(at=now, salt=secrets.token_hex(TOKEN_BYTES)).model_dump_json()


def _name(owner: str | None) -> str:
    return f"console:{owner or ''}"


def derived(seal_key: str, purpose: str) -> str:
    """128 bits that say nothing of the key, or of what it gives for another purpose."""
    return hmac.digest(seal_key.encode(), purpose.encode(), "sha256")[:TOKEN_BYTES].hex()


def console_token(seal_key: str, owner: str | None = None, purpose: str = "link") -> str:
    """Hosted, a token opens the console of one `owner`, whom it names."""
    if owner is None:
        return derived(seal_key, f"console:{purpose}")
    proof = derived(seal_key, f"console:{purpose}:{owner}")
    if owner.startswith(ACCOUNT_PREFIX):
        return f"{owner}-{proof}"
    address = to_bytes(owner) if family_of(owner) == EVM else owner.encode()
    return base64.urlsafe_b64encode(address + to_bytes(proof)).decode().rstrip("=")


def claimed_account(token: str) -> str | None:
    """As `claimed_owner`, on a server where people sign in."""
    return token.partition("-")[0] if token.startswith(ACCOUNT_PREFIX) else None


def claimed_owner(token: str) -> str | None:
    """Whose console a token says that it opens. Make that owner's token to check it."""
    try:
        address = base64.urlsafe_b64decode(token + "==")[:-TOKEN_BYTES]
    except ValueError:
        return None
    if len(address) == ADDRESS_BYTES:
        return checksum(address)
    text = address.decode(errors="replace")
    return None if family_of(text) == EVM else text
