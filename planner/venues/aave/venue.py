"""Aave's reserves behind the venue interface."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from planner.chains.evm.rpc.multicall import Read, Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.context import Context
from planner.interfaces.venues import Snapshot
from planner.products.vaults.insights import Insights
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Ability, Holdings, VaultState, VaultTokens, VaultVenue
from planner.products.vaults.ledger_events import Book
from planner.products.vaults.risk import Liquidity, RiskFacts
from planner.products.vaults.rules import allowances
from planner.products.vaults.sampled import Sampled
from planner.store.share_prices import SharePrices
from planner.venues.aave import SPEC, abi, quotes, reserves
from planner.venues.aave.books import read_books
from planner.venues.aave.build import build
from planner.venues.aave.insights import AaveInsights
from planner.venues.aave.reader import Reader, only, reserves_in
from planner.venues.aave.reserves import Reserve
from planner.venues.aave.risk import read_facts, read_liquidity

POOL_NAME = "Aave's Pool"


class Aave:
    name = SPEC.name
    abilities: Collection[Ability] = ()
    errors: Mapping[str, str] = abi.ERRORS

    def __init__(self, store: SharePrices) -> None:
        self._reader = Reader()
        self.insights: Insights = AaveInsights(self._reader, Sampled(store))

    def serves(self, node: Node) -> bool:
        return reserves.POOL in node.chain.contracts

    async def tokens(self, node: Node, vault: str) -> VaultTokens:
        return (await self._reserve(node, vault)).tokens

    async def states(
        self, node: Node, vaults: Sequence[str], holder: str | None
    ) -> dict[str, VaultState]:
        def reads(reserve: Reserve) -> list[Read]:
            size = [*reserves.size_reads(reserve), reserves.price_read(reserve)]
            if holder is None:
                return size
            held = reserves.holding_reads(reserve, holder)
            return [*size, *held, reserves.pool_allowance(reserve, holder)]

        found, readings = await self._reader.reserves(node, vaults, reads)
        return {each.vault: _state(node.chain, each, holder, readings) for each in found}

    async def holdings(self, node: Node, vault: str, holder: str) -> Holdings:
        reserve = await self._reserve(node, vault)
        readings = await read_all(node, reserves.holding_reads(reserve, holder), holder)
        return reserves.holdings(reserve, holder, readings)

    async def snapshot(self, node: Node, intent: VaultIntent) -> Snapshot:
        ask = partial(quotes.ask, intent=intent)
        look, readings = await self._reader.read(node, intent.owner, ask)
        reserve = only(reserves_in(look, [intent.vault]), node, intent.vault)
        quote = quotes.quote(look, readings, reserve, intent)
        return Snapshot(readings.head, partial(build, quote, intent))

    async def books(
        self, node: Node, states: Sequence[VaultState], holder: str
    ) -> Mapping[str, Book]:
        vaults = [each.tokens.share.address for each in states]
        return await read_books(self._reader, node, vaults, holder)

    async def liquidity(
        self, node: Node, vaults: Sequence[VaultTokens], holder: str | None
    ) -> Mapping[str, Liquidity]:
        addresses = [each.share.address for each in vaults]
        return await read_liquidity(self._reader, node, addresses, holder)

    async def risk_facts(self, node: Node, vault: VaultTokens) -> RiskFacts:
        return await read_facts(self._reader, node, vault.share.address)

    async def _reserve(self, node: Node, vault: str) -> Reserve:
        return only(await self._reader.remembered(node, [vault]), node, vault)


def _state(chain: Chain, reserve: Reserve, holder: str | None, readings: Readings) -> VaultState:
    tokens, price = reserve.tokens, readings.get(reserves.price_read(reserve))
    state = VaultState(tokens, reserve.status(chain), reserves.supplied(reserve, readings), price)
    if holder is None:
        return state
    answered = None not in map(readings.get, reserves.holding_reads(reserve, holder))
    return replace(
        state,
        holdings=reserves.holdings(reserve, holder, readings) if answered else None,
        rewards=(),
        allowances=allowances(readings, [tokens.asset], holder, reserve.pool, POOL_NAME),
    )


def create(context: Context) -> VaultVenue:
    return Aave(context.share_prices)
