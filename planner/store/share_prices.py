"""Each vault's share price as Wetink has seen it, since most nodes keep no old state."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from planner.store.database import Database
from planner.store.tables import share_prices

SAMPLE_SECONDS = 60 * 60
LOCK = "share_prices"


@dataclass(frozen=True)
class Sample:
    vault: str
    # The block's own time.
    at: int
    block: int
    # Assets for the vault's `priced_shares`.
    price: int


class SharePrices:
    """They are facts about a chain, so every scope shares them."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._kept_at: dict[tuple[int, str], int] = {}
        self._newest: dict[tuple[int, str], Sample] = {}

    async def keep(self, chain_id: int, samples: Iterable[Sample]) -> None:
        """Only the first of each hour, so that reading a vault seldom writes."""
        samples = list(samples)
        for each in samples:
            if each.at >= self._newest.get((chain_id, each.vault), each).at:
                self._newest[chain_id, each.vault] = each
        new = [it for it in samples if self._kept_at.get((chain_id, it.vault)) != _hour(it)]

        def work(connection: sa.Connection) -> None:
            for each in new:
                key = {"chain_id": chain_id, "vault": each.vault, "hour": _hour(each)}
                if (
                    connection.execute(sa.select(share_prices.c.at).filter_by(**key)).first()
                    is None
                ):
                    row = key | {"at": each.at, "block": each.block, "price": str(each.price)}
                    connection.execute(share_prices.insert(), row)

        if new:
            await self._database.write(work, LOCK)
            self._kept_at |= {(chain_id, each.vault): _hour(each) for each in new}

    async def between(self, chain_id: int, vault: str, since: int, until: int) -> list[Sample]:
        """Oldest first."""
        query = (
            sa.select(share_prices)
            .filter_by(chain_id=chain_id, vault=vault)
            .where(share_prices.c.hour.between(since // SAMPLE_SECONDS, until // SAMPLE_SECONDS))
            .where(share_prices.c.at.between(since, until))
            .order_by(share_prices.c.hour)
        )
        rows = await self._database.read(lambda connection: connection.execute(query).all())
        return [Sample(vault, row.at, row.block, int(row.price)) for row in rows]

    async def landmarks(self, chain_id: int, vault: str, at: int) -> list[Sample]:
        """The nearest on each side of a time, and the newest, even if its hour had one already."""
        hour = share_prices.c.hour
        own = sa.select(share_prices).filter_by(chain_id=chain_id, vault=vault).limit(1)
        queries = (
            own.where(hour <= at // SAMPLE_SECONDS).order_by(hour.desc()),
            own.where(hour > at // SAMPLE_SECONDS).order_by(hour),
            own.order_by(hour.desc()),
        )
        rows = await self._database.read(
            lambda connection: [row for query in queries for row in connection.execute(query)]
        )
        found = [Sample(vault, row.at, row.block, int(row.price)) for row in rows]
        newest = self._newest.get((chain_id, vault))
        return [*found, newest] if newest else found


def _hour(sample: Sample) -> int:
    return sample.at // SAMPLE_SECONDS
