"""An account's past in every venue, with how far back each source was read."""

import asyncio
from collections.abc import Sequence

from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.products.vaults.insights import Change
from planner.products.vaults.interface import VaultTokens, VaultVenue, venues_on
from planner.products.vaults.reads.scan import distinct, gap, listed_vaults
from planner.products.vaults.results.history import Coverage, Event, History
from planner.text import timestamp
from planner.toolkit.common import Gap, amount, known_amount, tx

USUAL_COUNT = 50
# A source names the vaults, so it must not decide how much is read from the chain.
MOST_VAULTS = 100
UNRECORDED = "This wallet holds shares here, yet no record of them was found. History is missing."

# An event, with its time or an estimate of it.
Timed = tuple[int, Event]


async def read_history(
    context: Context, chains: Sequence[Chain], holder: str, limit: int = USUAL_COUNT
) -> History:
    nodes = [context.node(chain.id) for chain in chains]
    sources = [(node, venue) for node in nodes for venue in venues_on(context, node)]
    parts = await asyncio.gather(*(or_error(_read(node, venue, holder)) for node, venue in sources))
    timed, coverage, gaps = [], [], []
    for (node, venue), part in zip(sources, parts, strict=True):
        if isinstance(part, WetinkError):
            gaps.append(gap(node.chain, f"History in {venue.name} unknown. {part.message}"))
        else:
            timed += part[0]
            coverage.append(part[1])
            gaps += part[2]
    # The sort is stable, so events of one block keep their order.
    timed.sort(key=lambda each: each[0])
    events = [event for _, event in reversed(timed)]
    return History(
        address=holder,
        events=events[:limit],
        omitted=len(events[limit:]),
        complete=not gaps and all(each.complete for each in coverage),
        coverage=coverage,
        gaps=distinct(gaps),
    )


async def _read(
    node: Node, venue: VaultVenue, holder: str
) -> tuple[list[Timed], Coverage, list[Gap]]:
    chain, listed = node.chain, listed_vaults(node.chain, venue)
    trail = await venue.insights.trail(node, listed, holder)
    named = list(dict.fromkeys(each.vault for each in reversed(trail.changes)))
    # A source that claims to be whole is held against what the chain says is held.
    unnamed = [vault for vault in listed if trail.complete and vault not in named]
    vaults = [*named[:MOST_VAULTS], *unnamed]
    states = await venue.states(node, vaults, holder if unnamed else None) if vaults else {}
    events = [
        (each.timestamp or each.about, _event(chain, states[each.vault].tokens, each))
        for each in trail.changes
        if each.vault in states
    ]
    gaps = [
        gap(chain, UNRECORDED, vault)
        for vault in unnamed
        if (state := states.get(vault)) and state.holdings and state.holdings.shares
    ]
    if left_out := len(trail.changes) - len(events):
        gaps.append(gap(chain, f"{left_out} events are left out: their vaults did not answer."))
    coverage = Coverage(
        chain_id=chain.id, venue=venue.name, complete=trail.complete and not gaps, note=trail.note
    )
    return events, coverage, gaps


def _event(chain: Chain, tokens: VaultTokens, change: Change) -> Event:
    return Event(
        chain_id=chain.id,
        vault=change.vault,
        symbol=tokens.share.symbol,
        at=None if change.timestamp is None else timestamp(change.timestamp),
        kind=change.kind,
        shares=amount(tokens.share, change.shares),
        assets=known_amount(tokens.asset, change.assets),
        transaction=tx(chain, change.tx_hash) if change.tx_hash else None,
    )
