"""The best path at one block. Once the pools are known, it takes one request."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

from planner.chains.evm.abi.erc20 import ALLOWANCE, BALANCE_OF
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.prices import price_reads
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.products.swaps.intents import SwapIntent
from planner.values import Token
from planner.venues.uniswap import abi
from planner.venues.uniswap.contracts import Contracts, contracts_of
from planner.venues.uniswap.paths import FEE_TIERS, FEE_UNIT, Hop, Path, encode_path, pool_of

# A quote that outruns a pool's liquidity can burn all of a call's gas, and starve the others.
# Together they stay under the 30 million of a block.
QUOTE_GAS = 1_200_000
MOST_QUOTES = 20


@dataclass(frozen=True)
class Quote:
    # Empty for a wrap or an unwrap.
    path: Path
    sold: int
    bought: int

    @property
    def after_fees(self) -> Fraction:
        """The part of the input that the pools do not keep as their fee."""
        return Fraction(prod(Fraction(FEE_UNIT - hop.fee, FEE_UNIT) for hop in self.path))


@dataclass(frozen=True)
class Market:
    chain: Chain
    at: Contracts
    wrapped: Token
    readings: Readings
    has_pools: bool
    # None when no path can fill the whole swap.
    best: Quote | None
    held: int
    allowance: int

    def at_spot(self, quote: Quote) -> int:
        """What the path would pay if the swap did not move its price."""
        amount = quote.sold * quote.after_fees
        for hop in quote.path:
            root = self.readings[Read(pool_of(self.at.factory, hop), abi.SQRT_PRICE)]
            price = Fraction(root, 2**96) ** 2
            amount *= price if hop.sells_token0 else 1 / price
        return int(amount)


async def read_market(speculative: SpeculativeReads, node: Node, intent: SwapIntent) -> Market:
    chain, owner, sell = node.chain, intent.owner, intent.sell
    at = contracts_of(chain)
    balance = Read(sell.address, BALANCE_OF, (owner,))
    allowance = Read(sell.address, ALLOWANCE, (owner, at.router))

    def ask(look: ReadSet) -> tuple[Token | None, list[Path]]:
        look.want(*price_reads(chain), *(() if sell.is_native else (balance, allowance)))
        wrapped = look.token(look(Read(at.router, abi.WRAPPED_COIN)))
        if wrapped is None:
            return None, []
        paths = _candidates(look, at.factory, *_ends(intent, wrapped))
        look.want(*(Read(pool_of(at.factory, hop), abi.SQRT_PRICE) for it in paths for hop in it))
        look.want(*([_quotes_read(at, intent, paths)] if paths else []))
        return wrapped, paths

    look, readings = await speculative.read(node, owner, ask)
    wrapped, paths = ask(look)
    if wrapped is None:
        message = f"{at.router} does not answer as Uniswap's router on {chain.name}."
        raise WetinkError("read_failed", message, "`wetink check` says what is wrong.")
    if len(set(_ends(intent, wrapped))) == 1:
        size = intent.amount or intent.receive or 0
        best: Quote | None = Quote((), size, size)
    else:
        quotes = _whole_fills(at, intent, paths, readings) if paths else ()
        best = min(quotes, key=lambda it: (it.sold, -it.bought, len(it.path)), default=None)
    return Market(
        chain=chain,
        at=at,
        wrapped=wrapped,
        readings=readings,
        has_pools=bool(paths),
        best=best,
        held=readings.head.native_balance if sell.is_native else readings[balance],
        allowance=0 if sell.is_native else readings[allowance],
    )


def _ends(intent: SwapIntent, wrapped: Token) -> tuple[str, str]:
    sell, buy = (wrapped if it.is_native else it for it in (intent.sell, intent.buy))
    return sell.address, buy.address


def _candidates(look: ReadSet, factory: str, sell: str, buy: str) -> list[Path]:
    """Every direct pool, and then the ways through a listed token, by the deepest pools first."""
    if sell == buy:
        return []

    def pools(first: str, second: str) -> list[Hop]:
        hops = (Hop(first, fee, second) for fee in FEE_TIERS)
        depths = {hop: look(Read(pool_of(factory, hop), abi.LIQUIDITY)) for hop in hops}
        return sorted((it for it in depths if depths[it] is not None), key=lambda it: -depths[it])

    ranked: list[tuple[int, Path]] = [(-1, (hop,)) for hop in pools(sell, buy)]
    for via in (it.address for it in look.chain.tokens if it.address not in (sell, buy)):
        pairs = product(enumerate(pools(sell, via)), enumerate(pools(via, buy)))
        ranked += [(i + j, (first, second)) for (i, first), (j, second) in pairs]
    chosen = [path for _, path in sorted(ranked, key=lambda it: it[0])[:MOST_QUOTES]]
    # In an order that depth does not change, so that the last request's guess still holds.
    return sorted(chosen, key=lambda path: (len(path), encode_path(path, exact_output=False)))


def _quotes_read(at: Contracts, intent: SwapIntent, paths: list[Path]) -> Read:
    exact_output = intent.receive is not None
    quote = abi.QUOTE_OUTPUT if exact_output else abi.QUOTE_INPUT
    size = intent.amount or intent.receive
    calls = tuple(
        (at.quoter, QUOTE_GAS, quote.encode(encode_path(path, exact_output=exact_output), size))
        for path in paths
    )
    return Read(at.multicall, abi.CAPPED_CALLS, (calls,))


def _whole_fills(
    at: Contracts, intent: SwapIntent, paths: list[Path], readings: Readings
) -> Iterator[Quote]:
    _, results = readings[_quotes_read(at, intent, paths)]
    for path, (succeeded, _, data) in zip(paths, results, strict=True):
        if succeeded and (answer := abi.QUOTE_INPUT.result(data)):
            other, prices_after, *_ = answer
            if not set(prices_after) & set(abi.PRICE_LIMITS):
                yield Quote(path, intent.amount or other, intent.receive or other)
