"""What is asked of each URL of an EVM chain."""

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.abi.records import Block, Log, SimulatedBlock, Word
from planner.chains.evm.rpc.log_limit import WIDEST_SPAN
from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import NodeError
from planner.diagnosis import contracts
from planner.errors import WetinkError
from planner.interfaces.probes import (
    DoubtError,
    FamilyChecks,
    NotRunError,
    node_cause,
    node_remedy,
    require_clock,
)
from planner.values import ZERO_ADDRESS, Call

# Behind a gateway, the next request may reach a node that lacks the newest blocks.
LAG_BLOCKS = 2
SEARCHED_BLOCKS = 8
NO_SUCH_HASH = to_hex(bytes(31) + b"\1")


class _Listing(Block):
    transactions: tuple[Word, ...]


async def _chain_id(node: Node) -> str:
    # The node compares the chain id before its first request, and refuses a head that is old.
    head = await node.block()
    require_clock(node)
    return f"Chain {node.chain.id}, at block {head.number}."


async def _receipts(node: Node) -> str:
    newest = max(0, (await node.block()).number - LAG_BLOCKS)
    for number in range(newest, max(-1, newest - SEARCHED_BLOCKS), -1):
        block: _Listing = await node.request(_Listing, "eth_getBlockByNumber", hex(number), False)
        if block.transactions:
            if await node.receipt(block.transactions[0]) is None:
                cause = f"It has no receipt for a transaction of block {number}."
                raise WetinkError("rpc_unavailable", cause, node_remedy(node))
            return f"It gave a receipt from block {number}."
    await node.receipt(NO_SUCH_HASH)
    raise NotRunError("it takes the request, but its last blocks hold no transaction to ask about")


async def _logs(node: Node) -> str:
    last = max(0, (await node.block()).number - LAG_BLOCKS)
    # Multicall3 emits nothing, so the reply is small however wide the span.
    query: dict[str, object] = {"address": node.chain.multicall}
    await node.logs(query, last, last)
    first = max(0, last - WIDEST_SPAN + 1)
    try:
        whole = {"fromBlock": hex(first), "toBlock": hex(last)}
        await node.request(list[Log], "eth_getLogs", query | whole)
    except NodeError as error:
        raise DoubtError(
            f"It refuses a span of {last - first + 1} blocks: {node_cause(error)}",
            f"A lost transaction is found slowly, or not at all. {node_remedy(node)}",
        ) from error
    return f"It searched {last - first + 1} blocks at once."


async def _simulation(node: Node) -> str:
    call = Call(to=ZERO_ADDRESS, data="0x").as_rpc(ZERO_ADDRESS)
    payload = {"blockStateCalls": [{"calls": [call]}]}
    try:
        await node.request(tuple[SimulatedBlock], "eth_simulateV1", payload, "latest")
    except NodeError as error:
        remedy = f"Plans are prepared without a full dry run, and say so. {node_remedy(node)}"
        raise DoubtError(node_cause(error), remedy) from error
    return "It ran eth_simulateV1."


CHECKS = FamilyChecks(
    {"chain id": _chain_id, "receipts": _receipts, "logs": _logs, "simulation": _simulation},
    contracts.probes,
    gateway=("Multicall3", contracts.multicall),
)
