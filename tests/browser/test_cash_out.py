"""A cash-out in the browser, from a vault on one chain to the mint on another."""

import re
from decimal import Decimal

import pytest
from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, expect_drift, look_again, open_plan
from tests.planner.products.cash_out.stories import ROUTE, USDC, burns, invest, raw, usdc_of
from tests.support.axe import violations
from tests.support.portfolio import console_url
from tests.support.stories import codes

pytestmark = pytest.mark.timeout(300)

RISE = 150_000
# One click signs four transactions, each rebuilt and simulated first.
FOUR_STEPS_MS = 90_000


async def from_the_vault(agent, bridge):
    invest(bridge.source, bridge.source.addresses.usd_pool, 2_000 * USDC)
    return await agent.call("prepare_cash_out", **ROUTE, amount="500", from_vault="sbUSD")


async def expect_journey(page, *stages):
    await expect(page.locator("#steps li")).to_have_text(list(stages))
    await expect(page.locator("#steps")).to_be_visible()
    assert await violations(page) == []


def units(text):
    return int(Decimal(re.sub(r"[^\d.]", "", text)) * USDC)


async def shown_fees_and_net(page):
    fees = await page.locator("#fees dd").all_inner_texts()
    return sum(map(units, fees)), units(await page.inner_text("[data-kind=receive] .number"))


async def test_vault_to_mint_with_fees_and_net_equal_to_the_balance_changes(
    bridge, bridge_agent, bridge_person
):
    source, destination, pool = bridge.source, bridge.destination, bridge.source.addresses.usd_pool
    bridge.iris.hold_attestation = True
    plan = await from_the_vault(bridge_agent, bridge)

    def balances():
        shares = source.balance(pool, source.owner)
        return shares, usdc_of(source, pool), usdc_of(source), usdc_of(destination)

    before, least = balances(), raw(plan["breakdown"]["least_received"])
    page = await open_plan(bridge_agent, bridge_person, plan)
    await expect_journey(page, "Withdraw", "Send", "Confirm", "Arrive")
    assert await shown_fees_and_net(page) == (500 * USDC - least, least)

    bridge.iris.forward_fee += RISE
    await look_again(page)
    await expect_drift(page, "beyond")
    await expect(page.locator("#drift")).to_contain_text("were 0.280552 USDC and are now 0.430552")
    await expect(page.locator("#sign")).to_be_disabled()
    await expect_journey(page, "Withdraw", "Send", "Confirm", "Arrive")
    agreed = await shown_fees_and_net(page)
    assert agreed == (500 * USDC - least + RISE, least - RISE)

    await page.click("#accept")
    await page.click("#sign")
    await expect(page.locator("#outcome")).to_contain_text(
        "Waiting for Circle to confirm it", timeout=FOUR_STEPS_MS
    )
    await expect_journey(page, "Withdrawndone", "Sentdone", "Confirmunder way", "Arrive")
    await expect(page.locator("#fees dd")).to_have_count(1)
    assert await shown_fees_and_net(page) == agreed
    assert usdc_of(destination) == before[-1]
    console = await bridge_person.open(await console_url(bridge_agent))
    await expect(console.locator("#waiting")).to_contain_text("Nothing is waiting for you")
    await console.close()

    bridge.iris.hold_attestation = False
    await expect_confirmed(page)
    await expect_journey(page, "Withdrawndone", "Sentdone", "Confirmedby Circle", "Arriveddone")
    shares, vault, wallet, arrived = (b - a for a, b in zip(before, balances(), strict=True))
    report = await bridge_agent.status(plan)
    reported = sum(raw(fee["amount"]) for fee in report["fees"]), raw(report["moved"][-1]["actual"])
    assert reported == await shown_fees_and_net(page) == agreed == (-vault - arrived, arrived)
    assert (vault, wallet, arrived, burns(bridge)) == (-500 * USDC, 0, 499_569_448, 1)
    paid = [each for each in report["moved"] if each["kind"] == "spend"]
    assert raw(paid[0]["actual"]) == -shares
    assert {each["chainId"] for each in bridge_person.wallet.asked} == {hex(source.chain_id)}


async def test_a_failed_forward_is_finished_by_hand_from_the_console(
    bridge, bridge_agent, bridge_person
):
    wallet, before = bridge_person.wallet, usdc_of(bridge.destination)
    bridge.iris.forwarding = "fails"
    plan = await from_the_vault(bridge_agent, bridge)
    page = await open_plan(bridge_agent, bridge_person, plan)
    await page.click("#sign")
    await expect(page.locator("#sign")).to_have_text(
        "Switch to Sandbox 2 and sign", timeout=FOUR_STEPS_MS
    )
    assert (wallet.chain_id, len(wallet.asked), usdc_of(bridge.destination)) == (31337, 4, before)
    await page.close()

    page = await bridge_person.open(await console_url(bridge_agent))
    await expect(page.locator("#waiting")).to_contain_text("Circle could not deliver it")
    assert await violations(page) == []
    await page.get_by_role("link", name="Deliver it").click()
    await expect(page.locator("#notice")).to_contain_text("One step needs you")
    behind = ("Withdrawndone", "Sentdone", "Confirmedby Circle")
    await expect_journey(page, *behind, "Arrive")
    fees, net = await shown_fees_and_net(page)

    prompts = wallet.hold()
    await page.click("#sign")
    prompt = await prompts.get()
    assert (wallet.chain_id, wallet.asked[-1]["chainId"]) == (31338, hex(31338))
    await expect_journey(page, *behind, "Arrivein your wallet")
    prompt.set_result(wallet.send)
    await expect_confirmed(page)
    await expect_journey(page, *behind, "Arriveddone")

    report = await bridge_agent.status(plan)
    assert "finished_by_hand" in codes(report)
    assert (burns(bridge), len(wallet.asked)) == (1, 5)
    assert usdc_of(bridge.destination) - before == net == 500 * USDC - fees == 499_719_448
