"""DefiLlama's past prices, for tokens that have no feed."""

import json
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction

from pydantic import BaseModel, Field

from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain, ServiceName

SERVICE: ServiceName = "coin_prices"
# What it calls each chain. For any other, the chain's own name is tried.
CHAIN_NAMES = {1: "ethereum", 10: "optimism", 137: "polygon", 8453: "base", 42161: "arbitrum"}
TIMES_PER_REQUEST = 100
# It answers with the nearest price that it has, whose time may be far off.
NEAR_SECONDS = 6 * 60 * 60
LEAST_CONFIDENCE = 0.8


class _Price(BaseModel):
    timestamp: int
    price: Decimal = Field(ge=Decimal("1e-18"), le=10**9)
    confidence: float | None = None


class _Coin(BaseModel):
    prices: list[_Price] = Field(max_length=10 * TIMES_PER_REQUEST)


class _Reply(BaseModel):
    coins: dict[str, _Coin]


async def coin_prices(node: Node, token: str, times: Collection[int]) -> dict[int, Fraction]:
    """Leaves out a time for which it has no price that is near and that it trusts."""
    coin, ordered, found = _coin_id(node.chain, token), sorted(times), {}
    for start in range(0, len(ordered), TIMES_PER_REQUEST):
        asked = ordered[start : start + TIMES_PER_REQUEST]
        query = {"coins": json.dumps({coin: asked}, separators=(",", ":"))}
        reply: _Reply = await node.services.ask(
            SERVICE, _Reply, path="/batchHistorical", query=query
        )
        prices = {
            it.timestamp: Fraction(it.price)
            for name, each in reply.coins.items()
            for it in each.prices
            if name.lower() == coin and (it.confidence is None or it.confidence >= LEAST_CONFIDENCE)
        }
        for at in asked if prices else ():
            distance, nearest = min((abs(it - at), it) for it in prices)
            if distance <= NEAR_SECONDS:
                found[at] = prices[nearest]
    return found


def _coin_id(chain: Chain, token: str) -> str:
    return f"{CHAIN_NAMES.get(chain.id, chain.name)}:{token}".lower()
