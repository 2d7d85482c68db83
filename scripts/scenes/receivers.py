"""Saving receivers in the console and on a payment's page, and a test payment."""

from planner.products.saved_receivers import save_receiver
from scripts.scenes.studio import WIDE, Studio
from tests.planner.products.send.stories import THREE
from tests.support.portfolio import console_url

ANN, BEN, CY = THREE


async def receivers_in_console(studio: Studio) -> None:
    agent, person = studio.agent, await studio.person()
    await save_receiver(agent.tool_context.context, "Kraken", BEN, 31337, "USDC", "10")
    await agent.call("prepare_cash_out", chain=31337, to_chain=31338, amount="50", receiver=CY)
    page = await person.open(await console_url(agent))
    await page.click("#receiver-add summary")
    await page.fill("#receiver-label", "Ann")
    await page.fill("#receiver-address", ANN)
    prompts = person.wallet.hold()
    await page.click("#receiver-sign")
    await studio.shoot(page, "receiver-asked", "text=Sign the message in your wallet", WIDE)
    (await prompts.get()).set_result(person.wallet.sign)
    await studio.shoot(page, "receiver-saved", "[aria-label='Remove Ann']", WIDE)

    await page.locator("#receivers").get_by_text("Look at it").click()
    await studio.shoot(page, "receiver-halted", "#save-label")
    await page.fill("#save-label", "Cy")
    await page.click("#save-sign")
    (await prompts.get()).set_result(person.wallet.sign)
    await studio.shoot(page, "receiver-halted-saved", "#receiver-saved .notice")


async def receivers_on_page(studio: Studio) -> None:
    person = await studio.person()
    request = {"chain": 31337, "token": "USDC", "amount": "1200", "receiver": ANN}
    page = await studio.open(person, await studio.agent.call("prepare_send", **request))
    await studio.shoot(page, "first-payment", "#trial-offers button")
    await page.click("#save-title")
    await page.fill("#save-label", "Ann")
    await studio.shoot(page, "receiver-offer", "#save-sign")
    await page.click("#save-sign")
    await studio.shoot(page, "receiver-offer-saved", "#receiver-saved .notice")
    await page.click("#trial-offers button")
    await studio.shoot(page, "test-payment", "text=This is the test payment")


async def receivers_of_a_safe(studio: Studio) -> None:
    person = await studio.person()
    person.wallet.act_for(studio.account.address)
    person.wallet.handlers["eth_signTypedData_v4"] = lambda *_: "0x"
    page = await person.open(await console_url(studio.agent))
    await page.click("#receiver-add summary")
    await page.fill("#receiver-label", "Ann")
    await page.fill("#receiver-address", ANN)
    await page.click("#receiver-sign")
    await studio.shoot(page, "receiver-cosigning", "text=Nothing has changed yet", WIDE)


async def receivers_with_the_demo_wallet(studio: Studio) -> None:
    person = await studio.person(test_wallet=False, demo_wallet=True)
    page = await person.open(await console_url(studio.agent))
    await page.click("#receiver-add summary")
    await page.fill("#receiver-label", "Ann")
    await page.fill("#receiver-address", ANN)
    await page.click("#receiver-sign")
    await studio.shoot(page, "receiver-in-demo-wallet", "#demo-confirm")
    await page.click("#demo-confirm")
    await page.get_by_label("Remove Ann").wait_for()
    await save_receiver(studio.agent.tool_context.context, "Ann", BEN, 31337)
    await studio.shoot(page, "receiver-not-in-use", "text=counts in its place", WIDE)
