"""A venue's API credentials for each owner. No tool or page is ever given them.

They are encrypted under the sealing key, which helps where that is the `secret_key` setting and
so is not in the same store. If the key changes they are simply asked for again.
A name ends in a colon and the owner's address, so that it leaves an account with that wallet.
"""

import base64
import hmac
from collections.abc import Awaitable, Callable

from cryptography.fernet import Fernet, InvalidToken

from planner.store.key_values import KeyValueStore


class Keyring:
    def __init__(self, memory: KeyValueStore, seal_key: Callable[[], Awaitable[str]]) -> None:
        self._memory = memory
        self._seal_key = seal_key

    async def get(self, name: str) -> bytes | None:
        stored = await self._memory.secret(name)
        try:
            return (await self._cipher(name)).decrypt(stored) if stored else None
        except InvalidToken:
            return None

    async def keep(self, name: str, secret: bytes) -> None:
        await self._memory.keep_secret(name, (await self._cipher(name)).encrypt(secret).decode())

    async def forget(self, name: str) -> None:
        await self._memory.keep_secret(name, "")

    async def _cipher(self, name: str) -> Fernet:
        key = hmac.digest((await self._seal_key()).encode(), f"keyring:{name}".encode(), "sha256")
        return Fernet(base64.urlsafe_b64encode(key))
