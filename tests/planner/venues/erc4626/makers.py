"""Vaults of Morpho's and Yearn's designs, on the chain and in their makers' APIs."""

from sandbox.services.makers import MakersVault
from tests.planner.config.editing import edited_config

USDC = 10**6
# What `add_vault` leaves in one.
SEEDED = 1_043_700 * USDC
CONTRACTS = {"morpho_v1": "CuratedVault", "morpho_v2": "AdapterVault", "yearn": "AllocatorVault"}


def makers_vault(chain, design, symbol=None, **known):
    symbol, usdc = symbol or design.replace("_", ""), chain.addresses.usdc
    address = chain.add_vault(CONTRACTS[design], usdc, symbol)
    if design == "morpho_v1":
        for supplied, borrowed in ((600_000, 500_000), (443_700, 400_000)):
            chain.send(address, "allocate(uint128,uint128)", supplied * USDC, borrowed * USDC)
    entry = MakersVault(design, chain.chain_id, address, symbol, usdc, **known)
    chain.services.makers.append(entry)
    return entry


def troubled_vault(chain):
    prices = [1.02] * 40 + [0.9945] + [1.04] * 20
    warnings = [("short_timelock", "YELLOW"), ("oracle_unusable", "RED")]
    vault = makers_vault(chain, "morpho_v1", "bold", prices=prices, warnings=warnings)
    chain.send(vault.address, "setRoles(address,address)", chain.stranger, chain.addresses.router)
    chain.send(vault.address, "writeOff(uint128)", 25_000 * USDC)
    return vault


def listing(world, folder, *vaults):
    rows = (
        f'{{venue = "erc4626", symbol = "{v.symbol}", address = "{v.address}"}},' for v in vaults
    )
    return edited_config(world, folder, {"vaults = [": "vaults = [" + "".join(rows)})
