"""Plain ERC-4626 vaults behind the venue interface."""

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
from planner.products.vaults.insights import Insights
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import Ability, Holdings, VaultState, VaultTokens, VaultVenue
from planner.products.vaults.overdraft import with_overdraft
from planner.products.vaults.rules import allowances, not_a_vault
from planner.values import ZERO_ADDRESS, Call
from planner.venues.erc4626 import SPEC, abi, capacity, reads
from planner.venues.erc4626.build import build
from planner.venues.erc4626.insights import Erc4626Insights


class Erc4626:
    name = SPEC.name
    abilities: Collection[Ability] = ()
    errors: Mapping[str, str] = abi.ERRORS

    def __init__(self) -> None:
        self._speculative = SpeculativeReads()
        self.insights: Insights = Erc4626Insights()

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
                look.want(*(reads.holding_reads(tokens, holder) if holder else ()))
            return found

        look, readings = await self._speculative.read(node, holder or ZERO_ADDRESS, ask)
        return {t.share.address: _state(node.chain, t, holder, readings) for t in ask(look)}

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


def create(_context: Context) -> VaultVenue:
    return Erc4626()
