"""Plain ERC-4626 vaults behind the venue interface."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from planner.chains.evm.rpc.multicall import Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.warnings import PlanWarning
from planner.interfaces.venues import Snapshot
from planner.products.vaults.erc4626_reads import size_reads, tokens_of
from planner.products.vaults.insights import Insights, Unknown
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Ability, Holdings, VaultState, VaultTokens, VaultVenue
from planner.products.vaults.offers import Offer
from planner.products.vaults.overdraft import with_overdraft
from planner.products.vaults.risk import Liquidity, RiskFacts
from planner.products.vaults.rules import allowances, not_a_vault
from planner.store.share_prices import SharePrices
from planner.values import ZERO_ADDRESS, Call
from planner.venues.erc4626 import SPEC, abi, capacity, reads
from planner.venues.erc4626.build import build
from planner.venues.erc4626.governance import chain_facts
from planner.venues.erc4626.insights import Erc4626Insights
from planner.venues.erc4626.kinds import Kinds, kind_reads
from planner.venues.erc4626.liquidity import liquidity_of
from planner.venues.erc4626.makers.apis import Apis
from planner.venues.erc4626.risk import with_entry


class Erc4626:
    name = SPEC.name
    abilities: Collection[Ability] = ()
    errors: Mapping[str, str] = abi.ERRORS

    def __init__(self, store: SharePrices) -> None:
        self._speculative = SpeculativeReads()
        self._kinds, self._apis = Kinds(), Apis()
        self.insights: Insights = Erc4626Insights(store, self._kinds, self._apis)

    def serves(self, node: Node) -> bool:
        return True

    async def tokens(self, node: Node, vault: str) -> VaultTokens:
        look, ask = self._speculative.recall(node), partial(tokens_of, vault=vault)
        if ask(look) is None:
            look, _ = await self._speculative.read(node, ZERO_ADDRESS, ask)
        return _require(look, vault)

    async def states(
        self, node: Node, vaults: Sequence[str], holder: str | None
    ) -> dict[str, VaultState]:
        def ask(look: ReadSet) -> list[VaultTokens]:
            found = [tokens for vault in vaults if (tokens := tokens_of(look, vault))]
            for tokens in found:
                look.want(*reads.status_reads(tokens.share.address), *size_reads(tokens))
                look.want(*kind_reads(tokens.share.address))
                look.want(*(reads.holding_reads(tokens, holder) if holder else ()))
            return found

        look, readings = await self._speculative.read(node, holder or ZERO_ADDRESS, ask)
        found = {t.share.address: _state(node.chain, t, holder, readings) for t in ask(look)}
        self._kinds.note(node, list(found), readings)
        return found

    async def holdings(self, node: Node, vault: str, holder: str) -> Holdings:
        assets, shares, _ = reads.holding_reads(await self.tokens(node, vault), holder)
        readings = await read_all(node, [assets, shares], holder)
        return Holdings(readings[assets], readings[shares], 0)

    async def snapshot(self, node: Node, intent: VaultIntent) -> Snapshot:
        def ask(look: ReadSet) -> None:
            look.want(*reads.status_reads(intent.vault), *reads.quote_reads(intent))
            if tokens := tokens_of(look, intent.vault):
                look.want(*reads.holding_reads(tokens, intent.owner))

        look, readings = await self._speculative.read(node, intent.owner, ask)
        quote = reads.quote(node.chain, _require(look, intent.vault), intent, readings)
        snapshot = Snapshot(readings.head, partial(build, quote, intent))
        return await with_overdraft(node, intent, quote, snapshot)

    async def shortage(
        self, node: Node, intent: VaultIntent, before: Sequence[Call], block: int
    ) -> PlanWarning | None:
        return await capacity.shortage(node, intent, before, block)

    async def liquidity(
        self, node: Node, vaults: Sequence[VaultTokens], holder: str | None
    ) -> Mapping[str, Liquidity]:
        def ask(look: ReadSet) -> dict[str, Liquidity]:
            return {each.share.address: liquidity_of(look, each, holder) for each in vaults}

        look, _ = await self._speculative.read(node, holder or ZERO_ADDRESS, ask)
        return ask(look)

    async def risk_facts(self, node: Node, vault: VaultTokens) -> RiskFacts:
        address = vault.share.address
        ask, kinds = partial(chain_facts, vault=address), await self._kinds.of(node, [address])
        (look, _), entries = await asyncio.gather(
            self._speculative.read(node, ZERO_ADDRESS, ask), self._apis.entries(node, kinds)
        )
        if address not in entries:
            return ask(look)
        return with_entry(ask(look), entries[address], self._apis[kinds[address]].source)

    async def offers(self, node: Node) -> Sequence[Offer | Unknown]:
        return await self._apis.offers(node)


def _require(look: ReadSet, vault: str) -> VaultTokens:
    if tokens := tokens_of(look, vault):
        return tokens
    raise not_a_vault(look.chain, vault, "an ERC-4626 vault")


def _state(chain: Chain, tokens: VaultTokens, holder: str | None, readings: Readings) -> VaultState:
    vault = tokens.share.address
    total, price = (readings.get(read) for read in size_reads(tokens))
    state = VaultState(tokens, reads.status(chain, vault, readings), total, price)
    if holder is None:
        return state
    assets, shares, _ = (readings.get(read) for read in reads.holding_reads(tokens, holder))
    return replace(
        state,
        holdings=None if None in (assets, shares) else Holdings(assets, shares, 0),
        rewards=(),
        allowances=allowances(readings, [tokens.asset], holder, vault, tokens.share.symbol),
    )


def create(context: Context) -> VaultVenue:
    return Erc4626(context.share_prices)
