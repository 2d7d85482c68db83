"""Uniswap behind the interface of a swap venue."""

from collections.abc import Mapping
from functools import partial

from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import SpeculativeReads
from planner.config.catalog import Chain
from planner.context import Context
from planner.interfaces.venues import Snapshot
from planner.products.swaps.intents import SwapIntent
from planner.products.swaps.interface import SwapVenue
from planner.venues.uniswap import SPEC, abi
from planner.venues.uniswap.build import build
from planner.venues.uniswap.contracts import missing_settings
from planner.venues.uniswap.quoting import read_market


class Uniswap:
    name = SPEC.name
    errors: Mapping[str, str] = abi.ERRORS

    def __init__(self) -> None:
        self._speculative = SpeculativeReads()

    def swaps_on(self, chain: Chain) -> bool:
        return not missing_settings(chain)

    async def swap_snapshot(self, node: Node, intent: SwapIntent) -> Snapshot:
        market = await read_market(self._speculative, node, intent)
        return Snapshot(market.readings.head, partial(build, market, intent))


def create(_context: Context) -> SwapVenue:
    return Uniswap()
