"""Photographs every state of the pages: `python -m scripts.screenshots [FOLDER] [SCENE...]`.

Each is taken at desktop and phone width and in dark, against the sandbox, and gathered on
contact sheets. It fails if a page is wider than its screen.
"""

import argparse
import asyncio
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from playwright.async_api import async_playwright

from sandbox.config import add_solana
from sandbox.solana.play import start_play
from sandbox.world import start_sandbox
from scripts.scenes import (
    cash_outs,
    console_figures,
    earnings,
    first_hour,
    groups,
    market_exits,
    markets,
    other_pages,
    phones,
    receivers,
    risks,
    routes,
    sign_page,
    solana,
    watches,
)
from scripts.scenes.studio import Studio, contact_sheets
from tests.planner.policy.receivers.stories import SigningSafe
from tests.support import chromium
from tests.support.accounts.odd import OddAccount
from tests.support.accounts.safe import Safe
from tests.support.agent import in_process_agent
from tests.support.worlds import keep_services_on_loopback, restored, variables_for

ON_SOLANA = (solana.solana_wallets, solana.solana_payment)
SCENES = (
    sign_page.wallets,
    sign_page.drift,
    sign_page.signing,
    sign_page.settling,
    sign_page.quirks,
    sign_page.fates,
    sign_page.abandoned,
    sign_page.safe,
    sign_page.unknown_wrapper,
    sign_page.actions,
    sign_page.surprises,
    sign_page.dead_links,
    risks.vault_risks,
    cash_outs.cash_out,
    cash_outs.mint_by_hand,
    routes.route,
    routes.route_stopped,
    routes.route_payments,
    markets.orders,
    markets.console_markets,
    markets.market_surprises,
    market_exits.console_exits,
    groups.group,
    groups.group_of_orders,
    first_hour.connecting,
    first_hour.setting_up,
    first_hour.extensions,
    first_hour.comparing,
    phones.phones,
    phones.passkeys,
    other_pages.console,
    other_pages.several_wallets,
    watches.watches,
    receivers.receivers_in_console,
    receivers.receivers_on_page,
    receivers.receivers_of_a_safe,
    receivers.receivers_with_the_demo_wallet,
    console_figures.console_figures,
    earnings.console_earnings,
    *ON_SOLANA,
)
ACCOUNTS: dict[object, Any] = {
    sign_page.safe: Safe,
    sign_page.unknown_wrapper: OddAccount,
    receivers.receivers_of_a_safe: SigningSafe,
}
UNLINKED = (first_hour.connecting, other_pages.several_wallets, *ON_SOLANA)


async def photograph(folder: Path, wanted: list[str], scratch: Path) -> None:
    async with async_playwright() as playwright:
        browser = await chromium.launch(playwright)
        with start_sandbox(scratch, stage_seconds=0) as sandbox:
            keep_services_on_loopback(sandbox)
            chain, destination = sandbox.chains
            for scene in [each for each in SCENES if not wanted or each.__name__ in wanted]:
                sandbox.services.reset()
                with restored(chain), restored(destination), ExitStack() as stack:
                    account = ACCOUNTS[scene](chain) if scene in ACCOUNTS else None
                    owner = account.address if account else chain.owner
                    environment = variables_for(sandbox, scratch / scene.__name__)
                    environment["WETINK_OWNER"] = "" if scene in UNLINKED else owner
                    ledger = None
                    if scene in ON_SOLANA:
                        ledger = stack.enter_context(start_play()).chain
                        config = Path(shutil.copy(sandbox.config, scratch / "solana.toml"))
                        add_solana(config, chain, ledger)
                        environment["WETINK_CONFIG"] = str(config)
                    async with in_process_agent(environment, {}) as agent:
                        studio = Studio(folder, browser, chain, destination, agent, account, ledger)
                        async with studio.people:
                            await scene(studio)
        await contact_sheets(browser, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("screenshots"))
    parser.add_argument("scenes", nargs="*", help=", ".join(each.__name__ for each in SCENES))
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(photograph(asked.folder.resolve(), asked.scenes, Path(temporary)))
