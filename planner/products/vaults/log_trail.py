"""An account's recent history from a bounded scan of logs, whichever events a venue has."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from planner.chains.evm.abi.records import Block, Log
from planner.chains.evm.rpc.log_limit import WIDEST_SPAN
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.log_scan import SPANS_PER_SCAN, scan
from planner.chains.rpc.failover import NodeError
from planner.products.vaults.insights import Change, Trail
from planner.text import moment

# A date takes a request for its block.
MOST_DATED = 80
NONE_LISTED = Trail([], True, "No such vault is listed on this chain.")


async def log_trail(
    node: Node, queries: Sequence[dict[str, object]], read: Callable[[Log], Change | None]
) -> Trail:
    """`read` gives a log's change with no time, or None for a log that is no news."""
    head = await node.block()
    first, found = await _scan_back(node, queries, head.number)
    logs = sorted(set(found), key=lambda log: (_height(log), log.log_index))
    news = [(_height(log), change) for log in logs if (change := read(log))]
    heights = list(dict.fromkeys(height for height, _ in news))
    # The newest are the ones that are shown. The oldest lets those between be placed.
    wanted = {*heights[-MOST_DATED:], *heights[:1], *([first] if first else [])}
    blocks = await asyncio.gather(*(_block(node, each) for each in wanted))
    times = {block.number: block.timestamp for block in (*blocks, head) if block}
    changes = [replace(it, timestamp=times.get(at), about=_estimate(at, times)) for at, it in news]
    if first == 0:
        return Trail(changes, True, "The listed vaults' logs, back to the chain's first block.")
    since = f", since {moment(times[first])}" if first in times else ""
    note = f"Only the logs of blocks {first} to {head.number}{since}. Anything older is not shown."
    return Trail(changes, False, note)


async def _scan_back(
    node: Node, queries: Sequence[dict[str, object]], head: int
) -> tuple[int, list[Log]]:
    """The first block of an unbroken range up to `head`, and its logs."""
    last, width = head, WIDEST_SPAN
    found: list[Log] = []
    for _ in range(SPANS_PER_SCAN):
        first = max(0, last - width + 1)
        try:
            span = await anext(scan(node, queries, first, last), None)
        except NodeError:
            if last == head:
                raise
            break
        if span is None:
            break
        end, logs = span
        if end < last:
            # The node allows less: ask again, for a span that touches what is already read.
            width = end - first + 1
            continue
        found += logs
        last = first - 1
        if last < 0:
            break
    if last == head:
        raise NodeError("rpc_unavailable", f"No {node.chain.name} node would give logs.")
    return last + 1, found


def _height(log: Log) -> int:
    return log.block_number or 0


def _estimate(height: int, times: Mapping[int, int]) -> int:
    """A block's time, from the dated blocks on either side of it."""
    above = min((each for each in times if each >= height), default=max(times))
    below = max((each for each in times if each <= height), default=above)
    return times[below] + (times[above] - times[below]) * (height - below) // max(1, above - below)


async def _block(node: Node, number: int) -> Block | None:
    try:
        return await node.block(number)
    except NodeError:
        return None
