"""A node that sends the multicalls which are made together as one request."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.evm.rpc.multicall import AGGREGATE3
from planner.chains.evm.rpc.node import BlockTag, Node
from planner.chains.rpc.failover import Dated
from planner.values import ZERO_ADDRESS, Call

T = TypeVar("T")

GATHER_SECONDS = 0.02
# About 600 reads. Public nodes cap a call's gas and a request's size.
MOST_BYTES = 128_000


@dataclass(frozen=True)
class _Waiting:
    data: bytes
    sender: str
    decode: Callable[[bytes], tuple[Dated, Any] | None]


class BatchingNode(Node):
    """For work in the background, where fewer requests matter more than a short wait. Every read
    of a batch has the same origin, so it does not suit a quote."""

    def __init__(self, node: Node) -> None:
        # The same endpoints, with what is known of their health.
        self.__dict__.update(node.__dict__)
        self._open: tuple[list[_Waiting], asyncio.Task[list[Any]]] | None = None

    async def read(
        self,
        call: Call,
        sender: str,
        block: BlockTag,
        decode: Callable[[bytes], tuple[Dated, T] | None],
    ) -> T:
        if block != "latest" or call.to != self.chain.multicall:
            return await super().read(call, sender, block, decode)
        own = _Waiting(to_bytes(call.data), sender, decode)
        if self._open is None or sum(len(it.data) for it in (*self._open[0], own)) > MOST_BYTES:
            batch: list[_Waiting] = []
            self._open = batch, asyncio.create_task(self._send(batch))
        batch, sending = self._open
        place = len(batch)
        batch.append(own)
        answer: T = (await sending)[place]
        return answer

    async def _send(self, batch: list[_Waiting]) -> list[Any]:
        await asyncio.sleep(GATHER_SECONDS)
        if self._open and self._open[0] is batch:
            self._open = None

        def decode(answer: bytes) -> tuple[Dated, list[Any]] | None:
            results = AGGREGATE3.result(answer)
            if results is None or len(results) != len(batch):
                return None
            each = (ok and it.decode(data) for it, (ok, data) in zip(batch, results, strict=True))
            found = list(filter(None, each))
            return (found[0][0], [it[1] for it in found]) if len(found) == len(batch) else None

        to = self.chain.multicall
        data = to_hex(AGGREGATE3.encode([(to, True, each.data) for each in batch]))
        origin = next((it.sender for it in batch if it.sender != ZERO_ADDRESS), ZERO_ADDRESS)
        return await super().read(Call(to=to, data=data), origin, "latest", decode)
