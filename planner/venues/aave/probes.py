"""What `wetink check` asks of Aave's Pool and of each listed reserve."""

from collections.abc import Iterator
from functools import partial

from planner.chains.evm.probes import require_functions
from planner.chains.evm.rpc.multicall import Read
from planner.config.catalog import ListedVault
from planner.interfaces.probes import DoubtError, Probe, Site
from planner.venues.aave import SPEC, abi
from planner.venues.aave.reader import Reader
from planner.venues.aave.reserves import POOL, pool_of

SETTING = f"contracts.{POOL}"
CALLS = (abi.SUPPLY, abi.WITHDRAW, abi.USER_CONFIGURATION, abi.ACCOUNT_DATA, abi.USER_E_MODE)


def probes(site: Site) -> Iterator[Probe]:
    if POOL in site.chain.contracts:
        yield Probe("Aave pool", partial(_pool, site))
    for vault in site.chain.vaults:
        if vault.venue == SPEC.name:
            yield Probe(f"vault {vault.symbol}", partial(_reserve, site, vault))


async def _pool(site: Site) -> str:
    pool = pool_of(site.chain)
    (provider,) = await site.ask(pool, SETTING, abi.PROVIDER)
    await site.ask(provider, SETTING, abi.ORACLE)
    return await require_functions(site, pool, SETTING, CALLS)


async def _reserve(site: Site, vault: ListedVault) -> str:
    at, pool = vault.address, pool_of(site.chain)
    asset, _ = await site.ask(at, "vaults", abi.UNDERLYING, abi.SCALED_SUPPLY)
    await site.ask(pool, SETTING, Read(pool, abi.INDEX, (asset,)))
    found, _ = await Reader().reserves(site.node, [at])
    if not found:
        raise site.wrong(f"The Pool at {pool} does not name {at} as its token.", "vaults")
    symbol = found[0].tokens.asset.symbol
    if stopped := found[0].stopped:
        remedy = "Only Aave can change that. Deposits are halted until it does."
        raise DoubtError(f"Aave's reserve of {symbol} is {stopped}.", remedy)
    # An aToken's own symbol also names its chain, so it is the asset's that is compared.
    if symbol.casefold() not in vault.symbol.casefold():
        message = f"{at} is Aave's reserve of {symbol}, and is listed as {vault.symbol}."
        raise DoubtError(message, site.remedy("vaults"))
    return f"{at} is Aave's reserve of {symbol}."
