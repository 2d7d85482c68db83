"""Many contract reads in one request, so that they all see one block."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from planner.chains.evm.abi.codec import Function, checksum, to_hex
from planner.chains.evm.rpc.node import BlockTag, Node, RevertedError
from planner.chains.rpc.failover import NodeError
from planner.core.head import Head
from planner.errors import WetinkError
from planner.values import ZERO_ADDRESS, Call

AGGREGATE3 = Function("aggregate3((address,bool,bytes)[])", "(bool,bytes)[]")
BLOCK_NUMBER = Function("getBlockNumber()")
BLOCK_TIME = Function("getCurrentBlockTimestamp()")
NATIVE_BALANCE = Function("getEthBalance(address)")
ARB_BLOCK_NUMBER = Function("arbBlockNumber()")
ARB_SYS = checksum((0x64).to_bytes(20))
# Public nodes cap the gas of a call, so more than this go in several requests at once. Those may
# see different blocks; a plan needs far fewer.
MOST_READS = 300
SHORT_BYTES = 128


@dataclass(frozen=True)
class Read:
    to: str
    function: Function
    arguments: tuple[object, ...] = ()


@dataclass(frozen=True)
class Readings:
    head: Head
    values: dict[Read, Any]
    reverts: dict[Read, bytes]

    def get(self, read: Read) -> Any:
        """The value, or None where the read reverted or returned something else."""
        return self.values.get(read)

    def __getitem__(self, read: Read) -> Any:
        if (value := self.get(read)) is None:
            raise WetinkError(
                "read_failed",
                f"The contract at {read.to} did not answer {read.function.signature}.",
                "Check that the address is the right one for this chain.",
            )
        return value


async def read_all(
    node: Node, reads: Iterable[Read], account: str = ZERO_ADDRESS, block: BlockTag = "latest"
) -> Readings:
    """`account` is the caller: some previews revert when the origin is the zero address."""
    distinct = list(dict.fromkeys(reads))
    parts = [distinct[at : at + MOST_READS] for at in range(0, len(distinct) or 1, MOST_READS)]
    first, *rest = await asyncio.gather(*(_aggregate(node, it, account, block) for it in parts))
    for each in rest:
        first.values.update(each.values)
        first.reverts.update(each.reverts)
    return replace(first, head=replace(first.head, read_at=node.now()))


async def _aggregate(node: Node, reads: list[Read], account: str, block: BlockTag) -> Readings:
    multicall = node.chain.multicall
    height = Read(ARB_SYS, ARB_BLOCK_NUMBER) if node.chain.arbitrum else None
    head = [
        height or Read(multicall, BLOCK_NUMBER),
        Read(multicall, BLOCK_TIME),
        Read(multicall, NATIVE_BALANCE, (account,)),
    ]
    asked = list(dict.fromkeys([*head, *reads]))

    def decode(answer: bytes) -> tuple[Head, Readings] | None:
        results = AGGREGATE3.result(answer)
        if results is None or len(results) != len(asked):
            return None
        answered = list(zip(asked, results, strict=True))
        values = {read: _value(read.function, data) for read, (ok, data) in answered if ok}
        reverts = {read: data for read, (ok, data) in answered if not ok}
        headless = Readings(Head(0, 0, 0), values, reverts)
        found = Head(*(headless[read] for read in head))
        return found, Readings(found, values, reverts)

    calls = [(read.to, True, _calldata(read)) for read in asked]
    try:
        return await node.read(
            Call(to=multicall, data=to_hex(AGGREGATE3.encode(calls))), account, block, decode
        )
    except (RevertedError, NodeError) as error:
        if isinstance(error, NodeError) and set(error.kinds) != {"empty"}:
            raise
        raise NodeError(
            "multicall_failed",
            f"Multicall3 at {multicall} gave no answer on {node.chain.name}.",
            f"Check WETINK_RPC_{node.chain.id} and the chain's `multicall` setting.",
        ) from error


# Most of a plan's reads, and their answers, are the same as the last plan's.
@lru_cache(maxsize=2048)
def _calldata(read: Read) -> bytes:
    return read.function.encode(*read.arguments)


def _value(function: Function, data: bytes) -> Any:
    return _short_value(function, data) if len(data) <= SHORT_BYTES else function.result(data)


@lru_cache(maxsize=2048)
def _short_value(function: Function, data: bytes) -> Any:
    return function.result(data)
