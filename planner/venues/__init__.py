"""The places where money can go. Adding one takes its own folder and a line here."""

from collections.abc import Callable

from planner.chain.node import Node
from planner.config.settings import Settings
from planner.store.keyring import Keyring
from planner.store.rewarders import Rewarders
from planner.venues.autopools.venue import Autopools
from planner.venues.base import Courier, Desk, Venue
from planner.venues.cctp.venue import Cctp
from planner.venues.erc4626.venue import Erc4626
from planner.venues.polymarket.venue import Polymarket

VAULT_VENUES = (Autopools.name, Erc4626.name)


def all_venues(rewarders: Rewarders) -> dict[str, Venue]:
    venues: list[Venue] = [
        Autopools(rewarders),
        Erc4626(),
    ]
    return {venue.name: venue for venue in venues}


def all_couriers(node: Callable[[int], Node], clock: Callable[[], float]) -> dict[str, Courier]:
    couriers: list[Courier] = [
        Cctp(node, clock),
    ]
    return {courier.name: courier for courier in couriers}


def all_desks(settings: Settings, keyring: Keyring, now: Callable[[], int]) -> dict[str, Desk]:
    """Switched on or not: an order that rests must be followed either way."""
    desks: list[Desk] = [
        Polymarket(keyring, now, settings.polymarket_relayer_key),
    ]
    return {desk.name: desk for desk in desks}
