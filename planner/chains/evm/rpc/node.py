"""An EVM chain's read methods, and what its nodes get wrong about logs and receipts."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from planner.chains.evm.abi.codec import to_bytes
from planner.chains.evm.abi.records import Block, Data, Log, Quantity, Receipt, Transaction
from planner.chains.evm.rpc.endpoint import EvmEndpoint, RevertedError
from planner.chains.evm.rpc.log_limit import NARROW_SPAN
from planner.chains.rpc.failover import Dated, FailoverNode
from planner.chains.rpc.refusals import RefusalError
from planner.values import Call

__all__ = ["READ_METHODS", "BlockTag", "Node", "RevertedError", "tag"]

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
BlockTag = int | str
T = TypeVar("T")


class Node(FailoverNode[EvmEndpoint]):
    read_methods = READ_METHODS
    endpoint_class = EvmEndpoint

    @property
    def log_span(self) -> int:
        return self._for_logs()[0].log_limit.span

    async def read(
        self,
        call: Call,
        sender: str,
        block: BlockTag,
        decode: Callable[[bytes], tuple[Dated, T] | None],
    ) -> T:
        """A call whose answer names its own block. One that does not decode is no answer."""

        async def ask(endpoint: EvmEndpoint) -> T:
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
        return receipt if await self.is_canonical(receipt) else None

    async def is_canonical(self, receipt: Receipt) -> bool:
        """A node can keep serving the receipt of a block that a reorg has removed."""
        return await self.block_hash(receipt.block_number) == receipt.block_hash

    async def nonce(self, account: str, block: BlockTag = "latest") -> int:
        return await self.quantity("eth_getTransactionCount", account, tag(block))

    async def nonces(self, account: str, block: int) -> tuple[int, int]:
        """In that block, and after the transactions that are waiting to be mined."""
        return await asyncio.gather(self.nonce(account, block), self.nonce(account, "pending"))

    async def logs(self, query: dict[str, object], first: int, last: int) -> tuple[int, list[Log]]:
        """The logs from `first` on, as far towards `last` as a URL gives at once, and how far."""

        async def ask(endpoint: EvmEndpoint) -> tuple[int, list[Log]]:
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

    def _for_logs(self, wanted: float = float("inf")) -> list[EvmEndpoint]:
        return sorted(self._endpoints, key=lambda each: -min(wanted, each.log_limit.span))

    async def _check_chain(self, endpoint: EvmEndpoint) -> None:
        served = await endpoint.ask(Quantity, "eth_chainId", (), self._seconds)
        if served != self.chain.id:
            raise RefusalError("down", f"serves chain {served}, not {self.chain.id}")

    async def _head(self, endpoint: EvmEndpoint) -> Block:
        params = ("latest", False)
        head: Block = await endpoint.ask(Block, "eth_getBlockByNumber", params, self._seconds)
        self._require_fresh(endpoint, head)
        return head


def tag(block: BlockTag) -> str:
    return hex(block) if isinstance(block, int) else block
