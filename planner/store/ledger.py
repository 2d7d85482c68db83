"""The earnings ledger. It holds only what the chain can tell again, so losing it costs time alone.

An anonymous server keeps none of it, since a stranger can name any number of wallets.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

import sqlalchemy as sa
from pydantic import BaseModel

from planner.errors import WetinkError
from planner.store.database import Database
from planner.store.tables import ledger_prices, ledger_records, ledger_searches
from planner.values import Frozen, Token

LOCK = "ledger"
# Dollars for one whole token, and who said so.
Quote = tuple[Fraction, str]


class Movement(Frozen):
    """A venue's `Flow`, with its vault."""

    vault: str
    kind: str
    shares: int | None
    assets: int | None
    token: Token | None = None


class Record(Frozen):
    """One transaction."""

    hash: str
    block: int
    # Orders it within its block.
    position: int
    at: int
    # What the holder paid. None when the node had dropped the receipt.
    gas: int | None
    # Those whose logs it matched, whether or not a holding changed.
    vaults: tuple[str, ...]
    movements: tuple[Movement, ...]


class Span(Frozen):
    first: int
    last: int
    # The time of `first`.
    since: int


class Checkpoint(Frozen):
    """A block that must still be on the chain, and for a vault the shares held in it."""

    block: int
    hash: str
    at: int
    shares: int = 0


class Progress(BaseModel):
    # The newest block of which anything is stored.
    tip: Checkpoint | None = None
    # These two are by vault.
    searched: dict[str, list[Span]] = {}
    checkpoints: dict[str, Checkpoint] = {}


def merged(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for span in sorted(spans, key=lambda it: it.first):
        if found and span.first <= found[-1].last + 1:
            found[-1] = found[-1].model_copy(update={"last": max(found[-1].last, span.last)})
        else:
            found.append(span)
    return found


class Ledger:
    """One wallet on one chain. A store that cannot be written to must not stop an answer."""

    def __init__(self, database: Database, chain_id: int, holder: str) -> None:
        self._database = database
        self._key = {"scope": database.scope, "chain_id": chain_id, "holder": holder}

    async def load(self) -> tuple[Progress, dict[str, Record]]:
        def work(connection: sa.Connection) -> tuple[Progress, dict[str, Record]]:
            # First, so that no span is read without the records that were saved with it.
            progress = self._progress(connection)
            rows = connection.execute(sa.select(ledger_records).filter_by(**self._key))
            return progress, {row.hash: Record.model_validate_json(row.document) for row in rows}

        return await self._database.read(work)

    async def save(self, progress: Progress, records: Sequence[Record]) -> bool:
        """Adds to what is there, which another process may have added to. False if not kept."""

        def work(connection: sa.Connection) -> None:
            both = self._progress(connection)
            both.tip = progress.tip
            both.checkpoints |= progress.checkpoints
            for vault, spans in progress.searched.items():
                both.searched[vault] = merged([*both.searched.get(vault, ()), *spans])
            _replace(connection, ledger_searches, self._key, both)
            for record in records:
                _replace(connection, ledger_records, self._key | {"hash": record.hash}, record)

        if not self._database.anonymous:
            with suppress(WetinkError):
                await self._database.write(work, LOCK)
                return True
        return False

    async def forget(self) -> None:
        def work(connection: sa.Connection) -> None:
            for table in (ledger_searches, ledger_records):
                connection.execute(table.delete().filter_by(**self._key))

        await self._database.write(work, LOCK)

    def _progress(self, connection: sa.Connection) -> Progress:
        row = connection.execute(sa.select(ledger_searches).filter_by(**self._key)).first()
        return Progress.model_validate_json(row.document) if row else Progress()


class PastPrices:
    """One token's, by time. They are facts about a chain, so every scope shares them."""

    def __init__(self, database: Database, chain_id: int, token: str) -> None:
        self._database = database
        self._key = {"chain_id": chain_id, "token": token}

    async def load(self) -> dict[int, Quote]:
        return await self._database.read(self._all)

    async def save(self, quotes: Mapping[int, Quote]) -> None:
        def work(connection: sa.Connection) -> None:
            known = self._all(connection)
            rows = [
                self._key | {"at": at, "price": str(price), "source": source}
                for at, (price, source) in quotes.items()
                if at not in known
            ]
            if rows:
                connection.execute(ledger_prices.insert(), rows)

        if quotes and not self._database.anonymous:
            with suppress(WetinkError):
                await self._database.write(work, LOCK)

    def _all(self, connection: sa.Connection) -> dict[int, Quote]:
        rows = connection.execute(sa.select(ledger_prices).filter_by(**self._key))
        return {row.at: (Fraction(row.price), row.source) for row in rows}


def _replace(
    connection: sa.Connection, table: sa.Table, key: Mapping[str, object], document: BaseModel
) -> None:
    connection.execute(table.delete().filter_by(**key))
    connection.execute(table.insert(), {**key, "document": document.model_dump_json()})
