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
from planner.products.vaults.rules import allowances
from planner.venues.aave import SPEC, abi, quotes, reserves
from planner.venues.aave.build import build
from planner.venues.aave.insights import AaveInsights
from planner.venues.aave.reader import Reader, only, reserves_in
from planner.venues.aave.reserves import Reserve

POOL_NAME = "Aave's Pool"


class Aave:
    name = SPEC.name
    abilities: Collection[Ability] = ()
    errors: Mapping[str, str] = abi.ERRORS

    def __init__(self) -> None:
        self._reader = Reader()
        self.insights: Insights = AaveInsights(self._reader)

    def serves(self, node: Node) -> bool:
        return reserves.POOL in node.chain.contracts

    async def tokens(self, node: Node, vault: str) -> VaultTokens:
        return (await self._reserve(node, vault)).tokens

    async def states(
        self, node: Node, vaults: Sequence[str], holder: str | None
    ) -> dict[str, VaultState]:
        def reads(reserve: Reserve) -> list[Read]:
            if holder is None:
                return reserves.size_reads(reserve)
            held = reserves.holding_reads(reserve, holder)
            return [*reserves.size_reads(reserve), *held, reserves.pool_allowance(reserve, holder)]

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

    async def _reserve(self, node: Node, vault: str) -> Reserve:
        return only(await self._reader.remembered(node, [vault]), node, vault)


def _state(chain: Chain, reserve: Reserve, holder: str | None, readings: Readings) -> VaultState:
    tokens, index = reserve.tokens, readings.get(reserve.ask(abi.INDEX))
    price = None if index is None else tokens.priced_shares * index // abi.RAY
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


def create(_context: Context) -> VaultVenue:
    return Aave()
