"""Finding a payment in the chain's own coin by the owner's balance, whoever wrapped it.

It need leave no log, and a smart account needs no nonce for it, but it cannot leave the balance
as it was. So every block in which that fell is read. This takes the state of those blocks.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from planner.chains.evm.abi.records import Block, FullBlock, Transaction
from planner.chains.evm.accounts.executions import Execution
from planner.chains.evm.rpc.multicall import NATIVE_BALANCE, Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.matching import Sighting
from planner.core.effects import SYSTEM_ADDRESS, transfer_from
from planner.core.search import BalanceCursor
from planner.core.step import Step

PROBES_PER_PASS = 40


@dataclass(frozen=True)
class Suspect:
    """A block in which a payment seems to have been made, by no call that we can find."""

    step: Step
    # The transaction that is likeliest to have made it.
    sighting: Sighting | None


class CoinSearch:
    """One pass. `cursor` is as far as it has come, also when the node fails."""

    def __init__(
        self,
        node: Node,
        owner: str,
        cursor: BalanceCursor,
        examine: Callable[[str], Awaitable[Sighting]],
        sought: Callable[[], Sequence[Step]],
    ) -> None:
        self._node, self._owner, self._examine, self._sought = node, owner, examine, sought
        self.cursor = cursor
        self._known: dict[int, int] = {}

    async def run(self, origin: int, head: Block) -> Suspect | None:
        """The calls left Wetink after the block `origin`."""
        await self._resume(origin, head)
        while self.cursor.block < head.number and self._sought():
            number = await self._next_change(head.number)
            if number is None:
                return None
            before, after = self._known[self.cursor.block], self._known[number]
            if before == after:
                self.cursor = BalanceCursor(block=head.number, hash=head.hash, balance=after)
                return None
            block = await self._node.existing(FullBlock, "eth_getBlockByNumber", hex(number), True)
            if suspect := await self._read(block, before - after):
                return suspect
            self.cursor = BalanceCursor(block=number, hash=block.hash, balance=after)
        return None

    async def _resume(self, origin: int, head: Block) -> None:
        cursor = self.cursor
        if cursor.hash and cursor.block >= origin:
            at = head if cursor.block == head.number else await self._node.block(cursor.block)
            if at.hash != cursor.hash:
                cursor = BalanceCursor()
        if cursor.hash is None or cursor.block < origin:
            start = head if origin >= head.number else await self._node.block(origin)
            self.cursor = cursor = BalanceCursor(block=start.number, hash=start.hash)
        if cursor.balance is not None:
            self._known[cursor.block] = cursor.balance
        # Kept, so that a balance that stays the same takes no old state to tell.
        self.cursor = cursor.model_copy(update={"balance": await self._balance(cursor.block)})

    async def _next_change(self, head: int) -> int | None:
        """The block that changed the balance, or `head`. None once it has asked enough."""
        held = self._known[self.cursor.block]
        await self._balance(head)
        later = sorted(each for each in self._known if each > self.cursor.block)
        high = next((each for each in later if self._known[each] != held), None)
        if high is None:
            return head
        if len(self._known) > PROBES_PER_PASS:
            return None
        low = max(each for each in (self.cursor.block, *later) if each < high)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if await self._balance(middle) == held else (low, middle)
        return high

    async def _read(self, block: FullBlock, fall: int) -> Suspect | None:
        involved = [tx for tx in block.transactions if self._may_pay(tx, fall)]
        sightings = [await self._examine(tx.hash) for tx in involved]
        fall -= sum(self._explained(each) for it in sightings for each in it.executions)
        for step in (each for each in self._sought() if each.call.value <= fall):
            named = [it for it in sightings if _names(it.tx, step) and _succeeded(it)]
            if named or await self._rise(step.call.to, block.number) >= step.call.value:
                return Suspect(step, next(iter([*named, *sightings]), None))
        return None

    def _explained(self, execution: Execution) -> int:
        """How much of the coin is known to have left by calls that we can read."""
        if execution.lenient:
            leaving = transfer_from(SYSTEM_ADDRESS, self._owner)
            return sum(leaving.amount(log) for log in execution.logs if leaving.matches(log))
        calls = execution.calls if execution.succeeded else ()
        return sum(call.value for call in calls if call.to != self._owner)

    def _may_pay(self, tx: Transaction, fall: int) -> bool:
        """Money that only comes in is passed over, so that nobody can slow the search with it."""
        own = self._owner in (tx.sender, tx.to) or _digits(self._owner) in tx.input
        named = any(_names(tx, step) for step in self._sought())
        return (own and named) or (fall > 0 and (own or named))

    async def _balance(self, block: int) -> int:
        if block not in self._known:
            readings = await read_all(self._node, [], self._owner, block)
            self._known[block] = readings.head.native_balance
        return self._known[block]

    async def _rise(self, account: str, block: int) -> int:
        read = Read(self._node.chain.multicall, NATIVE_BALANCE, (account,))
        before, after = await asyncio.gather(
            *(read_all(self._node, [read], self._owner, each) for each in (block - 1, block))
        )
        return int(after[read] - before[read])


def _names(tx: Transaction, step: Step) -> bool:
    """Whether it is the payment, or holds its payee and its amount somewhere in its bytes."""
    payee, value = step.call.to, step.call.value
    if (tx.to, tx.value) == (payee, value):
        return True
    return _digits(payee) in tx.input and f"{value:x}" in tx.input


def _digits(address: str) -> str:
    return address[2:].lower()


def _succeeded(sighting: Sighting) -> bool:
    return bool(sighting.receipt and sighting.receipt.status)
