"""An exit for a larger amount than the owner's shares are worth."""

from dataclasses import replace
from functools import partial

from planner.chains.evm.abi import erc4626
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import NodeError
from planner.core.build import Build, Terms
from planner.core.warnings import PlanWarning, warning
from planner.interfaces.venues import Snapshot
from planner.products.vaults.erc4626_reads import VaultQuote
from planner.products.vaults.intents import VaultIntent
from planner.text import decimal


async def with_overdraft(
    node: Node, intent: VaultIntent, quote: VaultQuote, snapshot: Snapshot
) -> Snapshot:
    """Its build halts with the most that can be withdrawn, if the exit asks for more.

    The vault is asked for that figure: scaling the quote down would be off by its rounding, and by
    any cost that grows with the size.
    """
    held, needed = quote.holdings.shares, quote.preview or quote.middle or 0
    if intent.action == "deposit" or intent.amount is None or needed <= held:
        return snapshot
    pays = Read(intent.vault, erc4626.PREVIEW_REDEEM, (held,))
    try:
        readings = await read_all(node, [pays], intent.owner, snapshot.head.number)
    except NodeError:
        # The balance check still halts it, in shares.
        return snapshot
    most = readings.get(pays) if held else 0
    if most is None or most >= intent.amount:
        return snapshot
    return replace(snapshot, build=partial(_halted, snapshot, too_much(intent, most)))


def _halted(snapshot: Snapshot, halt: PlanWarning, terms: Terms) -> Build:
    build = snapshot.build(terms)
    # A vault may also refuse to quote so much, which adds nothing.
    others = (each for each in build.warnings if each.code != "no_quote")
    return build.model_copy(update={"warnings": (halt, *others)})


def too_much(intent: VaultIntent, most: int) -> PlanWarning:
    asset = intent.asset
    can, asked = (
        f"{decimal(raw or 0, asset.decimals)} {asset.symbol}"
        for raw in (most, intent.amount or intent.shares)
    )
    message = (
        f"The most that can be withdrawn from {intent.share.symbol} now is {can}, which is less "
        f"than {asked}."
    )
    advice = 'The amount "max" takes all there is.'
    if not most:
        advice = "get_positions shows what is held, and on which chain."
    return warning("insufficient_balance", "halt", message, advice=advice)
