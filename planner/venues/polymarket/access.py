"""Whether Polymarket is switched on, and on which chain."""

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError
from planner.venues.polymarket.contracts import serves
from planner.venues.polymarket.venue import Polymarket


def has_markets(context: Context) -> bool:
    return context.settings.is_on(Polymarket.name)


def polymarket(context: Context) -> tuple[Polymarket, Node]:
    submitter = context.venue(Polymarket.name)
    assert isinstance(submitter, Polymarket)
    chain = next(filter(serves, context.settings.enabled_chains), None)
    if chain is None or not has_markets(context):
        message = "Polymarket is not switched on, or Polygon is not."
        raise WetinkError(
            "venue_unavailable", message, "The `venues` and `chains` settings decide."
        )
    return submitter, context.node(chain.id)
