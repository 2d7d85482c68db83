"""Reading logs over a range of blocks, a span at a time."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from planner.chains.evm.abi.records import Log
from planner.chains.evm.rpc.node import Node

SPANS_PER_SCAN = 12
# A minute on the fastest chain.
OVERLAP_BLOCKS = 300


def overlap(node: Node) -> int:
    """How far to go back: logs may have come from a backend that was behind the head."""
    return min(OVERLAP_BLOCKS, node.log_span * SPANS_PER_SCAN // 2)


async def scan(
    node: Node,
    queries: Sequence[dict[str, object]],
    first: int,
    last: int,
    spans: int = SPANS_PER_SCAN,
) -> AsyncIterator[tuple[int, list[Log]]]:
    """Each span's last block and logs. It is bounded, so it may stop short of `last`."""
    for _ in range(spans):
        if first > last:
            return
        found = await asyncio.gather(*(node.logs(query, first, last) for query in queries))
        end = min((reached for reached, _ in found), default=last)
        yield end, [log for _, logs in found for log in logs if (log.block_number or 0) <= end]
        first = end + 1
