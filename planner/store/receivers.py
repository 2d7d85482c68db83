"""The saved receivers: one JSON list, read afresh each time and changed in one transaction."""

from collections.abc import Sequence
from difflib import get_close_matches

import sqlalchemy as sa
from pydantic import TypeAdapter

from planner.errors import WetinkError
from planner.inputs.labels import label_key
from planner.policy.receivers import SavedReceiver, imitated
from planner.store.database import Database
from planner.store.key_values import KeyValueStore
from planner.text import quoted

LIST = TypeAdapter(list[SavedReceiver])


class Receivers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._memory = KeyValueStore(database)

    async def all(self) -> tuple[SavedReceiver, ...]:
        return tuple(await self._database.read(self._load))

    async def get(self, label: str) -> SavedReceiver:
        return _find(await self.all(), label)

    async def save(self, new: SavedReceiver, owner: str | None) -> SavedReceiver | None:
        """Returns the receiver that had this label until now."""

        def work(connection: sa.Connection) -> SavedReceiver | None:
            saved = self._load(connection)
            old = next((each for each in saved if each.is_called(new.label)), None)
            # The old address counts: swapping in its lookalike is the very trick.
            if original := imitated(new.address, owner, saved):
                raise WetinkError(
                    "receiver_lookalike",
                    f"{new.address} starts and ends like {original}, but is another address.",
                    "Thieves plant these in a wallet's history. Copy it again from its source.",
                )
            others = [each for each in saved if each is not old]
            _refuse_double(new, others)
            self._keep(connection, [*others, new])
            return old

        return await self._database.write(work)

    async def remove(self, label: str) -> SavedReceiver:
        def work(connection: sa.Connection) -> SavedReceiver:
            saved = self._load(connection)
            gone = _find(saved, label)
            self._keep(connection, [each for each in saved if each is not gone])
            return gone

        return await self._database.write(work)

    def _load(self, connection: sa.Connection) -> list[SavedReceiver]:
        return LIST.validate_json(self._memory.get_in(connection, "receivers") or "[]")

    def _keep(self, connection: sa.Connection, saved: list[SavedReceiver]) -> None:
        saved.sort(key=lambda each: label_key(each.label))
        self._memory.set_in(connection, "receivers", LIST.dump_json(saved).decode())


def _refuse_double(new: SavedReceiver, others: Sequence[SavedReceiver]) -> None:
    """A payment fits one receiver at most, so a second label cannot undo the first one's terms."""
    for each in others:
        if (each.address, each.chain_id) == (new.address, new.chain_id) and each.takes(new.token):
            raise WetinkError(
                "receiver_exists",
                f'{new.address} is already saved on that chain as "{each.label}".',
                "Save it again under that label, or remove that one first.",
            )


def _find(saved: Sequence[SavedReceiver], label: str) -> SavedReceiver:
    if found := next((each for each in saved if each.is_called(label)), None):
        return found
    labels, wanted = {label_key(each.label): each.label for each in saved}, label_key(label[:80])
    near = get_close_matches(wanted, labels) or [key for key in labels if wanted in key][:3]
    guess = f"Did you mean {' or '.join(quoted(labels[key]) for key in near)}? " if near else ""
    raise WetinkError(
        "unknown_receiver",
        f"No saved receiver is called {quoted(label)}.",
        f"{guess}Ask the user for the address, or for a label from `wetink receivers list`. "
        "Never guess an address.",
    )
