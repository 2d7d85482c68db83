"""What belongs to no venue: Multicall3, tokens, prices and the fee oracle."""

from collections.abc import Iterator
from functools import partial

from planner.chains.evm.abi.erc20 import DECIMALS, SYMBOL
from planner.chains.evm.rpc.fees import ENVELOPE_BYTES, L1_FEE_UPPER_BOUND
from planner.chains.evm.rpc.multicall import BLOCK_TIME, Read, read_all
from planner.chains.evm.rpc.prices import LATEST_ROUND, STALE_SECONDS, sequencer_doubt
from planner.config.catalog import ListedToken
from planner.interfaces.probes import DoubtError, Probe, Site
from planner.products.earnings.coin_prices import SERVICE, coin_prices
from planner.products.vaults.insights import DAY_SECONDS
from planner.text import clean, rounded


async def multicall(site: Site) -> str:
    await site.code(site.chain.multicall, "multicall")
    readings = await read_all(site.node, [])
    return f"{site.chain.multicall} answers, at block {readings.head.number}."


def probes(site: Site) -> Iterator[Probe]:
    for token in site.chain.tokens:
        yield Probe(f"token {token.symbol}", partial(_token, site, token))
    if feed := site.chain.contracts.get("native_usd_feed"):
        coin, setting = site.chain.native_symbol, "contracts.native_usd_feed"
        yield Probe("price feed", partial(_feed, site, feed, coin, setting))
    for token in site.chain.tokens:
        if feed := token.usd_feed:
            yield Probe(f"{token.symbol} feed", partial(_feed, site, feed, token.symbol, "tokens"))
    if feed := site.chain.contracts.get("sequencer_feed"):
        yield Probe("sequencer feed", partial(_sequencer, site, feed))
    if oracle := site.chain.contracts.get("l1_fee_oracle"):
        yield Probe("L1 fee oracle", partial(_oracle, site, oracle))
    if SERVICE in site.chain.services and site.chain.tokens:
        yield site.api(SERVICE, partial(_past_price, site, site.chain.tokens[0]), node=False)


async def _token(site: Site, token: ListedToken) -> str:
    symbol, decimals = await site.ask(token.address, "tokens", SYMBOL, DECIMALS)
    if decimals != token.decimals:
        raise site.wrong(
            f"{token.address} has {decimals} decimals, not {token.decimals}.", "tokens"
        )
    # A bridged coin may call itself what the native one does.
    if not (token.usdc == "bridged" and symbol == "USDC"):
        site.require_symbol(token.address, token.symbol, symbol, "tokens")
    return f"{token.address} is {clean(symbol, 32)}, with {decimals} decimals."


async def _feed(site: Site, feed: str, symbol: str, setting: str) -> str:
    clock = Read(site.chain.multicall, BLOCK_TIME)
    latest, decimals, now = await site.ask(feed, setting, LATEST_ROUND, DECIMALS, clock)
    _, price, _, updated_at, _ = latest
    if price <= 0:
        raise site.wrong(f"{feed} gives no price.", setting)
    if (age := now - updated_at) > STALE_SECONDS:
        raise site.wrong(f"{feed} was last updated {age // 3600} hours ago.", setting)
    return f"{feed} prices {symbol} at ${rounded(price, decimals)}."


async def _sequencer(site: Site, feed: str) -> str:
    await site.ask(feed, "contracts.sequencer_feed", LATEST_ROUND)
    if doubt := sequencer_doubt(site.chain, await read_all(site.node, [Read(feed, LATEST_ROUND)])):
        raise DoubtError(f"No price feed is trusted, since {doubt}.", "Check again in an hour.")
    return f"{feed} says that the sequencer is up."


async def _oracle(site: Site, oracle: str) -> str:
    question = Read(oracle, L1_FEE_UPPER_BOUND, (ENVELOPE_BYTES,))
    await site.ask(oracle, "contracts.l1_fee_oracle", question)
    return f"{oracle} quotes a fee."


async def _past_price(site: Site, token: ListedToken) -> str:
    yesterday = site.node.now() - DAY_SECONDS
    if not (prices := await coin_prices(site.node, token.address, [yesterday])):
        raise DoubtError(
            f"The {SERVICE} service has no price for {token.symbol} a day ago.",
            "Earnings and statements will lack dollars for tokens that have no feed.",
        )
    return f"priced {token.symbol} at ${rounded(int(prices[yesterday] * 10**6), 6)} a day ago."
