"""A holding as the earnings ledger follows it: in scaled units, priced by the reserve's index."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from planner.chains.evm.abi.codec import address_topic
from planner.chains.evm.abi.records import Log
from planner.chains.evm.rpc.multicall import Read
from planner.chains.evm.rpc.node import Node
from planner.products.vaults.ledger_events import Book, Filter, Flow
from planner.venues.aave import abi
from planner.venues.aave.events import Movement, movement
from planner.venues.aave.reader import Reader
from planner.venues.aave.reserves import Reserve, price_read

# The Pool's revision in version 3.5, from which it rounds against the holder.
ROUNDS_AGAINST_FROM = 9
INDEXED = ((abi.MINT_TOPIC,), (abi.BURN_TOPIC,))


async def read_books(
    reader: Reader, node: Node, vaults: Sequence[str], holder: str
) -> Mapping[str, Book]:
    found, readings = await reader.reserves(node, vaults, lambda it: [Read(it.pool, abi.REVISION)])
    return {
        each.vault: book(each, holder, readings.get(Read(each.pool, abi.REVISION)))
        for each in found
    }


def book(reserve: Reserve, holder: str, revision: int | None) -> Book:
    own, asset = address_topic(holder), address_topic(reserve.asset)
    own_acts = (abi.SUPPLY_TOPIC, abi.WITHDRAW_TOPIC, abi.REPAY_TOPIC)
    to_nearest = revision is not None and revision < ROUNDS_AGAINST_FROM
    return Book(
        filters=(
            *(Filter(reserve.pool, (event, asset, own)) for event in own_acts),
            Filter(reserve.pool, (abi.LIQUIDATION_TOPIC, asset, None, own)),
            Filter(reserve.vault, (abi.BALANCE_TRANSFER_TOPIC, own)),
            Filter(reserve.vault, (abi.BALANCE_TRANSFER_TOPIC, None, own)),
        ),
        balances=(Read(reserve.vault, abi.SCALED_BALANCE, (holder,)),),
        price=price_read(reserve),
        priced_shares=reserve.tokens.priced_shares,
        flows=partial(_flows, reserve, holder, to_nearest=to_nearest),
    )


def _flows(
    reserve: Reserve, holder: str, logs: Sequence[Log], *, to_nearest: bool
) -> Iterator[Flow]:
    """The aToken logs the index that it used just before the Pool logs the amount."""
    index = None
    for log in logs:
        if log.address == reserve.vault and log.topics[:1] in INDEXED:
            index = log.word(2)
        elif moved := movement(log, reserve, holder):
            shares = moved.scaled or _scaled(moved, index, to_nearest=to_nearest)
            yield Flow(moved.kind, shares, moved.assets)


def _scaled(moved: Movement, index: int | None, *, to_nearest: bool) -> int | None:
    if not index:
        return None
    carry = index // 2 if to_nearest else 0 if moved.kind == "deposit" else index - 1
    return (moved.assets * abi.RAY + carry) // index
