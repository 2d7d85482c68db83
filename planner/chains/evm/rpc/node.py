"""JSON-RPC with failover. It allows read methods only, and its errors show no URL.

What is asked again, and what counts as today's chain, is decided here alone.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any, Protocol, TypeVar

import httpx

from planner.chains.evm.abi.codec import to_bytes
from planner.chains.evm.abi.records import Block, Data, Log, Quantity, Receipt, Transaction
from planner.chains.evm.rpc.endpoint import BlockedError, Endpoint, RevertedError
from planner.chains.evm.rpc.log_limit import NARROW_SPAN
from planner.chains.evm.rpc.refusals import Kind, RefusalError
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.http.services import Services
from planner.text import duration
from planner.values import Call

__all__ = ["READ_METHODS", "BlockTag", "Node", "NodeError", "RevertedError", "tag"]

READ_METHODS = frozenset(
    {
        "eth_call",
        "eth_chainId",
        "eth_estimateGas",
        "eth_gasPrice",
        "eth_getBlockByNumber",
        "eth_getCode",
        "eth_getLogs",
        "eth_getTransactionByHash",
        "eth_getTransactionCount",
        "eth_getTransactionReceipt",
        "eth_simulateV1",
    }
)
# One round of the URLs gives up after this long, however many the chain has.
REQUEST_SECONDS = 12.0
ENDPOINT_SECONDS = 6.0
# Before each further round, of the URLs that were only busy or behind.
RETRY_PAUSES = (0.2, 0.6)

BlockTag = int | str
T = TypeVar("T")


class Dated(Protocol):
    @property
    def number(self) -> int: ...

    @property
    def timestamp(self) -> int: ...


class NodeError(WetinkError):
    # Why each URL gave no answer.
    kinds: Collection[Kind] = ()
    # A proxy or TLS stood in the way, and the hint says how to mend that.
    blocked = False


class Node:
    def __init__(
        self, chain: Chain, http: httpx.AsyncClient, clock: Callable[[], float] = time.time
    ) -> None:
        self.chain = chain
        self.services = Services(chain, http)
        # How far this computer's clock was ahead of the last head. It is 0 while the two agree.
        self.skew = 0
        self._clock = clock
        self._endpoints = [Endpoint(str(url), http) for url in chain.rpc]
        self._seconds = min(ENDPOINT_SECONDS, REQUEST_SECONDS / len(self._endpoints))

    def now(self) -> int:
        """The time as the chain has it."""
        return int(self._clock()) - self.skew

    @property
    def clock_problem(self) -> str | None:
        if not self.skew:
            return None
        how = f"{duration(abs(self.skew))} {'ahead of' if self.skew > 0 else 'behind'}"
        return f"The clock of the computer that runs Wetink is {how} {self.chain.name}'s."

    @property
    def log_span(self) -> int:
        return self._for_logs()[0].log_limit.span

    async def request(self, shape: object, method: str, *params: object) -> Any:
        """The first URL's answer that has the given type."""

        async def ask(endpoint: Endpoint) -> Any:
            if endpoint.stuck:
                await self._head(endpoint)
            return await endpoint.ask(shape, method, params, self._seconds)

        return await self._first_answer(method, ask)

    async def read(
        self,
        call: Call,
        sender: str,
        block: BlockTag,
        decode: Callable[[bytes], tuple[Dated, T] | None],
    ) -> T:
        """A call whose answer names its own block. One that does not decode is no answer."""

        async def ask(endpoint: Endpoint) -> T:
            params = (call.as_rpc(sender), tag(block))
            found = decode(to_bytes(await endpoint.ask(Data, "eth_call", params, self._seconds)))
            if found is None:
                raise RefusalError("empty", "gave no answer from the contract")
            if block == "latest":
                self._require_fresh(endpoint, found[0])
            return found[1]

        return await self._first_answer("eth_call", ask)

    async def call(self, call: Call, sender: str, block: BlockTag = "latest") -> bytes:
        return to_bytes(await self.request(Data, "eth_call", call.as_rpc(sender), tag(block)))

    async def block(self, block: BlockTag = "latest") -> Block:
        """The latest block is a fresh one, or there is none."""
        if block == "latest":
            return await self._first_answer("eth_getBlockByNumber", self._head)
        found: Block = await self.existing(Block, "eth_getBlockByNumber", tag(block), False)
        return found

    async def existing(self, shape: Any, method: str, *params: object) -> Any:
        """For what is known to be on the chain, so that a node which lacks it is behind."""

        async def ask(endpoint: Endpoint) -> Any:
            found = await endpoint.ask(shape | None, method, params, self._seconds)
            if found is None:
                raise RefusalError("behind", "does not have it yet")
            return found

        return await self._first_answer(method, ask)

    async def block_at(self, number: int) -> Block | None:
        """None when the node has not reached that height."""
        found: Block | None = await self.request(
            Block | None, "eth_getBlockByNumber", hex(number), False
        )
        return found

    async def block_hash(self, number: int) -> str | None:
        found = await self.block_at(number)
        return found.hash if found else None

    async def transaction(self, tx_hash: str) -> Transaction | None:
        found: Transaction | None = await self.request(
            Transaction | None, "eth_getTransactionByHash", tx_hash
        )
        return found

    async def receipt(self, tx_hash: str) -> Receipt | None:
        found: Receipt | None = await self.request(
            Receipt | None, "eth_getTransactionReceipt", tx_hash
        )
        return found

    async def success(self, tx_hash: str) -> Receipt | None:
        """The receipt of a transaction that succeeded, in a block that is still on the chain."""
        receipt = await self.receipt(tx_hash)
        if receipt is None or not receipt.status:
            return None
        return (
            receipt if await self.block_hash(receipt.block_number) == receipt.block_hash else None
        )

    async def nonce(self, account: str, block: BlockTag = "latest") -> int:
        return await self.quantity("eth_getTransactionCount", account, tag(block))

    async def nonces(self, account: str, block: int) -> tuple[int, int]:
        """In that block, and after the transactions that are waiting to be mined."""
        return await asyncio.gather(self.nonce(account, block), self.nonce(account, "pending"))

    async def logs(self, query: dict[str, object], first: int, last: int) -> tuple[int, list[Log]]:
        """The logs from `first` on, as far towards `last` as a URL gives at once, and how far."""

        async def ask(endpoint: Endpoint) -> tuple[int, list[Log]]:
            width, refused = min(last - first + 1, endpoint.log_limit.span), None
            # Some nodes leave out the blocks that they lack, in silence.
            if endpoint.stuck or endpoint.height < first + width - 1:
                await self._head(endpoint)
            if endpoint.height < first + width - 1:
                raise RefusalError("behind", f"has not reached block {first + width - 1:,}")
            while True:
                span = {"fromBlock": hex(first), "toBlock": hex(first + width - 1)}
                try:
                    logs = await endpoint.ask(
                        list[Log], "eth_getLogs", [query | span], self._seconds
                    )
                except RefusalError as refusal:
                    # A gateway gives up on a slow query with a 5xx, or in silence.
                    if refusal.kind == "down" and width > NARROW_SPAN:
                        endpoint.log_limit.timed_out(width)
                    least = {"refused": 1, "unusable": NARROW_SPAN}.get(refusal.kind, width)
                    if width <= least:
                        raise
                    width, refused = endpoint.log_limit.narrower(width), width
                    continue
                endpoint.log_limit.note(width, refused)
                return first + width - 1, logs

        return await self._first_answer("eth_getLogs", ask, self._for_logs(last - first + 1))

    async def quantity(self, method: str, *params: object) -> int:
        return int(await self.request(Quantity, method, *params))

    def _for_logs(self, wanted: float = float("inf")) -> list[Endpoint]:
        return sorted(self._endpoints, key=lambda each: -min(wanted, each.log_limit.span))

    async def _first_answer(
        self,
        method: str,
        ask: Callable[[Endpoint], Awaitable[T]],
        endpoints: Sequence[Endpoint] | None = None,
    ) -> T:
        if method not in READ_METHODS:
            raise ValueError(f"{method} is not a read method")
        left = sorted(endpoints or self._endpoints, key=lambda each: each.is_demoted(method))
        refusals: dict[Endpoint, RefusalError] = {}
        for pause in (*RETRY_PAUSES, None):
            for endpoint in left:
                try:
                    await self._check_chain(endpoint)
                    return await ask(endpoint)
                except RefusalError as refusal:
                    endpoint.demote(method, refusal)
                    refusals[endpoint] = refusal
            left = [each for each in left if refusals[each].passes]
            if not left or pause is None:
                break
            await asyncio.sleep(pause)
        said = "; ".join(f"{endpoint.host} {refusal}" for endpoint, refusal in refusals.items())
        kinds = {refusal.kind for refusal in refusals.values()}
        for_good = " Only an archive node keeps what is that old." * (kinds == {"pruned"})
        remedy = next((it.remedy for it in refusals.values() if isinstance(it, BlockedError)), "")
        error = NodeError(
            "rpc_unavailable",
            f"No {self.chain.name} node answered {method}: {said}.{for_good}",
            remedy
            or f"Try again. If it lasts, set WETINK_RPC_{self.chain.id} to a working RPC URL.",
        )
        error.kinds = kinds
        error.blocked = bool(remedy)
        raise error

    async def _check_chain(self, endpoint: Endpoint) -> None:
        if not endpoint.chain_checked:
            served = await endpoint.ask(Quantity, "eth_chainId", (), self._seconds)
            if served != self.chain.id:
                raise RefusalError("down", f"serves chain {served}, not {self.chain.id}")
            endpoint.chain_checked = True

    async def _head(self, endpoint: Endpoint) -> Block:
        params = ("latest", False)
        head: Block = await endpoint.ask(Block, "eth_getBlockByNumber", params, self._seconds)
        self._require_fresh(endpoint, head)
        return head

    def _require_fresh(self, endpoint: Endpoint, head: Dated) -> None:
        """A stuck node and a fast clock look alike, so the node's server is asked the time."""
        now, most = int(self._clock()), self.chain.stale_seconds
        age = now - head.timestamp
        skew = age if age < -most else 0
        if age > most:
            theirs = endpoint.server_time
            endpoint.stuck = theirs is None or theirs - head.timestamp > most
            if theirs is None or endpoint.stuck:
                raise RefusalError("stuck", f"is stuck: its last block is {duration(age)} old")
            skew = now - max(theirs, head.timestamp)
        self.skew, endpoint.stuck = skew if abs(skew) > most // 2 else 0, False
        endpoint.height = max(endpoint.height, head.number)


def tag(block: BlockTag) -> str:
    return hex(block) if isinstance(block, int) else block
