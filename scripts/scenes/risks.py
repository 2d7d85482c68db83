"""The risks of a vault on the signing page: one in trouble, and one that says little."""

from planner.config.catalog import ListedVault
from scripts.scenes.studio import Studio
from tests.planner.venues.erc4626.makers import troubled_vault
from wetink.vault_list import add_vault, remove_vault


async def vault_risks(studio: Studio) -> None:
    person, vault = await studio.person(), troubled_vault(studio.chain)
    settings, chain_id = studio.agent.tool_context.context.settings, studio.chain.chain_id
    entry = ListedVault(venue="erc4626", symbol=vault.symbol, address=vault.address)
    add_vault(settings, chain_id, entry)
    try:
        for name, symbol in (("risk-grave", vault.symbol), ("risk-plain", "sbVault")):
            page = await studio.open(person, await studio.agent.deposit(vault=symbol))
            await page.click("#risk-title")
            await studio.shoot(page, name, "#risk[open]")
    finally:
        remove_vault(settings, chain_id, vault.address)
