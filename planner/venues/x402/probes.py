"""What `wetink check` asks of each source: its price, which costs nothing."""

from collections.abc import Iterator
from functools import partial

from planner.config.settings import Settings
from planner.errors import WetinkError
from planner.interfaces.probes import DoubtError, Probe, Site
from planner.text import money
from planner.venues.x402.authorization import DOMAIN_SEPARATOR
from planner.venues.x402.offers import choose, fetch_offers
from planner.venues.x402.settings import SOURCES, Source
from planner.venues.x402.sources import chain_of, sources_of, usdc_on

QUERY = "test"


def probes(site: Site) -> Iterator[Probe]:
    if (settings := site.settings) is None:
        return
    enabled = [chain.id for chain in settings.enabled_chains]
    # What belongs to no chain that is checked is said once, under the first.
    is_first = [site.chain.id] == enabled[:1]
    if is_first and not sources_of(settings):
        yield Probe("Sources", _no_sources, needs_node=False)
    for name, source in sources_of(settings).items():
        chain_id = _chain_id(settings, source)
        if chain_id == site.chain.id and chain_id in enabled:
            yield Probe(f"Source {name}", partial(_offer, site, name, source))
        elif is_first and chain_id not in enabled:
            yield Probe(f"Source {name}", _chain_off, needs_node=False)


def _chain_id(settings: Settings, source: Source) -> int | None:
    try:
        return chain_of(settings, source).id
    except WetinkError:
        return None


async def _no_sources() -> str:
    raise DoubtError("Paid research is switched on, and has no source.", f"Add [{SOURCES}.NAME].")


async def _chain_off() -> str:
    message = "Its network is not among the chains that are switched on."
    raise WetinkError("unknown_chain", message, "Add it to `chains`, or correct `network`.")


async def _offer(site: Site, name: str, source: Source) -> str:
    token = usdc_on(site.chain)
    [separator] = await site.ask(token.address, "tokens", DOMAIN_SEPARATOR)
    offers = await fetch_offers(source, QUERY)
    offer = choose(offers, source, site.chain, token, separator)
    if offer.payee != source.payee:
        message = f"{source.host} asks to be paid at {offer.payee}, not at {source.payee}."
        remedy = f"Change {SOURCES}.{name}.payee only if the seller confirms it by other means."
        raise WetinkError("payee_changed", message, remedy)
    asks, cap = f"{source.host} asks {money(offer.price)}", money(source.price_cap_usd)
    if offer.price > source.price_cap_usd:
        remedy = f"Raise {SOURCES}.{name}.price_cap_usd if you would pay that."
        raise DoubtError(f"{asks}, over the cap of {cap}.", remedy)
    return f"{asks}, within the cap of {cap}, in version {offers.version}. Nothing was paid."
