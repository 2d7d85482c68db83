"""Finding a plan's calls by the logs that they cannot succeed without, whoever wrapped them."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.erc20 import TRANSFER_TOPIC
from planner.chains.evm.abi.records import Block, Log
from planner.chains.evm.accounts import entry_point, safe
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.log_scan import scan
from planner.core.effects import transfer_from
from planner.core.head import AccountKind
from planner.core.payments import pays_coin
from planner.core.search import Exposure
from planner.core.step import LogFilter, Step, effects_of

SPANS_PER_PASS = 64
# A backend that is behind may leave out its newest blocks in silence. So those of the last two
# minutes are read again in each pass, as many of them as a few requests hold.
TAIL_SECONDS = 120
TAIL_SPANS = 24
LONGEST_TAIL = 600


class LogSearch:
    """One pass. `examine` is given each log that could be the plan's."""

    def __init__(self, node: Node, head: Block, examine: Callable[[Log], Awaitable[None]]) -> None:
        self._node, self._head, self._examine = node, head, examine
        self.spans_left = SPANS_PER_PASS

    def tail(self, start: Block) -> int:
        """The first block that is too new for its logs to be taken as complete."""
        most = min(LONGEST_TAIL, TAIL_SPANS * self._node.log_span)
        return self._head.number + 1 - max(1, min(most, self._blocks_in(TAIL_SECONDS, start)))

    def block_after(self, time: float, start: Block) -> int:
        """An estimate of the first block that is later than `time`, from the chain's pace."""
        if time >= self._head.timestamp:
            return self._head.number
        ahead = self._blocks_in(time - start.timestamp, start)
        return min(self._head.number, start.number + max(0, ahead) + 1)

    async def read(
        self, queries: Sequence[dict[str, object]], steps: Sequence[Step], first: int
    ) -> AsyncIterator[int]:
        """Yields the last block of each span, once its logs are examined."""
        async for end, logs in scan(self._node, queries, first, self._head.number, self.spans_left):
            self.spans_left -= 1
            for log in logs:
                if not _is_noise(log, steps):
                    await self._examine(log)
            yield end

    def _blocks_in(self, seconds: float, start: Block) -> int:
        blocks, elapsed = self._head.number - start.number, self._head.timestamp - start.timestamp
        return math.ceil(seconds * blocks / elapsed) if elapsed > 0 else blocks + 1


def sought(exposures: Sequence[Exposure]) -> list[Step]:
    """An approval is looked for only where it is all that was asked."""
    return [
        step
        for each in exposures
        for step in each.steps
        if not step.is_approval or step is each.steps[-1]
    ]


def queries_for(
    steps: Sequence[Step], owner: str, account: AccountKind | None
) -> list[dict[str, object]]:
    """A log of each step, and those of the failures of a wrapper that the account can use."""
    witnesses = [_witness(step, owner, steps) for step in steps if not pays_coin(step)]
    queries: list[dict[str, object]] = [
        {"address": each.emitter, "topics": each.topics} for each in dict.fromkeys(witnesses)
    ]
    if account == "safe":
        queries.append(safe.log_query(owner))
    if account != "key":
        queries.append(entry_point.log_query(owner))
    return queries


def _witness(step: Step, owner: str, steps: Sequence[Step]) -> LogFilter:
    """One that names the owner matches the fewest logs. One query serves a list of payments."""
    found = [effect.witness for effect in step.effects if effect.witness]
    witness = next((it for it in found if address_topic(owner) in it.topics), found[0])
    several = step.payee and any(each.payee not in (None, step.payee) for each in steps)
    return transfer_from(witness.emitter, owner) if several else witness


def _is_noise(log: Log, steps: Sequence[Step]) -> bool:
    """Anyone can make a token log a transfer of nothing from the owner."""
    witnesses = [e.witness for e in effects_of(steps) if e.witness]
    if log.topics[:1] == (TRANSFER_TOPIC,) and not any(it.matches(log) for it in witnesses):
        return True
    spends = [e.witness for e in effects_of(steps) if e.witness and e.kind == "spend"]
    return not log.word(0) and any(witness.matches(log) for witness in spends)
