"""What an Autopool's own contract says of its risks."""

from collections.abc import Sequence
from contextlib import suppress

from planner.chains.evm.abi.codec import Function
from planner.chains.evm.rpc.multicall import Read, Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.errors import WetinkError
from planner.products.vaults.erc4626_reads import share_price_read
from planner.products.vaults.insights import Unknown
from planner.products.vaults.interface import VaultTokens
from planner.products.vaults.risk import Known, Liquidity, MakersWarning, RiskFacts
from planner.values import ZERO_ADDRESS
from planner.venues.autopools import abi, reads
from planner.venues.autopools.layout import Layout, Seen, layout_of

SHUTDOWN_STATUS = Function("shutdownStatus()", "uint8")
SHUTDOWNS = {
    1: MakersWarning("yellow", "shut down as deprecated"),
    2: MakersWarning("red", "shut down after an exploit"),
}
UNPUBLISHED = Unknown("The pool does not state it in a way that Wetink can read.")


async def liquidity(
    speculative: SpeculativeReads,
    node: Node,
    vaults: Sequence[VaultTokens],
    holder: str | None,
    seen: Seen,
) -> dict[str, Liquidity]:
    def ask(look: ReadSet) -> list[Layout]:
        layouts = [it for each in vaults if (it := layout_of(look, each.share.address, seen))]
        for layout in layouts:
            look.want(*_cash_reads(layout.pool), share_price_read(layout.tokens))
            look.want(*(reads.holding_reads(layout, holder) if holder else ()))
        return layouts

    look, readings = await speculative.read(node, holder or ZERO_ADDRESS, ask)
    return {layout.pool: _liquidity(layout, holder, readings) for layout in ask(look)}


async def risk_facts(node: Node, vault: VaultTokens) -> RiskFacts:
    pool = vault.share.address
    questions = [*_cash_reads(pool), Read(pool, SHUTDOWN_STATUS)]
    readings = await read_all(node, questions)
    paused, breakdown, shutdown = map(readings.get, questions)
    warnings = [SHUTDOWNS[shutdown]] if shutdown in SHUTDOWNS else []
    warnings += [MakersWarning("red", "paused")] if paused else []
    silent = Unknown("The pool did not answer.")
    more = "That is its idle cash. More can leave by selling what it holds, at a cost."
    return RiskFacts(
        kind="Autopool",
        controllers=UNPUBLISHED,
        timelock_seconds=UNPUBLISHED,
        created_at=UNPUBLISHED,
        bad_debt=Unknown("It keeps no count: a loss lowers the share price once it is booked."),
        warnings=Known(warnings) if warnings or None not in (paused, shutdown) else silent,
        liquidity=Known(breakdown[0], note=more) if breakdown else silent,
    )


def _cash_reads(pool: str) -> list[Read]:
    return [Read(pool, abi.PAUSED), Read(pool, abi.ASSET_BREAKDOWN)]


def _liquidity(layout: Layout, holder: str | None, readings: Readings) -> Liquidity:
    """Beyond its idle assets a pool has to sell, and only a simulation shows what that raises."""
    paused, breakdown = map(readings.get, _cash_reads(layout.pool))
    if paused:
        return Liquidity(0, 0 if holder else None)
    if paused is None or breakdown is None:
        return Liquidity()
    idle, deployed, *_ = breakdown
    own = None
    if holder:
        with suppress(WetinkError):
            shares = reads.holdings(layout, holder, readings).shares
            price = readings[share_price_read(layout.tokens)]
            worth = shares * price // layout.tokens.priced_shares
            own = worth if worth <= idle else None
    return Liquidity(None if deployed else idle, own)
