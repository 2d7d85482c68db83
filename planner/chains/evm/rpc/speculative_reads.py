"""Reads that depend on other reads, in one request when warm.

To ask a vault's asset for a balance one must know the asset. What was read last time is a guess:
it goes into the same request as the reads that rest on it, so the request also checks it.
"""

from collections.abc import Callable
from typing import Any

from planner.chains.evm.abi.erc20 import DECIMALS, SYMBOL
from planner.chains.evm.rpc.multicall import Read, Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.text import clean
from planner.values import Token

# The longest chain of dependent reads, and one round more for a contract replaced meanwhile.
MOST_ROUNDS = 8
MOST_DECIMALS = 36
# For each chain. A caller can name any address, and a forgotten guess only costs a read.
MOST_REMEMBERED = 5_000


class ReadSet:
    """Answers from what is known, None otherwise, and notes what was asked."""

    def __init__(self, chain: Chain, known: dict[Read, Any]) -> None:
        self.chain = chain
        self.asked: dict[Read, None] = {}
        self.lasting: set[Read] = set()
        self._known = known

    def __call__(self, read: Read) -> Any:
        """For a value that seldom changes, and so is worth remembering."""
        self.want(read)
        self.lasting.add(read)
        return self._known.get(read)

    def want(self, *reads: Read) -> None:
        self.asked |= dict.fromkeys(reads)

    def token(self, address: str | None) -> Token | None:
        if address is None:
            return None
        decimals, own_name = self(Read(address, DECIMALS)), self(Read(address, SYMBOL))
        if decimals is None or decimals > MOST_DECIMALS:
            return None
        # The operator's name for a token outranks the name that it gives itself.
        listed = self.chain.token(address) or self.chain.vault(address)
        symbol = clean(listed.symbol if listed else own_name or "", 24)
        return Token(address=address, symbol=symbol or "tokens", decimals=decimals)


class SpeculativeReads:
    def __init__(self) -> None:
        self._known: dict[int, dict[Read, Any]] = {}

    def recall(self, node: Node) -> ReadSet:
        return ReadSet(node.chain, self._known.setdefault(node.chain.id, {}))

    async def read(
        self, node: Node, account: str, ask: Callable[[ReadSet], object]
    ) -> tuple[ReadSet, Readings]:
        """Reads until one block answers all that `ask` asks of that block's own values."""
        look = self.recall(node)
        ask(look)
        for _ in range(MOST_ROUNDS):
            readings = await read_all(node, look.asked, account)
            asked, look = look.asked, ReadSet(node.chain, readings.values)
            ask(look)
            self._remember(node, {it: readings.get(it) for it in look.lasting if it in asked})
            if all(read in asked for read in look.asked):
                return look, readings
        raise WetinkError(
            "read_failed", "The contracts kept changing while being read.", "Try again."
        )

    def _remember(self, node: Node, values: dict[Read, Any]) -> None:
        """Forgets those that have gone unread the longest."""
        known = self._known[node.chain.id]
        for read, value in values.items():
            known.pop(read, None)
            known[read] = value
        while len(known) > MOST_REMEMBERED:
            del known[next(iter(known))]
