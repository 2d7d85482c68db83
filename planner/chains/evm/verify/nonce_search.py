"""Finding the owner's transactions by their nonces. It finds what leaves no log too: a revert, a
cancel or a replacement. Unlike logs, state cannot be given by a node that lacks the block."""

from collections.abc import Sequence
from contextlib import suppress

from planner.chains.evm.abi.records import FullBlock
from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import NodeError

# Even a node that keeps no archive has the state of this many blocks.
RECENT_BLOCKS = 60
PROBES_PER_PASS = 30


class NonceSearch:
    """One pass. It stops at state that the node lacks, or when it has asked enough."""

    def __init__(self, node: Node, owner: str, high: int, used: int) -> None:
        """By the block `high` the owner's nonce is `used`."""
        self._node, self._owner = node, owner
        self._known = {high: used}

    async def blocks(self, nonces: Sequence[int], floors: Sequence[int]) -> dict[int, FullBlock]:
        """The block that used each nonce. `floors` are blocks that should be before them all."""
        found: dict[int, FullBlock] = {}
        with suppress(NodeError):
            # The newest first, since those need the least old state.
            for nonce in sorted(nonces, reverse=True):
                number = await self._block_that_used(nonce, floors)
                if number is None:
                    break
                found[nonce] = await self._node.existing(
                    FullBlock, "eth_getBlockByNumber", hex(number), True
                )
        return found

    async def is_used_in(self, nonce: int, block: int) -> bool:
        """Asked afresh, since a reorg during the search would have led it to the wrong block."""
        before, after = [await self._node.nonce(self._owner, each) for each in (block - 1, block)]
        return before <= nonce < after

    async def _block_that_used(self, nonce: int, floors: Sequence[int]) -> int | None:
        recent = max(self._known) - RECENT_BLOCKS
        lows = sorted({max(0, each) for each in (*floors, max(recent, min(floors)))}, reverse=True)
        while len(self._known) <= PROBES_PER_PASS:
            high = min(block for block, used in self._known.items() if used > nonce)
            low = max((block for block, used in self._known.items() if used <= nonce), default=None)
            if low is not None and high - low <= 1:
                return high if high - low == 1 else None
            probe = (
                next((it for it in lows if it < high), None) if low is None else (low + high) // 2
            )
            if probe is None:
                return None
            self._known[probe] = await self._node.nonce(self._owner, probe)
        return None
