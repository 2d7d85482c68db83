"""One vault in depth: where its money is, and how it has done."""

import asyncio
from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.products.vaults.insights import CHAIN, PricePoint, Slice
from planner.products.vaults.reads.listing import describe
from planner.products.vaults.reads.scan import USD_NOTE, distinct, gap, keep_prices, survey_chain
from planner.products.vaults.resolve import find_vault
from planner.products.vaults.results.vaults import Allocation, Day, VaultDetail, percentage
from planner.products.vaults.risk_report import read_risk
from planner.text import decimal, timestamp
from planner.toolkit.common import amount
from planner.values import BPS, Token

MOST_DAYS = 90


async def read_vault(
    context: Context,
    chain: Chain,
    typed_vault: str,
    days: int = MOST_DAYS,
    most_points: int = MOST_DAYS,
    *,
    with_risk: bool = False,
) -> VaultDetail:
    node = context.node(chain.id)
    vault = await find_vault(context, node, typed_vault)
    seen = await survey_chain(node, {vault.venue: [vault.address]})
    if not seen.found:
        raise seen.missing[-1].error
    await keep_prices(context, seen)
    tokens, insights = seen.found[0].state.tokens, vault.venue.insights
    risks = [read_risk(context, seen.found[0], await context.owner())] if with_risk else []
    ([summary], gaps), spread, points, risk = await asyncio.gather(
        describe(context, seen, seen.found),
        or_error(insights.spread(node, tokens)),
        or_error(insights.prices(node, tokens, days)),
        asyncio.gather(*risks),
    )
    detail = VaultDetail(
        **dict(summary), destinations=None, tokens=None, history=None, notes=[USD_NOTE], gaps=[]
    )
    detail.risk = next(iter(risk), None)
    if isinstance(spread, WetinkError):
        gaps.append(gap(chain, f"Allocations unknown. {spread.message}", vault.address))
    elif spread is None:
        detail.notes.append("This kind of vault has no standard way to state fees or allocations.")
    else:
        detail.destinations = _allocations(spread.destinations, tokens.asset)
        if spread.tokens is not None:
            detail.tokens = _allocations(spread.tokens, tokens.asset)
        if spread.source != CHAIN:
            by_token = ", which gives none by token" * (spread.tokens is None)
            detail.notes.append(f"The allocations are from {spread.source}{by_token}.")
    if isinstance(points, WetinkError):
        gaps.append(gap(chain, f"History unknown. {points.message}", vault.address))
    else:
        detail.history = [_day(each, tokens.asset) for each in _thinned(points, most_points)]
        for first in points[:1]:
            detail.notes.append(f"The history is from {first.source}.")
            if first.gap:
                gaps.append(gap(chain, f"The history may be short. {first.gap}", vault.address))
        if len(points) > most_points:
            detail.notes.append(f"The history shows {most_points} of {len(points)} days.")
    detail.gaps = distinct(seen.gaps + gaps)
    return detail


def _allocations(slices: Sequence[Slice], asset: Token) -> list[Allocation]:
    whole = sum(each.assets for each in slices)
    return [
        Allocation(
            name=each.name,
            address=each.address,
            exchange=each.exchange,
            value=amount(asset, each.assets),
            percent=decimal((each.assets * BPS + whole // 2) // whole, 2),
        )
        for each in sorted(slices, key=lambda each: -each.assets)
        if each.assets
    ]


def _thinned(points: Sequence[PricePoint], most: int) -> Sequence[PricePoint]:
    """Evenly spaced, with the first and the last."""
    if len(points) <= most:
        return points
    return [points[step * (len(points) - 1) // (most - 1)] for step in range(most)]


def _day(point: PricePoint, asset: Token) -> Day:
    return Day(
        date=timestamp(point.timestamp).partition("T")[0],
        share_price=decimal(point.share_price, asset.decimals),
        apy=None if point.apy is None else percentage(point.apy),
    )
