"""What `wetink check` asks of each Starknet URL, and of the listed tokens."""

from collections.abc import Iterator
from functools import partial

from planner.chains.starknet.felts import selector
from planner.chains.starknet.node import STRK, StarknetNode
from planner.interfaces.probes import (
    DoubtError,
    FamilyChecks,
    NotRunError,
    Probe,
    Site,
    node_remedy,
    require_clock,
)
from planner.values import Token

BLOCKS_TRIED = 5
EVENT_BLOCKS = 200


def node_at(site: Site) -> StarknetNode:
    assert isinstance(site.rpc, StarknetNode)
    return site.rpc


async def _network(node: StarknetNode) -> str:
    # The node compares the chain id before its first request, and refuses a block that is old.
    head = await node.latest()
    require_clock(node)
    return f"It serves {node.chain.network}, at block {head.number}."


async def _receipts(node: StarknetNode) -> str:
    head = await node.latest()
    for number in range(head.number, max(-1, head.number - BLOCKS_TRIED), -1):
        for tx_hash in (await node.block(number)).transactions[:1]:
            await node.receipt(tx_hash, listed=True)
            return f"It gave the receipt of a transaction in block {number}."
    raise NotRunError(f"the last {BLOCKS_TRIED} blocks have no transaction")


async def _events(node: StarknetNode) -> str:
    head = await node.latest()
    # Like a search, it asks for an event that is rare.
    rare, after = [selector("wetink_check")], max(0, head.number - EVENT_BLOCKS)
    if await node.events(STRK, rare, after, head) is None:
        remedy = f"A transaction that no page reported is found slowly. {node_remedy(node)}"
        raise DoubtError(f"It takes too many pages to search {EVENT_BLOCKS} blocks.", remedy)
    return f"It searches the events of {head.number - after} blocks."


async def _finality(node: StarknetNode) -> str:
    return f"Ethereum has accepted block {(await node.block('l1_accepted')).number}."


def _probes(site: Site) -> Iterator[Probe]:
    for token in (site.chain.native, *(each.as_token() for each in site.chain.tokens)):
        yield Probe(f"token {token.symbol}", partial(_token, site, token))


async def _token(site: Site, token: Token) -> str:
    node, at = node_at(site), STRK if token.is_native else token.address
    head = await node.latest()
    if not (decimals := await node.call(at, "decimals", [], head)):
        raise site.wrong(f"{at} is not a token on {site.chain.name}.", "tokens")
    if decimals != [token.decimals]:
        raise site.wrong(f"{at} has {decimals[0]} decimals, not {token.decimals}.", "tokens")
    await node.balances(at, [token], head)
    return f"{at} gives balances, with {token.decimals} decimals."


CHECKS = FamilyChecks(
    {"network": _network, "receipts": _receipts, "events": _events, "finality": _finality}, _probes
)
