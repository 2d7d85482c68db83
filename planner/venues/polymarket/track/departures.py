"""What became of orders that left the book without being cancelled by this plan."""

import asyncio
from collections.abc import Collection, Mapping

from planner.chains.evm.abi.codec import to_bytes
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.venues.polymarket import abi
from planner.venues.polymarket.api.clob import Clob
from planner.venues.polymarket.build.amounts import LOT
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.markets import ONE, RestingOrder

EXCHANGES = ("exchange", "neg_risk_exchange", "exchange_v3")


async def filled_shares(
    clob: Clob, order_ids: Collection[str], known: Mapping[str, RestingOrder]
) -> dict[str, int | None]:
    """How much of each has filled, with None for all of it.

    The chain knows an order of any API key. Only the operator knows a match that is not yet there.
    """
    if not order_ids:
        return {}
    node, orders = clob.credential_store.node, [known[each] for each in order_ids if each in known]
    contracts = Contracts(node.chain)
    reads = {
        Read(contracts[name], abi.ORDER_STATUS, (to_bytes(order_id),)): order_id
        for order_id in order_ids
        for name in EXCHANGES
    }
    readings, matched = await asyncio.gather(read_all(node, reads), _matched(clob, orders))
    found: dict[str, int | None] = {each: matched.get(each, 0) for each in order_ids}
    for read, order_id in reads.items():
        (whole, remaining), order = readings[read], known.get(order_id)
        if whole:
            found[order_id] = None
        elif order and (shares := found[order_id]) is not None:
            left = remaining * ONE // (order.price or 1) if order.side == "buy" else remaining
            shares = max(shares, order.filled, order.shares - left if remaining else 0)
            found[order_id] = None if order.shares - shares < LOT else shares
    return found


async def _matched(clob: Clob, orders: list[RestingOrder]) -> dict[str, int]:
    ids, since = [each.id for each in orders], min((each.placed_at for each in orders), default=0)
    lists = await asyncio.gather(
        *(clob.trades(market, since, ids) for market in {each.condition_id for each in orders})
    )
    trades = [trade for found in lists for trade in found if trade.status != "FAILED"]
    return {each: sum(trade.shares_of(each) for trade in trades) for each in ids}
