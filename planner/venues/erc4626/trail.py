"""An account's recent deposits, withdrawals and transfers, from a bounded scan of logs."""

import asyncio
from collections.abc import Sequence

from planner.chain.abi import address_topic
from planner.chain.erc20 import TRANSFER_TOPIC
from planner.chain.erc4626 import DEPOSIT_TOPIC, WITHDRAW_TOPIC
from planner.chain.log_limit import WIDEST_SPAN
from planner.chain.node import Node, NodeError
from planner.chain.records import Block, Log
from planner.text import timestamp
from planner.values import ZERO_ADDRESS
from planner.venues.insights import Change, Kind, Trail
from planner.verify.log_scan import SPANS_PER_SCAN, scan

# A date takes two requests.
MOST_DATED = 40


async def recent_trail(node: Node, vaults: Sequence[str], holder: str) -> Trail:
    if not vaults:
        return Trail([], True, "No such vault is listed on this chain.")
    head = (await node.block()).number
    first, found = await _scan_back(node, _queries(vaults, holder), head)
    logs = [log for log in dict.fromkeys(found) if _is_news(log)]
    hashes = [each for each in dict.fromkeys(log.transaction_hash for log in logs) if each]
    dated = hashes[:MOST_DATED]
    blocks = await asyncio.gather(*(_block_of(node, each) for each in dated))
    times = {each: block.timestamp for each, block in zip(dated, blocks, strict=True) if block}
    logs.sort(key=lambda log: (times.get(log.transaction_hash or "", 0), log.log_index))
    changes = [_change(log, holder, times.get(log.transaction_hash or "")) for log in logs]
    if first == 0:
        return Trail(changes, True, "The listed vaults' logs, back to the chain's first block.")
    start = await _block(node, first)
    since = f", since {timestamp(start.timestamp)}" if start else ""
    note = f"Only the logs of blocks {first} to {head}{since}. Anything older is not shown."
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
    """The first block of an unbroken range up to `head`, and its logs, newest span first."""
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
        found += reversed(logs)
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


def _change(log: Log, holder: str, at: int | None) -> Change:
    kind: Kind
    if log.topics[0] == TRANSFER_TOPIC:
        kind = "transfer_out" if log.topics[1] == address_topic(holder) else "transfer_in"
        return Change(log.address, at, kind, log.word(0), None, log.transaction_hash)
    kind = "deposit" if log.topics[0] == DEPOSIT_TOPIC else "withdraw"
    return Change(log.address, at, kind, log.word(1), log.word(0), log.transaction_hash)


async def _block_of(node: Node, tx_hash: str) -> Block | None:
    try:
        receipt = await node.receipt(tx_hash)
    except NodeError:
        return None
    return await _block(node, receipt.block_number) if receipt else None


async def _block(node: Node, number: int) -> Block | None:
    try:
        return await node.block(number)
    except NodeError:
        return None
