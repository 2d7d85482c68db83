"""The vaults that their makers list and Wetink does not."""

import asyncio
from collections.abc import Sequence

from planner.config.catalog import Chain
from planner.config.policy_values import DOLLAR
from planner.context import Context
from planner.products.vaults.insights import Unknown
from planner.products.vaults.interface import venues_on
from planner.products.vaults.lookalikes import lookalike
from planner.products.vaults.offers import KnowsOffers, Offer
from planner.products.vaults.reads.scan import dollars, gap
from planner.products.vaults.results.vaults import UnlistedVault, apy_result, warning_results
from planner.toolkit.common import Gap

NOTE = (
    "These figures and names are their makers' word. Wetink takes no deposit into one until the "
    "user runs `wetink vaults add ADDRESS --chain CHAIN_ID` in a terminal; no tool can add one. "
    "get_vault takes the address."
)


async def read_unlisted(
    context: Context, chains: Sequence[Chain], asset: str | None
) -> tuple[list[UnlistedVault], list[Gap]]:
    """The largest first: sorting by APY would put the most doubtful ones on top."""
    asked = [
        (node, venue)
        for node in (context.node(chain.id) for chain in chains)
        for venue in venues_on(context, node)
        if isinstance(venue, KnowsOffers)
    ]
    answers = await asyncio.gather(*(venue.offers(node) for node, venue in asked))
    found, gaps = {}, []
    for (node, _), answer in zip(asked, answers, strict=True):
        for each in answer:
            if isinstance(each, Unknown):
                gaps.append(gap(node.chain, f"Unlisted vaults may be missing. {each.reason}"))
            elif not node.chain.vault(each.address):
                found[node.chain.id, each.address] = each.usd or 0, _vault(node.chain, each)
    vaults = [vault for _, vault in sorted(found.values(), key=lambda each: -each[0])]
    if asset is not None:
        wanted = asset.strip().casefold()
        vaults = [it for it in vaults if wanted in (it.asset.casefold(), it.asset_address.lower())]
    return vaults, gaps


def _vault(chain: Chain, offer: Offer) -> UnlistedVault:
    return UnlistedVault(
        chain_id=chain.id,
        symbol=offer.symbol,
        name=offer.name,
        address=offer.address,
        asset=_asset_name(chain, offer),
        asset_address=offer.asset_address,
        tvl_usd=None if offer.usd is None else dollars(int(offer.usd * DOLLAR)),
        apy=apy_result(offer.earns) if offer.earns else None,
        warnings=None if offer.warnings is None else warning_results(offer.warnings),
        source=offer.source,
    )


def _asset_name(chain: Chain, offer: Offer) -> str:
    """A token that only calls itself USDC goes by its address."""
    if listed := chain.token(offer.asset_address):
        return listed.symbol
    if not offer.asset_symbol or lookalike(offer.asset_symbol, [it.symbol for it in chain.tokens]):
        return offer.asset_address
    return offer.asset_symbol
