"""Filling the ledger from the chain: newest blocks first, for a bounded time, and resumably.

Only final blocks are stored. Later ones are read afresh each time, so a reorg leaves no trace.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from pydantic import Field

from planner.chains.evm.abi.erc20 import TRANSFER_TOPIC
from planner.chains.evm.abi.records import Account, Log, Receipt
from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.finality import finalized_height
from planner.chains.evm.verify.log_scan import scan
from planner.chains.rpc.failover import NodeError
from planner.errors import WetinkError, or_error
from planner.products.earnings.blocks import Blocks
from planner.products.earnings.books import Books, shares_in
from planner.products.vaults.ledger_events import Filter
from planner.store.ledger import Ledger, Movement, Progress, Record, Span, merged

SPANS_PER_WINDOW = 4
RECEIPTS_AT_ONCE = 6
# For a node that will not say which blocks are final.
SETTLED_SECONDS = 60 * 60
# Nodes keep the state of 128 blocks. A balance from before the newest shows up logs that lag.
CHECKPOINT_DEPTH = 48


class _SentReceipt(Receipt):
    sender: Account = Field(alias="from")


class Search:
    def __init__(
        self, node: Node, ledger: Ledger, holder: str, books: Books, seconds: float
    ) -> None:
        self.blocks = Blocks(node, books.head)
        self.progress = Progress()
        self.records: dict[str, Record] = {}
        # Why it stopped short, if not for time.
        self.obstacle: str | None = None
        self._node, self._ledger, self._holder, self._books = node, ledger, holder, books
        self._filters = [it for each in books.by_vault.values() for it in each.book.filters]
        self._seconds, self._ends = seconds, time.monotonic() + seconds
        self._final = -1
        self._unsaved: list[Record] = []

    async def resume(self) -> None:
        head = self._books.head
        progress, records = await self._ledger.load()
        tip = progress.tip
        # A node that is behind what is stored can confirm none of it, and adds nothing to it.
        if tip is None or tip.block <= head.number:
            if tip and (await self.blocks.at(tip.block)).hash != tip.hash:
                await self._ledger.forget()
            else:
                self.progress, self.records = progress, records
            final = await finalized_height(self._node)
            if final < 0:
                final = await self.blocks.last_before(head.timestamp - SETTLED_SECONDS)
            self._final = min(head.number, max(final, tip.block if tip else -1))
        await self._keep_checkpoints()

    def searched(self, vault: str, block: int) -> Span | None:
        """The unbroken range around a block."""
        spans = self.progress.searched.get(vault, ())
        return next((span for span in spans if span.first <= block <= span.last), None)

    def reached(self, vault: str, since: int) -> bool:
        span = self.searched(vault, self._books.head.number)
        return span is not None and (span.first == 0 or span.since < since)

    async def back_to(self, since: int) -> None:
        spans, begun = SPANS_PER_WINDOW, False
        widest = spans * self._node.log_span
        while (hole := self._newest_hole(since)) and not (begun and self._is_late):
            last, begun = hole[1], True
            first = max(hole[0], last + 1 - min(widest, spans * self._node.log_span))
            try:
                await self._read(first, last)
            except NodeError as error:
                # The newer part of the range may still be there.
                if "pruned" in error.kinds and last - first > SPANS_PER_WINDOW:
                    widest = (last - first) // 2
                    continue
                pruned = "pruned" in error.kinds
                self.obstacle = "keeps no older records" if pruned else "did not give the rest"
                break
            await self.save()

    async def look_up(self, hashes: Iterable[str]) -> None:
        """Transactions that a plan or an API names. One that cannot be read is left out."""
        wanted = [each for each in dict.fromkeys(hashes) if each not in self.records]
        # A receipt that one backend lacked may be there now.
        wanted += [each.hash for each in self.records.values() if each.gas is None]
        self._ends = max(self._ends, time.monotonic() + self._seconds / 2)
        for at in range(0, len(wanted), RECEIPTS_AT_ONCE):
            if at and self._is_late:
                break
            batch = wanted[at : at + RECEIPTS_AT_ONCE]
            await asyncio.gather(*(or_error(self._record(each, ())) for each in batch))

    async def look_at(self, times: Iterable[int]) -> None:
        """The blocks of those seconds, in which an API says that something happened."""
        self._ends = max(self._ends, time.monotonic() + self._seconds / 2)
        with suppress(WetinkError):
            for at in times:
                if self._is_late:
                    break
                first, last = [await self.blocks.last_before(it) for it in (at, at + 1)]
                if first < last:
                    await self._read(first + 1, last)

    async def save(self) -> None:
        if (final := self._final) < 0:
            return
        searched = {
            vault: [
                it.model_copy(update={"last": min(it.last, final)})
                for it in spans
                if it.first <= final
            ]
            for vault, spans in self.progress.searched.items()
        }
        records, self._unsaved = [it for it in self._unsaved if it.block <= final], []
        tip = await self.blocks.checkpoint(final)
        progress = Progress(tip=tip, searched=searched, checkpoints=self.progress.checkpoints)
        if not await self._ledger.save(progress, records):
            # A later save would claim blocks whose records are lost.
            self._final = -1

    @property
    def _is_late(self) -> bool:
        return time.monotonic() >= self._ends

    def _newest_hole(self, since: int) -> tuple[int, int] | None:
        head, holes = self._books.head.number, []
        for vault in self._books.by_vault:
            if not self.reached(vault, since):
                span = self.searched(vault, head)
                last = span.first - 1 if span else head
                below = [it.last for it in self.progress.searched.get(vault, ()) if it.last < last]
                holes.append((max(below, default=-1) + 1, last))
        return max(holes, key=lambda hole: hole[1], default=None)

    async def _keep_checkpoints(self) -> None:
        """The first balance seen is kept, so that a later change with no log is noticed."""
        head, kept = self._books.head.number, self.progress.checkpoints
        for vault, it in list(kept.items()):
            if it.block > head or (await self.blocks.at(it.block)).hash != it.hash:
                del kept[vault]
        new = {vault: it for vault, it in self._books.by_vault.items() if vault not in kept}
        if not new:
            return
        height = max(0, head - CHECKPOINT_DEPTH)
        reads = [read for each in new.values() for read in each.book.balances]
        before = await or_error(read_all(self._node, reads, self._holder, height))
        for vault, each in new.items():
            shares = None if isinstance(before, WetinkError) else shares_in(before, each.book)
            seen = (head, each.shares) if shares is None else (height, shares)
            kept[vault] = await self.blocks.checkpoint(*seen)

    async def _read(self, first: int, last: int) -> None:
        since = (await self.blocks.at(first)).timestamp
        async for end, logs in scan(self._node, _queries(self._filters), first, last):
            found = list(self._by_transaction(logs).items())
            for at in range(0, len(found), RECEIPTS_AT_ONCE):
                batch = found[at : at + RECEIPTS_AT_ONCE]
                await asyncio.gather(*(self._record(*each) for each in batch))
                if (rest := found[at + RECEIPTS_AT_ONCE :]) and self._is_late:
                    # What is recorded is not asked for again, so the next search gets further.
                    self._note(first, (rest[0][1][0].block_number or 0) - 1, since)
                    return
            self._note(first, end, since)

    def _note(self, first: int, last: int, since: int) -> None:
        if first <= last:
            span, searched = Span(first=first, last=last, since=since), self.progress.searched
            for vault in self._books.by_vault:
                searched[vault] = merged([*searched.get(vault, ()), span])

    def _by_transaction(self, logs: Iterable[Log]) -> Mapping[str, list[Log]]:
        """Oldest first, without those that are recorded for every vault that they touch."""
        found = defaultdict(list)
        for log in sorted(set(logs), key=lambda it: (it.block_number or 0, it.log_index)):
            # Anyone can log a transfer of nothing.
            if log.topics[:1] != (TRANSFER_TOPIC,) or log.word(0):
                found[log.transaction_hash or ""].append(log)
        return {
            tx_hash: its
            for tx_hash, its in found.items()
            for known in [self.records.get(tx_hash)]
            if set(self._touched(its)) - set(known.vaults if known else ())
        }

    def _touched(self, logs: Sequence[Log]) -> list[str]:
        return [
            vault
            for vault, each in self._books.by_vault.items()
            if any(it.matches(log) for it in each.book.filters for log in logs)
        ]

    async def _record(self, tx_hash: str, matched: Sequence[Log]) -> None:
        receipt: _SentReceipt | None = None
        try:
            receipt = await self._node.request(
                _SentReceipt | None, "eth_getTransactionReceipt", tx_hash
            )
        except NodeError as error:
            if set(error.kinds) != {"pruned"}:
                raise
        logs = receipt.logs if receipt else matched
        if not logs or (height := logs[0].block_number or 0) > self._books.head.number:
            return
        block = await self.blocks.at(height)
        if any(log.block_hash != block.hash for log in (logs[0], *matched)):
            raise NodeError("rpc_unavailable", "The chain changed while it was being read.")
        touched, known = self._touched(logs), self.records.get(tx_hash)
        others = [it for it in known.vaults if it not in touched] if known else []
        movements = [it for it in known.movements if it.vault in others] if known else []
        movements += [
            Movement(vault=vault, **vars(flow))
            for vault in touched
            for flow in self._books.by_vault[vault].book.flows(logs)
        ]
        self.records[tx_hash] = record = Record(
            hash=tx_hash,
            block=height,
            position=logs[0].log_index,
            at=block.timestamp,
            gas=receipt and receipt.fee * (receipt.sender == self._holder),
            vaults=(*others, *touched),
            movements=tuple(movements),
        )
        self._unsaved.append(record)


def _queries(filters: Iterable[Filter]) -> list[dict[str, object]]:
    """Filters that differ only in contract and event share a request."""
    alike = defaultdict(list)
    for each in filters:
        alike[each.topics[1:]].append(each)
    queries: list[dict[str, object]] = []
    for rest, its in alike.items():
        events = list(dict.fromkeys(it.topics[0] for it in its))
        addresses = sorted({it.address for it in its})
        queries.append(
            {"address": addresses, "topics": [None if None in events else events, *rest]}
        )
    return queries
