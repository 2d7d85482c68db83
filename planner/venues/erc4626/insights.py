"""A plain vault's figures: from its maker's API where it has one, and else from its share price."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.errors import WetinkError, or_error
from planner.products.vaults.insights import (
    DAY_SECONDS,
    FeeRates,
    PricePoint,
    Spread,
    Trail,
    Unknown,
    Yield,
)
from planner.products.vaults.interface import VaultTokens
from planner.products.vaults.sampled import Sampled
from planner.store.share_prices import SharePrices
from planner.values import ZERO_ADDRESS
from planner.venues.erc4626.governance import chain_fees
from planner.venues.erc4626.kinds import Kind, Kinds
from planner.venues.erc4626.makers.apis import Apis
from planner.venues.erc4626.old_blocks import read_older
from planner.venues.erc4626.trail import recent_trail


class Erc4626Insights:
    def __init__(self, store: SharePrices, kinds: Kinds, apis: Apis) -> None:
        self._kinds, self._apis = kinds, apis
        self._sampled = Sampled(store, read_older)
        self._speculative = SpeculativeReads()

    async def yields(
        self, node: Node, vaults: Sequence[VaultTokens]
    ) -> Mapping[str, Yield | Unknown]:
        kinds = await self._kinds.of(node, [each.share.address for each in vaults])
        found: dict[str, Yield | Unknown] = {}
        lacks: dict[str, str] = {}
        for vault, entry in (await self._apis.entries(node, kinds)).items():
            if isinstance(entry, Unknown):
                lacks[vault] = entry.reason
            elif entry.earns is None:
                lacks[vault] = f"{self._apis[kinds[vault]].source} has no usable rate for it."
            else:
                found[vault] = entry.earns
        rest = [each for each in vaults if each.share.address not in found]
        own = await or_error(self._sampled.yields(node, rest))
        for vault in (each.share.address for each in rest):
            earns = Unknown.after(own) if isinstance(own, WetinkError) else own[vault]
            if vault not in lacks:
                found[vault] = earns
            elif isinstance(earns, Unknown):
                found[vault] = replace(earns, reason=f"{lacks[vault]} {earns.reason}")
            else:
                found[vault] = replace(earns, gap=lacks[vault])
        return found

    async def fees(self, node: Node, vaults: Sequence[str]) -> Mapping[str, FeeRates | Unknown]:
        kinds = await self._kinds.of(node, vaults)
        stating = [vault for vault in vaults if kinds[vault] is not Kind.OTHER]
        if not stating:
            return {}

        def ask(look: ReadSet) -> dict[str, FeeRates | None]:
            return {vault: chain_fees(look, vault) for vault in stating}

        look, _ = await self._speculative.read(node, ZERO_ADDRESS, ask)
        found = ask(look)
        entries = await self._apis.entries(node, {it: kinds[it] for it in stating if not found[it]})
        found |= {it: entry.fees for it, entry in entries.items() if not isinstance(entry, Unknown)}
        return {it: fees or Unknown("The vault does not give them.") for it, fees in found.items()}

    async def spread(self, node: Node, vault: VaultTokens) -> Spread | None:
        address = vault.share.address
        if (api := self._apis.get((await self._kinds.of(node, [address]))[address])) is None:
            return None
        return Spread(await api.destinations(node, address), None, api.source)

    async def prices(self, node: Node, vault: VaultTokens, days: int) -> Sequence[PricePoint]:
        address = vault.share.address
        if (api := self._apis.get((await self._kinds.of(node, [address]))[address])) is None:
            return await self._sampled.prices(node, vault, days)
        theirs = await or_error(api.prices(node, vault))
        if isinstance(theirs, WetinkError):
            lack = theirs.message
        else:
            start = node.now() - days * DAY_SECONDS
            points = [each for each in theirs if each.timestamp >= start - start % DAY_SECONDS]
            if len(points) > 1:
                return points
            lack = f"{api.source} has no usable prices for those days."
        own = await or_error(self._sampled.prices(node, vault, days))
        if isinstance(own, WetinkError):
            raise WetinkError(own.code, f"{lack} {own.message}", own.hint)
        return [replace(each, gap=lack) for each in own]

    async def trail(self, node: Node, vaults: Sequence[str], holder: str) -> Trail:
        return await recent_trail(node, vaults, holder)
