"""Autopools' yields, fees, allocations and history, from their APIs and the Lens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.products.vaults.insights import FeeRates, PricePoint, Spread, Trail, Unknown, Yield
from planner.products.vaults.interface import VaultTokens
from planner.venues.autopools import api, lens


class AutopoolInsights:
    async def yields(
        self, node: Node, vaults: Sequence[VaultTokens]
    ) -> Mapping[str, Yield | Unknown]:
        known = await api.pool_yields(node)

        def of(vault: VaultTokens) -> Yield | Unknown:
            if (earns := known.get(vault.share.address)) is None:
                return Unknown("The APR service has no usable figure for this pool.")
            return replace(earns, lacks_rewards=vault.stakes and earns.rewards is None)

        return {each.share.address: of(each) for each in vaults}

    async def fees(self, node: Node, vaults: Sequence[str]) -> Mapping[str, FeeRates | Unknown]:
        known = await lens.pool_fees(node)
        return {pool: known.get(pool, Unknown("The Lens does not give them.")) for pool in vaults}

    async def spread(self, node: Node, vault: VaultTokens) -> Spread:
        return await lens.pool_spread(node, vault.share.address, vault.asset)

    async def prices(self, node: Node, vault: VaultTokens, days: int) -> Sequence[PricePoint]:
        if points := await api.pool_days(node, vault, days):
            return points
        raise WetinkError("read_failed", "The subgraph has no days for this pool.")

    async def trail(self, node: Node, vaults: Sequence[str], holder: str) -> Trail:
        return await api.balance_changes(node, holder)
