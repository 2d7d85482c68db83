"""What a swap asks of a venue."""

from typing import Protocol, runtime_checkable

from planner.chains.evm.rpc.node import Node
from planner.config.catalog import Chain
from planner.context import Context
from planner.interfaces.venues import Snapshot, Venue
from planner.products.swaps.intents import SwapIntent


@runtime_checkable
class SwapVenue(Venue, Protocol):
    def swaps_on(self, chain: Chain) -> bool: ...

    async def swap_snapshot(self, node: Node, intent: SwapIntent) -> Snapshot:
        """Its one action is "swap", whose effects are the spend and then the receipt.

        That step keeps its target, effects and witnesses whichever pools it goes through. An owner
        who lacks the input is left to the balance check. With no quote there is a halt and no step.
        """


def swap_venue(context: Context, chain_id: int) -> str | None:
    """The name of a swap venue that is switched on and serves the chain."""
    chain = context.chain_of(chain_id)
    for name in filter(context.settings.is_on, context.venues):
        if isinstance(venue := context.venues[name], SwapVenue) and venue.swaps_on(chain):
            return name
    return None
