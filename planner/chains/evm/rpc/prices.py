"""A price that no quote service had a hand in: Chainlink's feeds, and else a token's peg."""

from fractions import Fraction

from planner.chains.evm.abi.codec import Function
from planner.chains.evm.abi.erc20 import DECIMALS
from planner.chains.evm.rpc.multicall import Read, Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.config.policy_values import USD_DECIMALS
from planner.core.head import Head
from planner.values import BPS, Token

LATEST_ROUND = Function("latestRoundData()", "(uint80,int256,uint256,uint256,uint80)")
# The feeds' heartbeats are not known to us; none is expected to be slower than daily.
STALE_SECONDS = 25 * 60 * 60
# A feed hides a move of up to 0.3% until its heartbeat, so less than this is noise.
PEG_BAND_BPS = 50
# After an outage of a rollup's sequencer, its feeds need time to catch up.
SEQUENCER_GRACE_SECONDS = 60 * 60
NO_READINGS = Readings(Head(0, 0, 0), {}, {})


def price_reads(chain: Chain) -> list[Read]:
    feeds = [chain.contracts.get("native_usd_feed"), *(each.usd_feed for each in chain.tokens)]
    reads = [Read(feed, it) for feed in feeds if feed for it in (LATEST_ROUND, DECIMALS)]
    sequencer = chain.contracts.get("sequencer_feed")
    return [*reads, Read(sequencer, LATEST_ROUND)] if sequencer else reads


async def read_price(node: Node, token: Token) -> Readings:
    """For the policy, which counts a stablecoin as a dollar: a lost peg must loosen no limit."""
    if peg_of(node.chain, token) != "usd" and feed_of(node.chain, token):
        return await read_all(node, price_reads(node.chain))
    return NO_READINGS


def usd_value(
    chain: Chain, readings: Readings | None, token: Token, amount: int | None
) -> int | None:
    """In units of `USD_DECIMALS`."""
    if not amount:
        return amount
    price = _usd_price(chain, readings or NO_READINGS, token)
    return None if price is None else int(amount * price * 10**USD_DECIMALS / 10**token.decimals)


def convert(chain: Chain, readings: Readings, amount: int, sell: Token, buy: Token) -> int | None:
    """What an amount of one token is worth in another; None without a price for both."""
    if peg_of(chain, sell) == peg_of(chain, buy) == "native" and (
        feed_of(chain, sell) == feed_of(chain, buy)
    ):
        rate = Fraction(1)
    else:
        sold, bought = (_usd_price(chain, readings, each) for each in (sell, buy))
        if sold is None or bought is None:
            return None
        rate = sold / bought
    return int(amount * rate * Fraction(10**buy.decimals, 10**sell.decimals))


def lost_peg(chain: Chain, readings: Readings, token: Token) -> Fraction | None:
    """A stablecoin's price in dollars, if its feed shows that it is no longer worth one."""
    price = _feed_price(chain, readings, token) if peg_of(chain, token) == "usd" else None
    return price if price and abs(price - 1) * BPS > PEG_BAND_BPS else None


def price_doubt(chain: Chain, readings: Readings, token: Token) -> str | None:
    """Why the token's price cannot vouch for a swap, as a clause."""
    if feed_of(chain, token) is None:
        return None if peg_of(chain, token) else f"{token.symbol} has no price feed"
    if _feed_price(chain, readings, token) is not None:
        return None
    return sequencer_doubt(chain, readings) or f"the {token.symbol} feed gives no recent price"


def sequencer_doubt(chain: Chain, readings: Readings) -> str | None:
    """Why no feed on this rollup can be trusted now, as a clause."""
    if (feed := chain.contracts.get("sequencer_feed")) is None:
        return None
    _, down, since, _, _ = readings.get(Read(feed, LATEST_ROUND)) or (0,) * 5
    if not since:
        return f"it is not known whether {chain.name} is running normally"
    if down or readings.head.timestamp - since < SEQUENCER_GRACE_SECONDS:
        return f"{chain.name} has had an outage within the last hour"
    return None


def _usd_price(chain: Chain, readings: Readings, token: Token) -> Fraction | None:
    if peg_of(chain, token) == "usd":
        return lost_peg(chain, readings, token) or Fraction(1)
    return _feed_price(chain, readings, token)


def peg_of(chain: Chain, token: Token) -> str | None:
    listed = chain.token(token.address)
    return "native" if token.is_native else listed.peg if listed else None


def feed_of(chain: Chain, token: Token) -> str | None:
    if (listed := chain.token(token.address)) and listed.usd_feed:
        return listed.usd_feed
    # A bridged coin falls with the one behind it. A failure of its bridge stays unseen.
    if listed and listed.usdc == "bridged" and chain.usdc:
        return feed_of(chain, chain.usdc)
    return chain.contracts.get("native_usd_feed") if peg_of(chain, token) == "native" else None


def _feed_price(chain: Chain, readings: Readings, token: Token) -> Fraction | None:
    if (feed := feed_of(chain, token)) is None or sequencer_doubt(chain, readings):
        return None
    latest, decimals = (readings.get(Read(feed, each)) for each in (LATEST_ROUND, DECIMALS))
    if latest is None or decimals is None:
        return None
    _, price, _, updated_at, _ = latest
    if price <= 0 or readings.head.timestamp - updated_at > STALE_SECONDS:
        return None
    return Fraction(price, 10**decimals)
