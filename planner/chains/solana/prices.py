"""What SOL and the listed tokens are worth in dollars. SOL's price is DefiLlama's."""

from decimal import Decimal
from fractions import Fraction
from functools import partial
from math import ceil

from pydantic import BaseModel

from planner.chains.solana.node import SolanaNode
from planner.config.catalog import Chain, ServiceName
from planner.config.policy_values import DOLLAR
from planner.values import Token

SERVICE: ServiceName = "coin_prices"
COIN = "coingecko:solana"
# Its prices are some minutes old, and without a newer one it gives one that is hours old.
STALE_SECONDS = 30 * 60
LEAST_CONFIDENCE = 0.8
# Outside these the service is at fault, and a price that is too low would loosen every limit.
LEAST_USD, MOST_USD = 1, 100_000


class _Quote(BaseModel):
    price: Decimal
    timestamp: float
    confidence: float | None = None


class _Reply(BaseModel):
    coins: dict[str, _Quote]


async def in_dollars(node: SolanaNode, token: Token, units: int) -> int | None:
    """Rounded up, so that no limit is loosened. An error says why SOL has no price just now."""
    if not units:
        return 0
    if (peg := _peg(node.chain, token)) is None:
        return None
    price = Fraction(1)
    if peg == "native":
        price = await node.prices.get(COIN, node.now(), partial(_read_price, node))
    return ceil(price * Fraction(units * DOLLAR, 10**token.decimals))


def price_source(chain: Chain, token: Token) -> str | None:
    return "DefiLlama" if _peg(chain, token) == "native" else None


def _peg(chain: Chain, token: Token) -> str | None:
    listed = chain.token(token.address)
    return "native" if token.is_native else listed.peg if listed else None


async def _read_price(node: SolanaNode) -> Fraction:
    reply: _Reply = await node.services.ask(SERVICE, _Reply, path=f"/prices/current/{COIN}")
    refused, coin = partial(node.services.failed, SERVICE), node.chain.native_symbol
    if (quote := reply.coins.get(COIN)) is None:
        raise refused(f"has no price for {coin}")
    # Each test is written so that what is not a number fails it.
    if not abs(node.now() - quote.timestamp) <= STALE_SECONDS:
        raise refused(f"has no price for {coin} from the last {STALE_SECONDS // 60} minutes")
    if not (quote.confidence is None or quote.confidence >= LEAST_CONFIDENCE):
        raise refused(f"is not confident of its price for {coin}")
    if not LEAST_USD <= quote.price <= MOST_USD:
        raise refused(f"gave a price for {coin} that is not between ${LEAST_USD} and ${MOST_USD:,}")
    return Fraction(quote.price)
