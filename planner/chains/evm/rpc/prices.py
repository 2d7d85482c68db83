"""A price that no quote service had a hand in: a token's peg, and Chainlink's feed for the coin."""

from fractions import Fraction

from planner.chains.evm.abi.codec import Function
from planner.chains.evm.abi.erc20 import DECIMALS
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.config.catalog import Chain
from planner.values import Token

LATEST_ROUND = Function("latestRoundData()", "(uint80,int256,uint256,uint256,uint80)")
# The feeds' heartbeats are not known to us; none is expected to be slower than daily.
STALE_SECONDS = 25 * 60 * 60


def price_reads(chain: Chain) -> list[Read]:
    feed = chain.contracts.get("native_usd_feed")
    return [Read(feed, LATEST_ROUND), Read(feed, DECIMALS)] if feed else []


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
