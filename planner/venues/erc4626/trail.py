"""An account's recent deposits, withdrawals and transfers, from a bounded scan of logs."""

import asyncio
from collections.abc import Mapping, Sequence

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.erc20 import TRANSFER_TOPIC
from planner.chains.evm.abi.erc4626 import DEPOSIT_TOPIC, WITHDRAW_TOPIC
from planner.chains.evm.abi.records import Block, Log
from planner.chains.evm.rpc.log_limit import WIDEST_SPAN
from planner.chains.evm.rpc.node import Node, NodeError
from planner.chains.evm.verify.log_scan import SPANS_PER_SCAN, scan
from planner.products.vaults.insights import Change, Kind, Trail
from planner.text import moment
from planner.values import ZERO_ADDRESS

# A date takes a request for its block.
MOST_DATED = 80


async def recent_trail(node: Node, vaults: Sequence[str], holder: str) -> Trail:
    if not vaults:
        return Trail([], True, "No such vault is listed on this chain.")
    head = await node.block()
    first, found = await _scan_back(node, _queries(vaults, holder), head.number)
    logs = sorted(filter(_is_news, set(found)), key=lambda log: (_height(log), log.log_index))
    heights = list(dict.fromkeys(map(_height, logs)))
    # The newest are the ones that are shown. The oldest lets those between be placed.
    wanted = {*heights[-MOST_DATED:], *heights[:1], *([first] if first else [])}
    blocks = await asyncio.gather(*(_block(node, each) for each in wanted))
    times = {block.number: block.timestamp for block in (*blocks, head) if block}
    changes = [_change(log, holder, times) for log in logs]
    if first == 0:
        return Trail(changes, True, "The listed vaults' logs, back to the chain's first block.")
    since = f", since {moment(times[first])}" if first in times else ""
    note = f"Only the logs of blocks {first} to {head.number}{since}. Anything older is not shown."
    return Trail(changes, False, note)


def _queries(vaults: Sequence[str], holder: str) -> list[dict[str, object]]:
    own = address_topic(holder)
    filters = [
        [[DEPOSIT_TOPIC, TRANSFER_TOPIC], None, own],
        [WITHDRAW_TOPIC, None, None, own],
        [TRANSFER_TOPIC, own],
    ]
    return [{"address": list(vaults), "topics": topics} for topics in filters]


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


def _is_news(log: Log) -> bool:
    """A mint or a burn repeats a deposit or a withdrawal, and anyone can log a transfer of 0."""
    if log.topics[0] != TRANSFER_TOPIC:
        return True
    return bool(log.word(0)) and address_topic(ZERO_ADDRESS) not in log.topics


def _change(log: Log, holder: str, times: Mapping[int, int]) -> Change:
    kind: Kind
    if log.topics[0] == TRANSFER_TOPIC:
        kind = "transfer_out" if log.topics[1] == address_topic(holder) else "transfer_in"
        shares, assets = log.word(0), None
    else:
        kind = "deposit" if log.topics[0] == DEPOSIT_TOPIC else "withdraw"
        shares, assets = log.word(1), log.word(0)
    at, about = times.get(_height(log)), _estimate(_height(log), times)
    return Change(log.address, at, kind, shares, assets, log.transaction_hash, about)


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
