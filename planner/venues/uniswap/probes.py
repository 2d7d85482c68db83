"""What `wetink check` asks of Uniswap's contracts."""

from collections.abc import Iterator
from functools import partial

from planner.chains.evm.probes import require_functions
from planner.interfaces.probes import Probe, Site
from planner.venues.uniswap import abi
from planner.venues.uniswap.contracts import SETTINGS, contracts_of

ROUTER_CALLS = (
    abi.MULTICALL,
    abi.EXACT_INPUT,
    abi.EXACT_OUTPUT,
    abi.WRAP,
    abi.UNWRAP,
    abi.PULL,
    abi.SWEEP,
    abi.REFUND,
)
CALLS = {"router": ROUTER_CALLS, "quoter": (abi.QUOTE_INPUT, abi.QUOTE_OUTPUT)}


def probes(site: Site) -> Iterator[Probe]:
    if any(name in site.chain.contracts for name in SETTINGS):
        for name in CALLS:
            yield Probe(f"Uniswap {name}", partial(_periphery, site, name))
        yield Probe("Uniswap multicall", partial(_multicall, site))


async def _periphery(site: Site, name: str) -> str:
    at, setting = contracts_of(site.chain), f"contracts.uniswap_{name}"
    address = getattr(at, name)
    (factory,) = await site.ask(address, setting, abi.FACTORY)
    if factory != at.factory:
        message = f"{address} uses the factory {factory}, not {at.factory}."
        raise site.wrong(message, "contracts.uniswap_factory")
    return await require_functions(site, address, setting, CALLS[name])


async def _multicall(site: Site) -> str:
    address = contracts_of(site.chain).multicall
    return await require_functions(site, address, "contracts.uniswap_multicall", [abi.CAPPED_CALLS])
