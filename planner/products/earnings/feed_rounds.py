"""A Chainlink feed's past prices. Old rounds are present state, so any node has them."""

from collections.abc import Collection, Iterable
from fractions import Fraction

from planner.chains.evm.abi.codec import Function
from planner.chains.evm.abi.erc20 import DECIMALS
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.prices import LATEST_ROUND, STALE_SECONDS

ROUND = Function("getRoundData(uint80)", LATEST_ROUND.returns)
# A round's id is its phase and then its number, which starts at 1 in each phase.
PHASE_BITS = 64
# An ended phase does not say how many rounds it had.
MOST_ROUNDS = 2**24
MOST_PHASES = 16


async def feed_prices(node: Node, feed: str, times: Collection[int]) -> dict[int, Fraction]:
    """The price in force at each time. One with no fresh round is left out."""
    latest, decimals = Read(feed, LATEST_ROUND), Read(feed, DECIMALS)
    readings = await read_all(node, [latest, decimals])
    newest, answer, _, updated, _ = readings[latest]
    found = {at: (answer, updated) for at in times if updated <= at}
    rounds = _Rounds(node, feed)
    phase, count = divmod(newest, 1 << PHASE_BITS)
    for each in range(phase, max(-1, phase - MOST_PHASES), -1):
        if left := [at for at in times if at not in found]:
            most = count if each == phase else MOST_ROUNDS
            found |= await rounds.last_by(left, each << PHASE_BITS, most)
    return {
        at: Fraction(price, 10 ** readings[decimals])
        for at, (price, since) in found.items()
        if price > 0 and at - since <= STALE_SECONDS
    }


class _Rounds:
    def __init__(self, node: Node, feed: str) -> None:
        self._node, self._feed = node, feed
        # Each one's answer and time, by id. A round that does not exist has the time 0.
        self._known: dict[int, tuple[int, int]] = {}

    async def last_by(self, times: list[int], base: int, most: int) -> dict[int, tuple[int, int]]:
        """Bisects one phase for all the times at once, with one request for each halving."""
        await self._read([base + 1])
        bounds = {at: (base + 1, base + most + 1) for at in times if self._by(base + 1, at)}
        while middles := {at: sum(it) // 2 for at, it in bounds.items() if it[1] - it[0] > 1}:
            await self._read(middles.values())
            for at, middle in middles.items():
                low, high = bounds[at]
                bounds[at] = (middle, high) if self._by(middle, at) else (low, middle)
        return {at: self._known[low] for at, (low, _) in bounds.items()}

    def _by(self, round_id: int, at: int) -> bool:
        return 0 < self._known[round_id][1] <= at

    async def _read(self, ids: Iterable[int]) -> None:
        reads = {it: Read(self._feed, ROUND, (it,)) for it in ids if it not in self._known}
        if reads:
            readings = await read_all(self._node, reads.values())
            for round_id, read in reads.items():
                _, answer, _, updated, _ = readings.get(read) or (0,) * 5
                self._known[round_id] = answer, updated
