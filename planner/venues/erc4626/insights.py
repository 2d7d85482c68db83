"""A plain vault has no API: its yield is its share price now against that at older blocks."""

import asyncio
from collections.abc import Mapping, Sequence
from decimal import Decimal

from planner.chains.evm.rpc.multicall import Read, Readings, read_all
from planner.chains.evm.rpc.node import Node, NodeError
from planner.errors import WetinkError
from planner.products.vaults.erc4626_reads import share_price_read
from planner.products.vaults.insights import (
    DAY_SECONDS,
    MOST_APY_PERCENT,
    YEAR_DAYS,
    FeeRates,
    PricePoint,
    Trail,
    Unknown,
    Yield,
)
from planner.products.vaults.interface import PRICED_SHARES, VaultTokens
from planner.venues.erc4626.trail import recent_trail

# A week smooths out harvests; a day is for a node that keeps less.
WINDOW_DAYS = (7, 1)
SHORTEST_SECONDS = DAY_SECONDS // 2
PACE_BLOCKS = 100
MOST_SAMPLES = 10
NO_PAST = "The node gave no share price from a day or more ago; it may not keep old state."


class Erc4626Insights:
    async def yields(
        self, node: Node, vaults: Sequence[VaultTokens]
    ) -> Mapping[str, Yield | Unknown]:
        now, past = await _samples(node, vaults, WINDOW_DAYS)
        return {each.share.address: _trailing(share_price_read(each), now, past) for each in vaults}

    async def fees(self, node: Node, vaults: Sequence[str]) -> Mapping[str, FeeRates | Unknown]:
        return {}

    async def spread(self, node: Node, vault: VaultTokens) -> None:
        return None

    async def prices(self, node: Node, vault: VaultTokens, days: int) -> Sequence[PricePoint]:
        ages = sorted({-(-days * step // MOST_SAMPLES) for step in range(1, MOST_SAMPLES + 1)})
        now, past = await _samples(node, [vault], ages[::-1])
        price, start = share_price_read(vault), now.head.timestamp - (days + 1) * DAY_SECONDS
        by_day = {
            each.head.timestamp // DAY_SECONDS: each
            for each in (*past, now)
            if each.get(price) and each.head.timestamp >= start
        }
        known = list(by_day.values())
        if len(known) < 2:
            raise WetinkError("read_failed", NO_PAST)
        return [
            PricePoint(
                each.head.timestamp,
                each[price] // PRICED_SHARES,
                _apy(price, before, each) if before else None,
            )
            for before, each in zip([None, *known], known, strict=False)
        ]

    async def trail(self, node: Node, vaults: Sequence[str], holder: str) -> Trail:
        return await recent_trail(node, vaults, holder)


async def _samples(
    node: Node, vaults: Sequence[VaultTokens], ages: Sequence[int]
) -> tuple[Readings, list[Readings]]:
    """Prices now, and about so many days ago. Each reading carries its own block's real time."""
    reads = [share_price_read(each) for each in vaults]
    now = await read_all(node, reads)
    lately = await node.block(max(0, now.head.number - PACE_BLOCKS))
    blocks, seconds = now.head.number - lately.number, now.head.timestamp - lately.timestamp
    heights = [now.head.number - age * DAY_SECONDS * blocks // max(seconds, 1) for age in ages]

    async def at(height: int) -> Readings | None:
        try:
            return await read_all(node, reads, block=height)
        except NodeError:
            return None

    past = await asyncio.gather(*(at(height) for height in heights if height > 0))
    return now, [each for each in past if each]


def _trailing(price: Read, now: Readings, past: Sequence[Readings]) -> Yield | Unknown:
    for then in past:
        if (apy := _apy(price, then, now)) is not None:
            days = round((now.head.timestamp - then.head.timestamp) / DAY_SECONDS, 1)
            return Yield(apy, None, f"Trailing: the share price over the last {days:g} days")
    if any(then.get(price) for then in past):
        return Unknown("Its share price has not moved in a way that gives a yearly rate.")
    return Unknown(NO_PAST)


def _apy(price: Read, then: Readings, now: Readings) -> Decimal | None:
    seconds = now.head.timestamp - then.head.timestamp
    if seconds < SHORTEST_SECONDS or not (then.get(price) and now.get(price)):
        return None
    growth = Decimal(now[price]) / Decimal(then[price])
    apy = (growth ** (Decimal(YEAR_DAYS * DAY_SECONDS) / seconds) - 1) * 100
    return apy if apy <= MOST_APY_PERCENT else None
