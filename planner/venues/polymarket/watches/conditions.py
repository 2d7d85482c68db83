"""The venue's `watches` hook."""

from planner.context import Context
from planner.products.watches.interface import Conditions
from planner.venues.polymarket.watches.copying import TraderBuys
from planner.venues.polymarket.watches.prices import PriceConditions
from planner.venues.polymarket.watches.resolving import Resolutions


def conditions(context: Context) -> list[Conditions]:
    return [PriceConditions(context), Resolutions(context), TraderBuys(context)]
