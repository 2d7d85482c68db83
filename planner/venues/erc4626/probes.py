"""What `wetink check` asks of each plain vault."""

from collections.abc import Iterator
from functools import partial

from planner.chains.evm.abi import erc4626
from planner.chains.evm.abi.erc20 import DECIMALS, SYMBOL
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.config.catalog import ListedVault
from planner.interfaces.probes import DoubtError, Probe, Site
from planner.text import clean
from planner.venues.erc4626 import reads


def probes(site: Site) -> Iterator[Probe]:
    for vault in site.chain.vaults:
        if vault.venue == "erc4626":
            yield Probe(f"vault {vault.symbol}", partial(_vault, site, vault))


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
