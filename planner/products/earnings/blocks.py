"""Blocks by height and by time, each asked for once in an answer."""

from planner.chains.evm.abi.records import Block
from planner.chains.evm.rpc.node import Node
from planner.core.head import Head
from planner.store.ledger import Checkpoint


class Blocks:
    def __init__(self, node: Node, head: Head) -> None:
        self._node = node
        self._known: dict[int, Block] = {}
        self._times = {head.number: head.timestamp}

    async def at(self, number: int) -> Block:
        if number not in self._known:
            self._known[number] = block = await self._node.block(number)
            self._times[number] = block.timestamp
        return self._known[number]

    async def checkpoint(self, number: int, shares: int = 0) -> Checkpoint:
        block = await self.at(number)
        return Checkpoint(block=number, hash=block.hash, at=block.timestamp, shares=shares)

    async def last_before(self, time: int) -> int:
        """-1 if the chain is not that old."""
        times = self._times
        low = max((it for it, at in times.items() if at < time), default=-1)
        high = min((it for it, at in times.items() if at >= time), default=low + 1)
        by_pace = True
        while high - low > 1:
            guess = (low + high) // 2
            # Most chains keep a steady pace. Halving every other time bounds the rest.
            if by_pace and low >= 0:
                guess = low + (high - low) * (time - times[low]) // (times[high] - times[low])
            guess, by_pace = min(high - 1, max(low + 1, guess)), not by_pace
            low, high = (guess, high) if (await self.at(guess)).timestamp < time else (low, guess)
        return low
