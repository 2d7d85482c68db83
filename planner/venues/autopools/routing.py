"""Better routes for an exit that has to sell the pool's positions. Without them it still works."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from planner.chains.evm.abi.codec import checksum, to_bytes, to_hex
from planner.chains.evm.abi.records import Account, Data
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.node import Node, RevertedError
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.errors import WetinkError
from planner.products.vaults.intents import VaultIntent
from planner.values import Call, Record, more
from planner.venues.autopools import abi
from planner.venues.autopools.layout import Layout
from planner.venues.autopools.swaps import SYSTEM_NAME

# The estimate of what will be sold is rough, and a route must cover all of it.
MARGIN_BPS = 100

Route = tuple[str, str, str, bytes]


class _Result(Record):
    from_token: Account
    to_token: Account
    target: Account
    data: Data


class RoutesReply(Record):
    success: bool
    results: tuple[_Result, ...] = ()


@dataclass(frozen=True)
class Routes:
    routes: tuple[Route, ...]
    # What the redemption pays with them, by the router's own preview.
    assets: int


async def find_routes(
    speculative: SpeculativeReads, node: Node, layout: Layout, intent: VaultIntent, shortfall: int
) -> Routes | None:
    """`shortfall` is the part of the exit that idle assets do not cover."""
    # The router previews routes for a dropped pool, but will not redeem by them.
    if not layout.registered:
        return None
    with suppress(WetinkError):
        look, readings = await speculative.read(
            node, intent.owner, lambda look: look.want(*chain(*_destinations(look, layout)))
        )
        sales = _sales(_destinations(look, layout), readings, shortfall)
        sales.pop(layout.asset.address, None)
        routes = await _fetch(node, layout, sales, intent.slippage_bps) if sales else ()
        if routes and (assets := await _preview(node, layout, intent, routes)):
            return Routes(routes, assets)
    return None


def _destinations(look: ReadSet, layout: Layout) -> list[tuple[Read, Read, Read]]:
    return [
        (
            Read(layout.pool, abi.DESTINATION_INFO, (destination,)),
            Read(destination, abi.UNDERLYING_RESERVES),
            Read(destination, abi.UNDERLYING_SUPPLY),
        )
        for destination in map(checksum, look(Read(layout.pool, abi.WITHDRAWAL_QUEUE)) or ())
    ]


def _sales(
    destinations: list[tuple[Read, Read, Read]], readings: Readings, shortfall: int
) -> Counter[str]:
    """The tokens that come out as the pool works down its withdrawal queue."""
    sales: Counter[str] = Counter()
    for info, reserves, supply in destinations:
        _value, exit_value, _entry_value, _reported, owned = readings[info]
        taken = min(shortfall, exit_value)
        if not taken or not readings[supply]:
            continue
        shortfall -= taken
        burned = owned * taken // exit_value
        for token, reserve in zip(*readings[reserves], strict=False):
            sales[checksum(token)] += more(reserve * burned // readings[supply], MARGIN_BPS)
    return +sales


async def ask_routes(
    node: Node, sales: Mapping[str, int], buy: str, slippage_bps: int
) -> RoutesReply:
    request = {
        "chainId": node.chain.id,
        "systemName": SYSTEM_NAME,
        "slippageBps": slippage_bps,
        "tokensToLiquidate": [
            {"token": token, "amount": str(amount), "buyToken": buy}
            for token, amount in sales.items()
        ],
        "sellAllOnlyCompatible": True,
    }
    reply: RoutesReply = await node.services.ask("swap_routes", RoutesReply, request)
    return reply


async def _fetch(
    node: Node, layout: Layout, sales: Counter[str], slippage_bps: int
) -> tuple[Route, ...]:
    reply = await ask_routes(node, sales, layout.asset.address, slippage_bps)
    return tuple(
        (each.from_token, each.to_token, each.target, to_bytes(each.data))
        for each in reply.results
        if reply.success and each.from_token in sales and each.to_token == layout.asset.address
    )


async def _preview(
    node: Node, layout: Layout, intent: VaultIntent, routes: tuple[Route, ...]
) -> int | None:
    """This preview always reverts, with its answer in the error."""
    data = abi.PREVIEW_WITH_ROUTES.encode(layout.pool, intent.shares, routes)
    try:
        await node.call(Call(to=layout.router, data=to_hex(data)), intent.owner)
    except RevertedError as revert:
        answer = abi.ROUTES_RESULT.arguments(revert.data)
        return answer[0] if answer else None
    return None
