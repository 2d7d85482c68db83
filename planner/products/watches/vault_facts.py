"""One reading of a chain for all its watches. Its multicalls travel together."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from planner.chains.evm.rpc.batching import BatchingNode
from planner.chains.evm.rpc.multicall import Readings, read_all
from planner.chains.evm.rpc.prices import price_reads
from planner.config.catalog import Chain
from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.products.vaults.insights import Unknown, Yield
from planner.products.vaults.interface import VaultState, VaultTokens, VaultVenue, venues_on
from planner.products.vaults.reads.scan import Found, Survey, keep_prices, listed_vaults
from planner.products.vaults.risk import Liquidity, read_liquidity

# A yield is a figure of days, and its source may be an API or a node's old state.
YIELD_SECONDS = 30 * 60

# By chain id and vault: when it was read, and what it was.
YieldCache = dict[tuple[int, str], tuple[int, Yield | Unknown]]


@dataclass(frozen=True)
class VaultFacts:
    chain: Chain
    prices: Readings
    # By holder, and then by vault. One that could not be read has the reason.
    states: Mapping[str, Mapping[str, VaultState | Unknown]]
    liquidity: Mapping[str, Mapping[str, Liquidity]] = field(default_factory=dict)
    yields: Mapping[str, Yield | Unknown] = field(default_factory=dict)


async def read_facts(
    context: Context,
    chain_id: int,
    holders: Collection[str],
    cache: YieldCache,
    *,
    liquidity_for: Collection[str],
    with_yields: bool,
) -> VaultFacts:
    node = BatchingNode(context.node(chain_id))
    chain, now = node.chain, context.plans.now()
    listed = {it: vaults for it in venues_on(context, node) if (vaults := listed_vaults(chain, it))}

    async def states_of(holder: str) -> dict[str, VaultState | Unknown]:
        asking = (or_error(venue.states(node, its, holder)) for venue, its in listed.items())
        return {
            vault: Unknown(found.message)
            if isinstance(found, WetinkError)
            else found.get(vault, Unknown("The vault did not answer."))
            for its, found in zip(listed.values(), await asyncio.gather(*asking), strict=True)
            for vault in its
        }

    prices, by_holder = await asyncio.gather(
        or_error(read_all(node, price_reads(chain))), asyncio.gather(*map(states_of, holders))
    )
    if isinstance(prices, WetinkError):
        raise prices
    any_holders = next(iter(by_holder), {})
    found = [
        Found(chain, venue, state)
        for venue, its in listed.items()
        for vault in its
        if isinstance(state := any_holders.get(vault), VaultState)
    ]
    await keep_prices(context, Survey(found=found, readings={chain.id: prices}))
    tokens = {venue: [it.state.tokens for it in found if it.venue is venue] for venue in listed}

    async def refresh(venue: VaultVenue, vaults: list[VaultTokens]) -> None:
        read_at = {it: cache.get((chain.id, it.share.address), (0,))[0] for it in vaults}
        stale = [each for each in vaults if abs(now - read_at[each]) >= YIELD_SECONDS]
        if with_yields and stale:
            answers = await or_error(venue.insights.yields(node, stale))
            for vault in (each.share.address for each in stale):
                earns = (
                    Unknown(answers.message) if isinstance(answers, WetinkError) else answers[vault]
                )
                # A failure that was kept would pass for an outage.
                cache[chain.id, vault] = now if isinstance(earns, Yield) else 0, earns

    liquid, _ = await asyncio.gather(
        asyncio.gather(*(or_error(read_liquidity(node, tokens, each)) for each in liquidity_for)),
        asyncio.gather(*(refresh(*each) for each in tokens.items())),
    )
    return VaultFacts(
        chain=chain,
        prices=prices,
        states=dict(zip(holders, by_holder, strict=True)),
        liquidity={
            holder: each
            for holder, each in zip(liquidity_for, liquid, strict=True)
            if not isinstance(each, WetinkError)
        },
        yields={vault: earns for (at, vault), (_, earns) in cache.items() if at == chain.id},
    )
