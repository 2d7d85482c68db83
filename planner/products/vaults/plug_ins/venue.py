"""A plug-in's adapter behind the interface of a vault venue."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import EntryPoint

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.warnings import warning
from planner.errors import WetinkError
from planner.interfaces.venues import Snapshot
from planner.products.vaults.insights import FeeRates, Insights, PricePoint, Trail, Unknown, Yield
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Ability, Holdings, VaultState, VaultTokens, VaultVenue
from planner.products.vaults.plug_ins.build import Quote, build
from planner.products.vaults.plug_ins.loading import load_adapter
from planner.products.vaults.plug_ins.reads import PinnedVault, UnansweredError, pin
from planner.products.vaults.plug_ins.trial import try_call
from planner.products.vaults.rules import (
    allowance_read,
    allowances,
    balance_read,
    impact_warnings,
    status_warnings,
)
from planner.products.vaults.sampled import Sampled
from planner.store.share_prices import SharePrices
from planner.values import ZERO_ADDRESS


class PlugInVenue:
    abilities: Collection[Ability] = ()

    def __init__(self, entry_point: EntryPoint, store: SharePrices) -> None:
        self.name, self._adapter = entry_point.name.lower(), load_adapter(entry_point)
        self.errors = self._adapter.errors
        self.insights: Insights = PlugInInsights(self, Sampled(store))

    def serves(self, node: Node) -> bool:
        return any(vault.venue == self.name for vault in node.chain.vaults)

    async def pinned(self, node: Node, vault: str, account: str = ZERO_ADDRESS) -> PinnedVault:
        return await pin(self.name, self._adapter, node, vault, account)

    async def tokens(self, node: Node, vault: str) -> VaultTokens:
        return await (await self.pinned(node, vault)).tokens()

    async def states(
        self, node: Node, vaults: Sequence[str], holder: str | None
    ) -> dict[str, VaultState]:
        found = {}

        async def read(vault: str) -> None:
            try:
                found[vault] = await _state(
                    await self.pinned(node, vault, holder or ZERO_ADDRESS), holder
                )
            except WetinkError as error:
                if error.code not in ("not_a_vault", "read_failed"):
                    raise

        await asyncio.gather(*map(read, vaults))
        return found

    async def holdings(self, node: Node, vault: str, holder: str) -> Holdings:
        pinned = await self.pinned(node, vault, holder)
        return await _holdings(pinned, await pinned.tokens(), holder)

    async def snapshot(self, node: Node, intent: VaultIntent) -> Snapshot:
        vault = await self.pinned(node, intent.vault, intent.owner)
        tokens, status, router = await asyncio.gather(
            vault.tokens(), vault.status(), vault.router()
        )
        if (tokens.asset.address, tokens.asset.decimals, tokens.share.decimals) != (
            intent.asset.address,
            intent.asset.decimals,
            intent.share.decimals,
        ):
            message = "The vault's asset or decimals have changed since this was drafted."
            raise WetinkError("vault_changed", message, "Tell the user.")
        spent = intent.asset if intent.action == "deposit" else intent.share
        allowed = allowance_read(spent, intent.owner, router)
        holdings, readings = await asyncio.gather(
            _holdings(vault, tokens, intent.owner), vault.read_all(allowed)
        )
        warnings, preview = list(status_warnings(status, intent)), None
        try:
            preview, middle = await _preview(vault, tokens, intent)
            warnings += impact_warnings(intent, preview, middle)
        except UnansweredError as error:
            message = f"The vault gives no price for this. {error.message}"
            warnings.append(warning("no_quote", "halt", message))
        quote = Quote(router, holdings, readings[allowed], preview, tuple(warnings))
        await try_call(vault, quote, intent)
        return Snapshot(vault.head, partial(build, vault, quote, intent))


class PlugInInsights:
    """An adapter gives a rate at most. The rest is from Wetink's own samples."""

    def __init__(self, venue: PlugInVenue, sampled: Sampled) -> None:
        self._venue, self._sampled = venue, sampled

    async def yields(
        self, node: Node, vaults: Sequence[VaultTokens]
    ) -> Mapping[str, Yield | Unknown]:
        own = await self._sampled.yields(node, vaults)

        async def of(vault: str) -> Yield | Unknown:
            rate, source = await (await self._venue.pinned(node, vault)).apy(), self._source
            if rate is not None:
                return Yield(rate, None, source)
            return (
                own[vault] if isinstance(own[vault], Yield) else Unknown(f"{source} gives no rate.")
            )

        addresses = [each.share.address for each in vaults]
        return dict(zip(addresses, await asyncio.gather(*map(of, addresses)), strict=True))

    async def fees(self, node: Node, vaults: Sequence[str]) -> Mapping[str, FeeRates | Unknown]:
        return {}

    async def spread(self, node: Node, vault: VaultTokens) -> None:
        return None

    async def prices(self, node: Node, vault: VaultTokens, days: int) -> Sequence[PricePoint]:
        return await self._sampled.prices(node, vault, days)

    async def trail(self, node: Node, vaults: Sequence[str], holder: str) -> Trail:
        return Trail([], complete=False, note=f"{self._source} gives no history.")

    @property
    def _source(self) -> str:
        return f"The plug-in {self._venue.name}"


async def _preview(
    vault: PinnedVault, tokens: VaultTokens, intent: VaultIntent
) -> tuple[int, int | None]:
    """The quote, and the same conversion at the price of a share."""
    price = await vault.price(tokens)
    if intent.shares is not None:
        return await vault.to_assets(intent.shares), intent.shares * price // tokens.priced_shares
    assets = intent.amount or 0
    middle = assets * tokens.priced_shares // price if price else None
    if intent.action == "deposit":
        return await vault.to_shares(assets), middle
    return await vault.shares_paying(assets, tokens), middle


async def _holdings(vault: PinnedVault, tokens: VaultTokens, holder: str) -> Holdings:
    assets, shares = (balance_read(each.address, holder) for each in (tokens.asset, tokens.share))
    readings = await vault.read_all(assets, shares)
    return Holdings(readings[assets], readings[shares], 0)


async def _state(vault: PinnedVault, holder: str | None) -> VaultState:
    tokens = await vault.tokens()
    status, size, router = await asyncio.gather(vault.status(), vault.size(tokens), vault.router())
    state = VaultState(tokens, status, *size)
    if holder is None:
        return state
    both = [tokens.asset, tokens.share]
    holdings, readings = await asyncio.gather(
        _holdings(vault, tokens, holder),
        vault.read_all(*(allowance_read(each, holder, router) for each in both)),
    )
    name = tokens.share.symbol + ("" if router == vault.address else "'s router")
    granted = allowances(readings, both, holder, router, name)
    return replace(state, holdings=holdings, rewards=(), allowances=granted)


def create(entry_point: EntryPoint, context: Context) -> VaultVenue:
    return PlugInVenue(entry_point, context.share_prices)
