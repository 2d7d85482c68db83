"""Share prices at older blocks, from a node that keeps their state."""

import asyncio
from collections.abc import Sequence

from planner.chains.evm.rpc.multicall import Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import NodeError
from planner.products.vaults.erc4626_reads import share_price_read
from planner.products.vaults.insights import DAY_SECONDS
from planner.products.vaults.interface import VaultTokens
from planner.store.share_prices import Sample

PACE_BLOCKS = 100


async def read_older(
    node: Node, vaults: Sequence[VaultTokens], ages: Sequence[int]
) -> list[Sample]:
    """Now, and about so many days ago. Each sample carries its own block's real time."""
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
    return [
        Sample(read.to, each.head.timestamp, each.head.number, each[read])
        for each in (*past, now)
        for read in reads
        if each and each.get(read)
    ]
