"""Wallets that are no extension: a phone by WalletConnect, and a passkey."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from scripts.scenes.studio import Studio
from tests.support import passkey
from tests.support.agent import Agent, in_process_agent
from tests.support.person import Person, Wallet
from tests.support.phone.phone import ONLINE, running_phone
from tests.support.phone.relay import running_relay
from tests.support.stories import approve_ahead

PHONE, PASSKEY = "text=Phone (WalletConnect)", "text=Passkey (Base Account)"


def _agent_with(studio: Studio, variables: dict[str, str]) -> AbstractAsyncContextManager[Agent]:
    settings = studio.agent.tool_context.context.settings
    apart = {"WETINK_STATE_DIR": str(settings.state_dir / "apart"), "WETINK_OWNER": ""}
    return in_process_agent(settings.sources.variables | apart | variables, {})


async def _visitor(studio: Studio, **options: Any) -> Person:
    person = await studio.person(test_wallet=False, **options)
    await person.profile.add_init_script(ONLINE)
    return person


async def phones(studio: Studio) -> None:
    person = await _visitor(studio)
    page = await studio.open(person, await studio.agent.deposit())
    await page.click("#more-wallets summary")
    await studio.shoot(page, "phone-not-set-up", "#more-wallets code")

    approve_ahead(studio.chain)
    stranger, prompts = Wallet(studio.chain), person.wallet.hold()
    stranger.act_for(studio.chain.stranger)
    async with (
        running_relay() as relay,
        running_phone(relay, person.wallet, "Rainbow", "rainbow://") as phone,
        running_phone(relay, stranger, "Savings") as other,
        _agent_with(studio, relay.variables | passkey.VARIABLES) as agent,
    ):
        page = await person.open((await agent.call("wallet_connect"))["url"])
        await studio.shoot(page, "phone-offered", "text=Choose how")
        await page.click(PHONE)
        await studio.shoot(page, "phone-code", "#pairing-qr")
        await phone.scan(page, chains=[31338])
        await studio.shoot(page, "phone-paired", "#paired strong")
        await page.click("#share")
        await page.wait_for_selector("text=Wetink has your address")

        url = await agent.link(await agent.deposit())
        page = await person.open(url)
        await studio.shoot(page, "phone-chain-not-allowed", "text=did not allow")
        await page.click("#paired button")
        await page.click("text=Connect a wallet")
        await other.scan(page)
        await studio.shoot(page, "phone-other-account", "text=on another account")

        page = await (await _visitor(studio, has_touch=True, is_mobile=True)).open(url)
        await page.click(PHONE)
        await studio.shoot(page, "phone-apps", "#pairing-apps a")
        await phone.scan(page)
        await studio.shoot(page, "phone-ready", "#sign:enabled")
        await page.clock.install()
        await page.click("#sign")
        await prompts.get()
        await studio.shoot(page, "phone-waiting", "#open-wallet")
        await page.clock.fast_forward("16:00")
        await studio.shoot(page, "phone-expired", "text=ran out of time")


async def passkeys(studio: Studio) -> None:
    person = await _visitor(studio)
    await passkey.add_passkey_window(person)
    async with _agent_with(studio, passkey.VARIABLES) as agent:
        page = await person.open((await agent.call("wallet_connect"))["url"])
        await page.click(PASSKEY)
        await studio.shoot(page, "passkey", "#passkey-about")
        await page.click("#share")
        await page.wait_for_selector("text=Wetink has your address")
        page = await person.open(await agent.link(await agent.deposit()))
        await page.click("#sign")
        await studio.shoot(page, "passkey-blocked", "#passkey-open")
