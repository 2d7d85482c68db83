"""Swap quotes for zaps. The service is untrusted: we keep only its route, and set our own limit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Annotated

import httpx
from pydantic import Field
from pydantic_core import to_json

from planner.chains.evm.abi.codec import to_bytes
from planner.chains.evm.abi.records import Account, Data
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.prices import price_reads
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.products.swaps.fair_price import Exchange, price_warnings
from planner.products.vaults.intents import VaultIntent
from planner.values import Record, Token
from planner.venues.autopools import abi
from planner.venues.autopools.layout import registry

SYSTEM_NAME = "gen3"
# A quote with less left than this is too old to judge a price by.
LEAST_QUOTE_SECONDS = 10
REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
NO_ROUTE = re.compile(r"\bno (swap|quote|route(?! to host))s?\b", re.IGNORECASE)


class _SwapCall(Record):
    data: Annotated[Data, Field(max_length=100_000)]


class _Reply(Record):
    async_swapper: Account
    buy_amount: int = Field(ge=0, lt=2**200)
    expiration: int = Field(gt=0)
    tx: _SwapCall


@dataclass(frozen=True)
class Swap:
    sell: Token
    buy: Token
    sell_amount: int
    buy_amount: int
    swapper: str
    data: bytes
    expires_at: int
    # What the chain says of it. None is unknown.
    registered: bool | None = None
    about_price: tuple[PlanWarning, ...] = ()


def exit_share(intent: VaultIntent) -> int:
    """The part of the slippage that a redemption may use before its swap, which gets the rest."""
    return intent.slippage_bps // 2 if intent.shares else 0


async def fetch_swap(
    node: Node, router: str, sell: Token, buy: Token, amount: int, slippage_bps: int
) -> Swap:
    request = {
        "chainId": node.chain.id,
        "systemName": SYSTEM_NAME,
        "sellToken": sell.address,
        "buyToken": buy.address,
        "sellAmount": str(amount),
        "slippageBps": slippage_bps,
        "taker": router,
        "transferToCaller": False,
    }
    response = await node.services.send("swap_quote", "POST", content=to_json(request))
    reply: _Reply | None = None
    if response.is_success or not _is_refusal(response):
        reply = node.services.parse("swap_quote", _Reply, response)
    if reply is None or not reply.buy_amount:
        raise WetinkError(
            "no_quote",
            f"The swap service found no way to swap {sell.show(amount)} for {buy.symbol} on "
            f"{node.chain.name}.",
            "Use the vault's own asset, which needs no swap, or another token or amount.",
        )
    data = to_bytes(reply.tx.data)
    return Swap(sell, buy, amount, reply.buy_amount, reply.async_swapper, data, reply.expiration)


def _is_refusal(response: httpx.Response) -> bool:
    """Of this trade, which waiting will not cure. Its status for that is not documented."""
    return response.status_code in REFUSALS or bool(NO_ROUTE.search(response.text[:2_000]))


def check_reads(look: ReadSet, swap: Swap) -> list[Read]:
    swappers = look(Read(registry(look), abi.SWAPPER_REGISTRY))
    registered = [Read(swappers, abi.IS_REGISTERED, (swap.swapper,))] if swappers else []
    return [*registered, *price_reads(look.chain)]


def checked(look: ReadSet, swap: Swap, readings: Readings) -> Swap:
    # By the last block: a clock that is a few minutes fast must not make every quote look old.
    if swap.expires_at < readings.head.timestamp + LEAST_QUOTE_SECONDS:
        message = "The swap service sent a quote that has already run out."
        raise WetinkError("quote_expired", message, "Try again.")
    asked = [read for read in check_reads(look, swap) if read.function is abi.IS_REGISTERED]
    trade = Exchange(swap.sell, swap.sell_amount, swap.buy, swap.buy_amount)
    return replace(
        swap,
        registered=readings.get(asked[0]) if asked else None,
        about_price=tuple(price_warnings(look.chain, readings, trade)),
    )


def swap_warnings(swap: Swap) -> Iterator[PlanWarning]:
    if not swap.registered:
        message = f"The swap would run through {swap.swapper}, which the registry does not approve."
        yield warning("swapper_unregistered", "halt", message)
    yield from swap.about_price
