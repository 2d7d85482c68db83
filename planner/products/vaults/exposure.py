"""The linked wallets' dollars in vaults, for the policy. What cannot be read or priced is None."""

import asyncio
from collections.abc import Sequence

from planner.chains.evm.rpc.multicall import read_all
from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.policy.inputs import Holdings, total
from planner.products.vaults.reads.scan import Survey, by_venue, survey_chain
from planner.registry import EVM

# Venues' names and vaults, by chain id.
Wanted = dict[int, Sequence[tuple[str, str]]]


async def read_holdings(context: Context, owner: str, only: Wanted | None = None) -> Holdings:
    """In every listed vault, unless `only` says which."""
    listed = {
        chain.id: [(each.venue, each.address) for each in chain.vaults]
        for chain in context.settings.evm_chains
        if chain.vaults
    }
    wallets = tuple({owner, *(each.address for each in await context.linked_wallets(EVM))})
    usd: dict[tuple[int, str], int | None] = {}
    blocks = {}

    async def read(chain_id: int, vaults: Sequence[tuple[str, str]]) -> None:
        node = context.node(chain_id)
        usd.update({(chain_id, vault): None for _, vault in vaults})
        # The height comes first, so a deposit is in the holdings, or after it, or both.
        before = await or_error(read_all(node, []))
        if isinstance(before, WetinkError):
            return
        blocks[chain_id] = before.head.number
        wanted = by_venue(context, vaults)
        surveys = await asyncio.gather(*(survey_chain(node, wanted, each) for each in wallets))
        held = [_dollars(seen) for seen in surveys]
        usd.update({(chain_id, at): total([each.get(at) for each in held]) for _, at in vaults})

    await asyncio.gather(*(read(*each) for each in (only or listed).items()))
    return Holdings(wallets=wallets, usd=usd, blocks=blocks, complete=only is None)


def _dollars(seen: Survey) -> dict[str, int | None]:
    return {
        it.address: seen.usd(it.chain, it.state.tokens.asset, it.state.value) for it in seen.found
    }
