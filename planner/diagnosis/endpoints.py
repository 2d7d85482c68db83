"""Each RPC URL on its own, since failover would hide the one that is broken."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import httpx

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.abi.records import Block, Log, SimulatedBlock, Word
from planner.chains.evm.rpc.log_limit import WIDEST_SPAN
from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import NodeError
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.interfaces.findings import Finding
from planner.interfaces.probes import DoubtError, NotRunError, Probe, not_run, run_probe
from planner.values import ZERO_ADDRESS, Call

# Behind a gateway, the next request may reach a node that lacks the newest blocks.
LAG_BLOCKS = 2
SEARCHED_BLOCKS = 8
NO_SUCH_HASH = to_hex(bytes(31) + b"\1")


class _Listing(Block):
    transactions: tuple[Word, ...]


async def check_endpoints(chain: Chain, http: httpx.AsyncClient) -> tuple[list[Finding], bool]:
    """The findings, and whether any URL serves this chain."""
    nodes = [Node(chain.model_copy(update={"rpc": (url,)}), http) for url in chain.rpc]
    results = await asyncio.gather(*(_examine(node, n) for n, node in enumerate(nodes, 1)))
    served = {key for each in results for key, found in each.items() if found.status == "ok"}
    findings = []
    for result in results:
        for ability, found in result.items():
            # A wrong chain is a mistake in the settings, whatever stands behind it.
            covered = ability in served and "serves chain" not in found.detail
            if found.status in ("problem", "warning") and covered:
                softer = {"status": "warning", "remedy": "None needed: another URL stands in."}
                findings.append(found.model_copy(update=softer))
            else:
                findings.append(found)
    return findings, "chain id" in served


async def _examine(node: Node, position: int) -> dict[str, Finding]:
    section, label = node.chain.name, f"RPC {position} {node.chain.rpc[0].host}"
    abilities: dict[str, Callable[[Node], Awaitable[str]]] = {
        "chain id": _chain_id,
        "receipts": _receipts,
        "logs": _logs,
        "simulation": _simulation,
    }
    found: dict[str, Finding] = {}
    for ability, ask in abilities.items():
        name = f"{label}: {ability}"
        if found and found["chain id"].status == "problem":
            found[ability] = not_run(section, name, "this URL does not serve the chain")
        else:
            found[ability] = await run_probe(section, Probe(name, partial(_plainly, ask, node)))
    return found


async def _plainly(ask: Callable[[Node], Awaitable[str]], node: Node) -> str:
    try:
        return await ask(node)
    except NodeError as error:
        remedy = error.hint if error.blocked else _remedy(node)
        raise WetinkError(error.code, _cause(error), remedy) from error


async def _chain_id(node: Node) -> str:
    # The node compares the chain id before its first request, and refuses a head that is old.
    head = await node.block()
    if node.clock_problem:
        raise DoubtError(node.clock_problem, "Set the clock: expiry, hours and budgets follow it.")
    return f"Chain {node.chain.id}, at block {head.number}."


async def _receipts(node: Node) -> str:
    newest = max(0, (await node.block()).number - LAG_BLOCKS)
    for number in range(newest, max(-1, newest - SEARCHED_BLOCKS), -1):
        block: _Listing = await node.request(_Listing, "eth_getBlockByNumber", hex(number), False)
        if block.transactions:
            if await node.receipt(block.transactions[0]) is None:
                cause = f"It has no receipt for a transaction of block {number}."
                raise WetinkError("rpc_unavailable", cause, _remedy(node))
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
            f"It refuses a span of {last - first + 1} blocks: {_cause(error)}",
            f"A lost transaction is found slowly, or not at all. {_remedy(node)}",
        ) from error
    return f"It searched {last - first + 1} blocks at once."


async def _simulation(node: Node) -> str:
    call = Call(to=ZERO_ADDRESS, data="0x").as_rpc(ZERO_ADDRESS)
    payload = {"blockStateCalls": [{"calls": [call]}]}
    try:
        await node.request(tuple[SimulatedBlock], "eth_simulateV1", payload, "latest")
    except NodeError as error:
        remedy = f"Plans are prepared without a full dry run, and say so. {_remedy(node)}"
        raise DoubtError(_cause(error), remedy) from error
    return "It ran eth_simulateV1."


def _cause(error: NodeError) -> str:
    return error.message.partition(": ")[2] or error.message


def _remedy(node: Node) -> str:
    chain = node.chain
    return f"Name another {chain.name} node in {chain.rpc_variable} or chain.{chain.key}.rpc."
