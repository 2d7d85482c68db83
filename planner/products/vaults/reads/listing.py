"""Vaults side by side: yield, size, fees and status."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from decimal import Decimal
from typing import TypeVar

from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.products.vaults.insights import FeeRates, Insights, Unknown, Yield
from planner.products.vaults.interface import VaultTokens, VaultVenue
from planner.products.vaults.reads.scan import (
    USD_NOTE,
    Found,
    Survey,
    distinct,
    gap,
    known_dollars,
    survey,
)
from planner.products.vaults.reads.unlisted import NOTE, read_unlisted
from planner.products.vaults.results.vaults import Unlisted, Vault, Vaults, apy_result, fees_result
from planner.products.vaults.results.vaults import percentage as percentage
from planner.text import quoted
from planner.toolkit.common import Gap, known_amount

T = TypeVar("T")
# A chain's id and a vault's address.
Key = tuple[int, str]

USUAL_COUNT = 20
NO_REWARDS_FIGURE = "What staking pays is unknown, so the APY leaves it out."


async def read_vaults(
    context: Context,
    chains: Sequence[Chain],
    asset: str | None = None,
    limit: int = USUAL_COUNT,
    *,
    unlisted: bool = False,
) -> Vaults:
    seen, (others, unread) = await asyncio.gather(
        survey(context, chains), read_unlisted(context, chains if unlisted else [], asset)
    )
    found = seen.found if asset is None else _with_asset(seen, asset, bool(others or unread))
    vaults, gaps = await describe(context, seen, found)
    vaults.sort(
        key=lambda v: (v.status != "open", not v.apy, -Decimal(v.apy.total if v.apy else 0))
    )
    return Vaults(
        vaults=vaults[:limit],
        omitted=len(vaults[limit:]),
        unlisted=Unlisted(vaults=others[:limit], omitted=len(others[limit:]), note=NOTE)
        if unlisted
        else None,
        usd_note=USD_NOTE,
        gaps=distinct(seen.gaps + gaps + unread),
    )


async def describe(
    context: Context, seen: Survey, found: Sequence[Found]
) -> tuple[list[Vault], list[Gap]]:
    def ask_fees(
        insights: Insights, node: Node, vaults: list[VaultTokens]
    ) -> Awaitable[Mapping[str, FeeRates | Unknown]]:
        return insights.fees(node, [each.share.address for each in vaults])

    (yields, no_yield), (fees, no_fees) = await asyncio.gather(
        read_yields(context, found), _ask_venues(context, found, "Fees unknown.", ask_fees)
    )
    vaults = [_vault(seen, each, yields.get(key(each)), fees.get(key(each))) for each in found]
    return vaults, no_yield + no_fees


async def read_yields(
    context: Context, found: Sequence[Found]
) -> tuple[dict[Key, Yield], list[Gap]]:
    yields, gaps = await _ask_venues(
        context, found, "APY unknown.", lambda insights, node, vaults: insights.yields(node, vaults)
    )
    for each in found:
        earns, matters = yields.get(key(each)), each.state.holdings is None or each.staked_part
        if earns and earns.lacks_rewards and matters:
            gaps.append(gap(each.chain, NO_REWARDS_FIGURE, each.address))
        if earns and earns.gap:
            reason = f"The APY is from the share price alone. {earns.gap}"
            gaps.append(gap(each.chain, reason, each.address))
    return yields, gaps


def key(found: Found) -> Key:
    return found.chain.id, found.address


async def _ask_venues(
    context: Context,
    found: Sequence[Found],
    lack: str,
    ask: Callable[[Insights, Node, list[VaultTokens]], Awaitable[Mapping[str, T | Unknown]]],
) -> tuple[dict[Key, T], list[Gap]]:
    """One question to each venue on each chain, all at once."""
    groups: dict[tuple[Node, VaultVenue], list[VaultTokens]] = defaultdict(list)
    for each in found:
        groups[context.node(each.chain.id), each.venue].append(each.state.tokens)
    replies = await asyncio.gather(
        *(or_error(ask(venue.insights, node, vaults)) for (node, venue), vaults in groups.items())
    )
    known, gaps = {}, []
    for (node, _), reply in zip(groups, replies, strict=True):
        if isinstance(reply, WetinkError):
            gaps.append(gap(node.chain, f"{lack} {reply.message}"))
            continue
        for vault, answer in reply.items():
            if isinstance(answer, Unknown):
                gaps.append(gap(node.chain, f"{lack} {answer.reason}", vault))
            else:
                known[node.chain.id, vault] = answer
    return known, gaps


def _with_asset(seen: Survey, typed: str, may_be_none: bool) -> list[Found]:
    wanted = typed.strip().casefold()
    assets = [each.state.tokens.asset for each in seen.found]
    found = [
        each
        for each, asset in zip(seen.found, assets, strict=True)
        if wanted in (asset.symbol.casefold(), asset.address.casefold())
    ]
    if not (found or seen.missing or may_be_none):
        choices = ", ".join(sorted({asset.symbol for asset in assets}))
        message = f"No listed vault has {quoted(typed)} as its own asset."
        hint = f"The assets are: {choices or 'none'}. Some vaults take other tokens by a swap."
        raise WetinkError("unknown_token", message, hint)
    return found


def _vault(seen: Survey, found: Found, earns: Yield | None, fees: FeeRates | None) -> Vault:
    state, asset = found.state, found.state.tokens.asset
    return Vault(
        chain_id=found.chain.id,
        venue=found.venue.name,
        symbol=state.tokens.share.symbol,
        address=found.address,
        asset=asset.symbol,
        asset_address=asset.address,
        status=state.status,
        total_assets=known_amount(asset, state.total_assets),
        share_price=known_amount(asset, state.share_price),
        tvl_usd=known_dollars(seen.usd(found.chain, asset, state.total_assets)),
        apy=apy_result(earns) if earns else None,
        fees=fees_result(fees) if fees else None,
    )
