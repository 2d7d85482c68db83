"""A price that no quote service had a hand in: a token's peg, and Chainlink's feed for the coin."""

from fractions import Fraction

from planner.chains.evm.abi.codec import Function
from planner.chains.evm.abi.erc20 import DECIMALS
from planner.chains.evm.rpc.multicall import Head, Read, Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.config.policy_values import USD_DECIMALS
from planner.values import Token

LATEST_ROUND = Function("latestRoundData()", "(uint80,int256,uint256,uint256,uint80)")
# The feeds' heartbeats are not known to us; none is expected to be slower than daily.
STALE_SECONDS = 25 * 60 * 60


def price_reads(chain: Chain) -> list[Read]:
    feed = chain.contracts.get("native_usd_feed")
    return [Read(feed, LATEST_ROUND), Read(feed, DECIMALS)] if feed else []


async def read_price(node: Node, token: Token) -> Readings:
    """Only the chain's coin needs its feed read."""
    if _peg(node.chain, token) == "native":
        return await read_all(node, price_reads(node.chain))
    return Readings(Head(0, 0, 0), {}, {})


def usd_value(
    chain: Chain, readings: Readings | None, token: Token, amount: int | None
) -> int | None:
    """In units of `USD_DECIMALS`, by way of any token that is pegged to the dollar."""
    pegged = next((each.as_token() for each in chain.tokens if each.peg == "usd"), None)
    if pegged is None or not amount:
        return 0 if amount == 0 else None
    if token.address != pegged.address:
        amount = convert(chain, readings, amount, token, pegged) if readings else None
    return None if amount is None else int(amount * 10**USD_DECIMALS // 10**pegged.decimals)


def convert(chain: Chain, readings: Readings, amount: int, sell: Token, buy: Token) -> int | None:
    """What an amount of one token is worth in another; None without a price for both."""
    sell_peg, buy_peg = _peg(chain, sell), _peg(chain, buy)
    if sell_peg is None or buy_peg is None:
        return None
    rate = Fraction(1)
    if sell_peg != buy_peg:
        coin = _coin_in_usd(chain, readings)
        if coin is None:
            return None
        rate = coin if sell_peg == "native" else 1 / coin
    return int(amount * rate * Fraction(10**buy.decimals, 10**sell.decimals))


def _peg(chain: Chain, token: Token) -> str | None:
    listed = chain.token(token.address)
    return "native" if token.is_native else listed.peg if listed else None


def _coin_in_usd(chain: Chain, readings: Readings) -> Fraction | None:
    answers = [readings.get(read) for read in price_reads(chain)]
    if not answers or None in answers:
        return None
    (_, price, _, updated_at, _), decimals = answers
    if price <= 0 or readings.head.timestamp - updated_at > STALE_SECONDS:
        return None
    return Fraction(price, 10**decimals)
