"""`DatedVault` as a venue: just enough of one to build deposits and moves."""

from collections.abc import Mapping, Sequence
from functools import partial

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.approvals import approval_steps
from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.core.build import Build, Terms
from planner.core.effects import receiving, spending
from planner.core.step import Step
from planner.interfaces.venues import Snapshot
from planner.products.vaults.intents import VaultIntent
from planner.products.vaults.interface import VaultState, VaultTokens
from planner.products.vaults.rules import allowance_read, balance_read
from planner.values import BPS, Call, Token
from scripts.stress.simulation.contracts import DEPOSIT, REDEEM


class DatedVaults:
    errors: Mapping[str, str] = {}
    name = "dated"
    abilities = ()

    def __init__(self, asset: Token, shares: Sequence[Token], undated: str) -> None:
        """Calls to the vault `undated` carry no deadline, as those to a plain ERC-4626 vault."""
        self._undated = undated
        self._tokens = [VaultTokens(asset, share) for share in shares]

    async def states(self, *_: object) -> dict[str, VaultState]:
        """For pricing a move against the budget: a share is always worth one unit."""
        return {
            it.share.address: VaultState(it, "open", None, it.priced_shares) for it in self._tokens
        }

    async def snapshot(self, node: Node, intent: VaultIntent) -> Snapshot:
        paid = intent.asset if intent.action == "deposit" else intent.share
        held = balance_read(paid.address, intent.owner)
        allowed = allowance_read(intent.asset, intent.owner, intent.vault)
        readings = await read_all(node, [held, allowed], intent.owner)
        build = partial(self._build, node.chain, intent, readings[held], readings[allowed])
        return Snapshot(readings.head, build)

    def _build(
        self, chain: Chain, intent: VaultIntent, held: int, allowed: int, terms: Terms
    ) -> Build:
        enters, amount = intent.action == "deposit", intent.amount
        paid, got = (intent.asset, intent.share) if enters else (intent.share, intent.asset)
        deadline = None if intent.vault == self._undated else terms.deadline
        data = (DEPOSIT if enters else REDEEM).encode(amount, deadline or 0)
        spend = spending(paid, intent.owner, intent.vault, amount, available=held)
        least = amount if enters else amount - amount * intent.slippage_bps // BPS
        step = Step(
            id=intent.action,
            chain_id=chain.id,
            call=Call(to=intent.vault, data=to_hex(data)),
            title=intent.title,
            decoded=(intent.title,),
            deadline=deadline,
            effects=(spend, receiving(got, intent.owner, amount, least)),
        )
        approvals = approval_steps(chain, intent.owner, spend, allowed) if enters else []
        return Build(summary=intent.title, steps=(*approvals, step))
