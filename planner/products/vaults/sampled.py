"""Yield and history from share prices that Wetink has read itself, for a vault with no API."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.http.cache import BriefCache
from planner.products.vaults.insights import (
    DAY_SECONDS,
    MOST_APY_PERCENT,
    YEAR_DAYS,
    PricePoint,
    Unknown,
    Yield,
)
from planner.products.vaults.interface import PRICED_SHARES, VaultTokens
from planner.store.share_prices import SAMPLE_SECONDS, Sample, SharePrices

# The price now and about so many days ago, as far as the node has old state.
ReadOlder = Callable[[Node, Sequence[VaultTokens], Sequence[int]], Awaitable[list[Sample]]]

SOURCE = "Wetink's own readings of the chain"
# A week smooths out harvests; a day is for a node that keeps less.
WINDOW_DAYS = (7, 1)
SHORTEST_SECONDS = DAY_SECONDS // 2
# A rate that ends longer ago than this is not today's.
FRESH_SECONDS = 3 * SAMPLE_SECONDS
MOST_OLD_BLOCKS = 10
NO_PAST = (
    "Wetink's own readings of its share price do not go back far enough yet, and it could get no "
    "old state from the node."
)


class Sampled:
    def __init__(self, store: SharePrices, read_older: ReadOlder | None = None) -> None:
        self._store, self._read_older = store, read_older
        # A node with no old state is not asked for it again at every look.
        self._asked = BriefCache(SAMPLE_SECONDS)

    async def yields(
        self, node: Node, vaults: Sequence[VaultTokens]
    ) -> Mapping[str, Yield | Unknown]:
        """It asks the node only about those that the stored samples do not answer for."""
        kept = {each.share.address: await self._ends(node, each.share.address) for each in vaults}
        found = {vault: _trailing(samples, node.now()) for vault, samples in kept.items()}
        lacking = [each for each in vaults if isinstance(found[each.share.address], Unknown)]
        older = await self._older(node, lacking, WINDOW_DAYS)
        for vault in (each.share.address for each in lacking):
            more = [each for each in older if each.vault == vault]
            found[vault] = _trailing(kept[vault] + more, node.now())
        return found

    async def prices(self, node: Node, vault: VaultTokens, days: int) -> Sequence[PricePoint]:
        address, now = vault.share.address, node.now()
        start = now - (days + 1) * DAY_SECONDS
        samples = await self._ends(node, address)
        with suppress(WetinkError):
            samples += await self._store.between(node.chain.id, address, start, now)
        if len(_daily(samples, start)) < days:
            steps = range(1, MOST_OLD_BLOCKS + 1)
            ages = sorted({-(-days * step // MOST_OLD_BLOCKS) for step in steps})
            samples += await self._older(node, [vault], ages)
        if len(known := _daily(samples, start)) < 2:
            raise WetinkError("read_failed", NO_PAST)
        return with_rates(
            [PricePoint(each.at, each.price // PRICED_SHARES, None, SOURCE) for each in known],
            [each.price for each in known],
        )

    async def _ends(self, node: Node, vault: str) -> list[Sample]:
        """The newest, and those on either side of the window's start."""
        try:
            start = node.now() - WINDOW_DAYS[0] * DAY_SECONDS
            return await self._store.landmarks(node.chain.id, vault, start)
        except WetinkError:
            return []

    async def _older(
        self, node: Node, vaults: Sequence[VaultTokens], ages: Sequence[int]
    ) -> list[Sample]:
        if not vaults or self._read_older is None:
            return []
        key = (node.chain.id, frozenset(each.share.address for each in vaults), tuple(ages))
        ask = partial(self._read_older, node, vaults, ages)
        return await self._asked.get(key, node.now(), partial(self._kept, node, ask))

    async def _kept(self, node: Node, ask: Callable[[], Awaitable[list[Sample]]]) -> list[Sample]:
        samples = await ask()
        await keep_samples(self._store, node, samples)
        return samples


async def keep_samples(store: SharePrices, node: Node, samples: Iterable[Sample]) -> None:
    """Only of listed vaults, or a caller could fill the store. A full disk must not stop a read."""
    with suppress(WetinkError):
        await store.keep(node.chain.id, [it for it in samples if node.chain.vault(it.vault)])


def with_rates(points: Sequence[PricePoint], exact: Sequence[int | Decimal]) -> list[PricePoint]:
    """Each with the yearly rate since the one before. `exact` are their prices before rounding."""
    rates = [
        yearly_rate(exact[at - 1], exact[at], point.timestamp - points[at - 1].timestamp)
        if at
        else None
        for at, point in enumerate(points)
    ]
    return [replace(point, apy=rate) for point, rate in zip(points, rates, strict=True)]


def yearly_rate(before: int | Decimal, after: int | Decimal, seconds: int) -> Decimal | None:
    if seconds < SHORTEST_SECONDS or not (before and after):
        return None
    growth = Decimal(after) / Decimal(before)
    apy = (growth ** (Decimal(YEAR_DAYS * DAY_SECONDS) / seconds) - 1) * 100
    return apy if apy <= MOST_APY_PERCENT else None


def _daily(samples: Iterable[Sample], start: int) -> list[Sample]:
    """The last of each day, oldest first."""
    ordered = sorted(samples, key=lambda each: (each.at, each.block))
    return list({each.at // DAY_SECONDS: each for each in ordered if each.at >= start}.values())


def _trailing(samples: Sequence[Sample], now: int) -> Yield | Unknown:
    last = max(samples, key=lambda each: (each.at, each.block), default=None)
    if last is None or now - last.at > FRESH_SECONDS:
        return Unknown(NO_PAST)
    start = last.at - WINDOW_DAYS[0] * DAY_SECONDS
    earlier = [each for each in samples if last.at - each.at >= SHORTEST_SECONDS]
    for then in sorted(earlier, key=lambda each: abs(each.at - start)):
        if (apy := yearly_rate(then.price, last.price, last.at - then.at)) is not None:
            days = round((last.at - then.at) / DAY_SECONDS, 1)
            return Yield(apy, None, f"Trailing: the share price over the last {days:g} days")
    if earlier:
        return Unknown("Its share price has not moved in a way that gives a yearly rate.")
    return Unknown(NO_PAST)
