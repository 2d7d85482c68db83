"""Every rewarder that each pool has been seen to name.

Shares stay in a rewarder that their pool has replaced, and a newer pool cannot be asked which those
are, only whether an address is one. So these are candidates, which the chain must confirm.
"""

from collections.abc import Iterable
from contextlib import suppress

import sqlalchemy as sa
from pydantic import TypeAdapter

from planner.errors import WetinkError
from planner.store.database import Database
from planner.store.key_values import KeyValueStore

# A chain's id, a pool and a rewarder.
Sighting = tuple[int, str, str]
_SIGHTINGS = TypeAdapter(set[Sighting])


class Rewarders:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._memory = KeyValueStore(database)
        self._stored: set[Sighting] = set()

    async def on(self, chain_id: int) -> list[tuple[str, str]]:
        """Each pool with each of its rewarders."""
        self._stored |= await self._database.read(self._all)
        return sorted((pool, it) for chain, pool, it in self._stored if chain == chain_id)

    async def add(self, chain_id: int, pairs: Iterable[tuple[str, str]]) -> None:
        new = {(chain_id, pool, rewarder) for pool, rewarder in pairs} - self._stored

        def work(connection: sa.Connection) -> None:
            document = _SIGHTINGS.dump_json(self._all(connection) | new).decode()
            self._memory.set_in(connection, "rewarders", document)

        # A store that cannot be written to must not stop a read of the chain.
        with suppress(WetinkError):
            if new:
                await self._database.write(work, self._memory.scope_of("rewarders"))
                self._stored |= new

    def _all(self, connection: sa.Connection) -> set[Sighting]:
        return _SIGHTINGS.validate_json(self._memory.get_in(connection, "rewarders") or "[]")
