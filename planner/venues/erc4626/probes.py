"""What `wetink check` asks of each plain vault, and of their makers' APIs."""

from collections.abc import Iterator, Sequence
from functools import partial

from planner.chains.evm.abi import erc4626
from planner.chains.evm.abi.erc20 import DECIMALS, SYMBOL
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.config.catalog import ListedVault
from planner.interfaces.probes import DoubtError, Probe, Site
from planner.products.vaults.offers import Offer
from planner.text import clean
from planner.venues.erc4626 import reads
from planner.venues.erc4626.makers import morpho, yearn

WITHOUT = "Wetink does without, and says what is unknown. A newer release may mend it."


def probes(site: Site) -> Iterator[Probe]:
    for vault in site.chain.vaults:
        if vault.venue == "erc4626":
            yield Probe(f"vault {vault.symbol}", partial(_vault, site, vault))
    for name, ask in ((morpho.SERVICE, _morpho), (yearn.SERVICE, _yearn)):
        if name in site.chain.services:
            yield site.api(name, partial(ask, site), node=False)


async def _morpho(site: Site) -> str:
    apis = [morpho.MorphoApi(version) for version in (morpho.V1, morpho.V2)]
    offers = [offer for api in apis for offer in await api.offers(site.node)]
    if dropped := sorted({name for api in apis for name in api.dropped}):
        raise DoubtError(f"It no longer has these fields: {', '.join(dropped)}.", WITHOUT)
    return _listed(offers)


async def _yearn(site: Site) -> str:
    return _listed(await yearn.YearnApi().offers(site.node))


def _listed(offers: Sequence[Offer]) -> str:
    if offers and not any(each.earns for each in offers):
        raise DoubtError("It gives no usable APY for any vault.", WITHOUT)
    return f"lists {len(offers)} vaults."


async def _vault(site: Site, vault: ListedVault) -> str:
    at = vault.address
    questions = (erc4626.ASSET, SYMBOL, DECIMALS, Read(at, erc4626.TO_ASSETS, (1,)))
    asset, symbol, *_ = await site.ask(at, "vaults", *questions)
    asset_symbol, _ = await site.ask(asset, "vaults", SYMBOL, DECIMALS)
    status = reads.status(site.chain, at, await read_all(site.node, reads.status_reads(at)))
    if status not in ("open", "deprecated"):
        raise DoubtError(
            f"{at} is not a plain vault ({status}), so deposits are halted.", site.remedy("vaults")
        )
    site.require_symbol(at, vault.symbol, symbol, "vaults")
    return f"{at} is an ERC-4626 vault over {clean(asset_symbol, 32)}."
