"""Whether Polymarket serves the place that this server is in."""

from pydantic import BaseModel, StrictBool

from planner.chains.evm.rpc.node import Node
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.venues.polymarket.api.replies import Name


class Place(BaseModel):
    blocked: StrictBool
    country: Name | None = None


async def read_place(node: Node) -> Place:
    place: Place = await node.services.ask("polymarket_geoblock", Place)
    return place


async def geoblock_warnings(node: Node, action: str) -> list[PlanWarning]:
    """Nothing new goes in from a blocked place, or an unknown one. Some places may still sell."""
    if action not in ("fund", "buy", "split", "sell"):
        return []
    try:
        place = await read_place(node)
    except WetinkError as error:
        cause = f"It is not known whether Polymarket serves this place. {error.message}"
    else:
        if not place.blocked:
            return []
        where = f" ({place.country})" if place.country else ""
        cause = f"Polymarket does not serve the place that Wetink is in{where}."
    if action == "sell":
        return [warning("geoblocked", "warn", f"{cause} It may refuse this sale.")]
    return [warning("geoblocked", "halt", f"{cause} So no money can go in from here.")]
