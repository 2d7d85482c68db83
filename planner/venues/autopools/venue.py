"""Autopools behind the venue interface."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from planner.chains.evm.rpc.multicall import Readings
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.context import Context
from planner.core.head import Head
from planner.errors import WetinkError
from planner.interfaces.venues import Snapshot
from planner.products.vaults.erc4626_reads import size_reads
from planner.products.vaults.insights import Insights
from planner.products.vaults.intents import ClaimIntent, VaultIntent
from planner.products.vaults.interface import Ability, Holdings, VaultState, VaultTokens, VaultVenue
from planner.products.vaults.ledger_events import Book
from planner.products.vaults.overdraft import with_overdraft
from planner.products.vaults.risk import Liquidity, RiskFacts
from planner.products.vaults.rules import allowance_read, allowances, spendable
from planner.store.rewarders import Rewarders
from planner.values import ZERO_ADDRESS
from planner.venues.autopools import SPEC, abi, reads, risk
from planner.venues.autopools.books import book_of
from planner.venues.autopools.build import build, build_move
from planner.venues.autopools.insights import AutopoolInsights
from planner.venues.autopools.layout import REGISTRY_SETTING, Layout, layout_of
from planner.venues.autopools.quoting import gather_quote, require_layout
from planner.venues.autopools.rewards import balance_reads, build_claim, dues, reward_reads, totals


class Autopools:
    name = SPEC.name
    abilities: Collection[Ability] = ("stake", "swap", "move")
    errors: Mapping[str, str] = abi.ERRORS

    def __init__(self, rewarders: Rewarders) -> None:
        self._rewarders = rewarders
        self._speculative = SpeculativeReads()
        self.insights: Insights = AutopoolInsights()

    def serves(self, node: Node) -> bool:
        return REGISTRY_SETTING in node.chain.contracts

    async def tokens(self, node: Node, vault: str) -> VaultTokens:
        look = self._speculative.recall(node)
        if layout_of(look, vault) is None:
            look, _ = await self._speculative.read(
                node, ZERO_ADDRESS, partial(layout_of, pool=vault)
            )
        return require_layout(look, vault).tokens

    async def states(
        self, node: Node, vaults: Sequence[str], holder: str | None
    ) -> dict[str, VaultState]:
        seen = await self._rewarders.on(node.chain.id) if holder else []

        def ask(look: ReadSet) -> list[Layout]:
            layouts = [layout for pool in vaults if (layout := layout_of(look, pool, seen))]
            for layout in layouts:
                look.want(*reads.status_reads(layout), *size_reads(layout.tokens))
                if holder:
                    spent = spendable(look.chain, [layout.tokens])
                    look.want(*reads.holding_reads(layout, holder))
                    look.want(*(allowance_read(each, holder, layout.router) for each in spent))
                    look.want(*balance_reads(look, layout, holder).values())
            return layouts

        look, readings = await self._speculative.read(node, holder or ZERO_ADDRESS, ask)
        layouts = ask(look)
        await self._remember(node, layouts)
        return {layout.pool: _state(look, layout, holder, readings) for layout in layouts}

    async def holdings(self, node: Node, vault: str, holder: str) -> Holdings:
        seen = await self._rewarders.on(node.chain.id)

        def ask(look: ReadSet) -> None:
            if layout := layout_of(look, vault, seen):
                look.want(*reads.holding_reads(layout, holder))

        look, readings = await self._speculative.read(node, holder, ask)
        return reads.holdings(require_layout(look, vault, seen), holder, readings)

    async def books(
        self, node: Node, states: Sequence[VaultState], holder: str
    ) -> Mapping[str, Book]:
        seen = await self._rewarders.on(node.chain.id)

        def ask(look: ReadSet) -> dict[str, Book]:
            books = {}
            for state in states:
                if layout := layout_of(look, state.tokens.share.address, seen):
                    paying = reward_reads(look, layout, holder)
                    payers = {earned.to: token for _, token, earned in paying if token}
                    books[layout.pool] = book_of(layout, payers, holder)
            return books

        look, _ = await self._speculative.read(node, holder, ask)
        return ask(look)

    async def snapshot(self, node: Node, intent: VaultIntent) -> Snapshot:
        if intent.action != "move":
            head, quote = await self._quote(node, intent)
            snapshot = Snapshot(head, partial(build, quote, intent))
            return await with_overdraft(node, intent, quote, snapshot)
        _, source = await self._quote(node, intent.halves(0)[0])
        carried = intent.amount or source.preview or 0
        head, target = await self._quote(node, intent.halves(carried)[1])
        snapshot = Snapshot(head, partial(build_move, source, target, carried, intent))
        return await with_overdraft(node, intent, source, snapshot)

    async def claim_snapshot(
        self, node: Node, intent: ClaimIntent, done: Collection[str]
    ) -> Snapshot:
        seen = await self._rewarders.on(node.chain.id)

        def ask(look: ReadSet) -> None:
            for pool in intent.vaults:
                if layout := layout_of(look, pool, seen):
                    reward_reads(look, layout, intent.owner)

        look, readings = await self._speculative.read(node, intent.owner, ask)
        owed = []
        for layout in (require_layout(look, pool, seen) for pool in intent.vaults):
            if (due := dues(look, layout, intent.owner, readings)) is None:
                message = f"The rewards of {layout.share.symbol} could not be read."
                raise WetinkError("read_failed", message, "Try again, or name another vault.")
            owed += due
        return Snapshot(readings.head, partial(build_claim, node.chain, owed, intent, done))

    async def liquidity(
        self, node: Node, vaults: Sequence[VaultTokens], holder: str | None
    ) -> Mapping[str, Liquidity]:
        seen = await self._rewarders.on(node.chain.id) if holder else []
        return await risk.liquidity(self._speculative, node, vaults, holder, seen)

    async def risk_facts(self, node: Node, vault: VaultTokens) -> RiskFacts:
        return await risk.risk_facts(node, vault)

    async def _quote(self, node: Node, intent: VaultIntent) -> tuple[Head, reads.Quote]:
        seen = [] if intent.action == "deposit" else await self._rewarders.on(node.chain.id)
        head, quote = await gather_quote(self._speculative, node, intent, seen)
        await self._remember(node, [quote.layout])
        return head, quote

    async def _remember(self, node: Node, layouts: Iterable[Layout]) -> None:
        """Not for just any address that a caller names, or they could fill the store."""
        known = [each for each in layouts if each.registered or node.chain.vault(each.pool)]
        pairs = [(each.pool, each.rewarder) for each in known if each.rewarder]
        await self._rewarders.add(node.chain.id, pairs)


def _state(look: ReadSet, layout: Layout, holder: str | None, readings: Readings) -> VaultState:
    total, price = (readings.get(read) for read in size_reads(layout.tokens))
    state = VaultState(
        layout.tokens,
        reads.status(look.chain, layout, readings),
        total,
        price,
        layout.share_ledgers,
    )
    if holder is None:
        return state
    with suppress(WetinkError):
        state = replace(state, holdings=reads.holdings(layout, holder, readings))
    spent = spendable(look.chain, [layout.tokens])
    owed, claimed = dues(look, layout, holder, readings), balance_reads(look, layout, holder)
    return replace(
        state,
        rewards=None if owed is None else totals(owed),
        allowances=allowances(readings, spent, holder, layout.router, "the Autopool router"),
        reward_balances={token: readings.get(read) for token, read in claimed.items()},
    )


def create(context: Context) -> VaultVenue:
    return Autopools(context.rewarders)
