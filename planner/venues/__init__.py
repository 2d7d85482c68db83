"""The places where money can go. Adding one takes its own folder and a line here."""

from collections.abc import Callable

from planner.chain.node import Node
from planner.config.settings import Settings
from planner.store.keyring import Keyring
from planner.store.rewarders import Rewarders
from planner.venues.autopools.venue import Autopools
from planner.venues.base import RelayTracker, SignatureSubmitter, VaultVenue
from planner.venues.cctp.venue import Cctp
from planner.venues.erc4626.venue import Erc4626
from planner.venues.polymarket.venue import Polymarket

VAULT_VENUES = (Autopools.name, Erc4626.name)


def all_venues(rewarders: Rewarders) -> dict[str, VaultVenue]:
    venues: list[VaultVenue] = [
        Autopools(rewarders),
        Erc4626(),
    ]
    return {venue.name: venue for venue in venues}


def all_relay_trackers(
    node: Callable[[int], Node], clock: Callable[[], float]
) -> dict[str, RelayTracker]:
    relay_trackers: list[RelayTracker] = [
        Cctp(node, clock),
    ]
    return {tracker.name: tracker for tracker in relay_trackers}


def all_submitters(
    settings: Settings, keyring: Keyring, now: Callable[[], int]
) -> dict[str, SignatureSubmitter]:
    """Switched on or not: an order that rests must be followed either way."""
    submitters: list[SignatureSubmitter] = [
        Polymarket(keyring, now, settings.polymarket_relayer_key),
    ]
    return {submitter.name: submitter for submitter in submitters}
