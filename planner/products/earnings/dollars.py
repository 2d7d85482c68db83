"""Tokens in dollars at given times on one chain, and where each price came from."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable
from fractions import Fraction

from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.prices import PEG_BAND_BPS, _feed, _peg
from planner.config.policy_values import USD_DECIMALS
from planner.context import Context
from planner.errors import WetinkError
from planner.products.earnings.causes import with_cause
from planner.products.earnings.coin_prices import NEAR_SECONDS, coin_prices
from planner.products.earnings.feed_rounds import feed_prices
from planner.products.earnings.interface import InStatements
from planner.products.vaults.reads.scan import gap
from planner.store.ledger import PastPrices, Quote
from planner.toolkit.common import Gap
from planner.values import BPS, Token

FEED, API = "Chainlink", "DefiLlama"
PEG, CHECKED_PEG = "$1 peg", "$1 peg, checked by Chainlink"


class Dollars:
    def __init__(self, context: Context, node: Node) -> None:
        self._context, self._node = context, node
        self._quotes: dict[tuple[str, int], Quote] = {}
        self._problems: dict[str, str] = {}
        # Of the prices that `value` was asked for: each token's sources, and those it lacked.
        self.sources: dict[str, set[str]] = defaultdict(set)
        self._unpriced: dict[str, Token] = {}

    async def load(self, wanted: Iterable[tuple[Token, int]], lasting: Collection[int]) -> None:
        """`lasting` are the times of transactions, whose prices are worth storing."""
        times = defaultdict(set)
        for token, at in wanted:
            # No source prices one id of an ERC-1155 ledger.
            if token.id is None:
                times[token].add(at)
        await asyncio.gather(*(self._load(token, its, lasting) for token, its in times.items()))

    def source(self, token: Token, at: int) -> str | None:
        quote = self._quotes.get((token.key, at))
        return quote[1] if quote else None

    def value(self, token: Token, amount: int, at: int) -> int | None:
        """In units of `USD_DECIMALS`."""
        if not amount:
            return 0
        if (quote := self._quotes.get((token.key, at))) is None:
            self._unpriced[token.key] = token
            return None
        self.sources[token.symbol].add(quote[1])
        return int(amount * quote[0] * 10**USD_DECIMALS / 10**token.decimals)

    @property
    def gaps(self) -> list[Gap]:
        return [
            gap(
                self._node.chain,
                f"{token.symbol} has no dollar price for the time in question. {why}",
            )
            for key, token in self._unpriced.items()
            for why in [self._problems.get(key, "No price source covers it then.")]
        ]

    async def _load(self, token: Token, times: set[int], lasting: Collection[int]) -> None:
        store = PastPrices(self._context.database, self._node.chain.id, token.address)
        known = await store.load()
        new = await self._ask(token, times - known.keys())
        # Until then a nearer price may yet appear.
        settled = self._node.now() - NEAR_SECONDS
        await store.save(
            {at: it for at, it in new.items() if at in lasting and at < settled and it[1] != PEG}
        )
        self._quotes |= {(token.key, at): quote for at, quote in (known | new).items()}

    async def _ask(self, token: Token, times: set[int]) -> dict[int, Quote]:
        node, pegged = self._node, self._is_dollar(token)
        found: dict[int, Quote] = {}
        try:
            if times and (feed := _feed(node.chain, token)):
                for at, price in (await feed_prices(node, feed, times)).items():
                    holds = pegged and abs(price - 1) * BPS <= PEG_BAND_BPS
                    found[at] = (Fraction(1), CHECKED_PEG) if holds else (price, FEED)
        except WetinkError:
            self._problems[token.key] = "Its price feed could not be read."
        if pegged:
            return dict.fromkeys(times, (Fraction(1), PEG)) | found
        wrapped = (it.address for it in node.chain.tokens if it.peg == "native")
        address = next(wrapped, token.address) if token.is_native else token.address
        try:
            reported = await coin_prices(node, address, times - found.keys())
        except WetinkError as error:
            self._problems[token.key], reported = with_cause(f"{API} gave none.", error), {}
        return found | {at: (price, API) for at, price in reported.items()}

    def _is_dollar(self, token: Token) -> bool:
        chain, venues = self._node.chain, self._context.venues.values()
        return _peg(chain, token) == "usd" or any(
            token.address in it.dollar_tokens(chain)
            for it in venues
            if isinstance(it, InStatements)
        )
