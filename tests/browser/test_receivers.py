"""Saving receivers in a browser: in the console, and from a payment's page."""

import json

from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, open_plan
from tests.browser.test_send import tick_all
from tests.planner.policy.receivers.stories import SigningSafe, link_wallet
from tests.planner.policy.receivers.test_rule import lookalike
from tests.planner.policy.receivers.test_signing import NEW, labels, payment, verdict
from tests.planner.products.cash_out.stories import ROUTE, USDC, usdc_of
from tests.planner.products.send.stories import THREE
from tests.support.axe import violations
from tests.support.portfolio import console_url

ANN, BEN, _ = THREE


async def fill_in(page, label, address):
    await page.click("#receiver-add summary")
    await page.fill("#receiver-label", label)
    await page.fill("#receiver-address", address)


async def pay(page):
    await tick_all(page)
    await page.click("#sign")
    await expect_confirmed(page)


async def test_the_console_saves_and_removes(start_agent, person, chain, owner):
    agent, wallet = await start_agent(WETINK_OWNER=""), person.wallet
    await link_wallet(agent, owner)
    await link_wallet(agent, lookalike(ANN), "savings")
    page = await person.open(await console_url(agent))
    status = page.locator("#receiver-status")
    await expect(page.locator("#receivers h3")).to_have_count(2)
    assert wallet.methods == []

    await fill_in(page, "Ann", BEN)
    await page.select_option("#receiver-wallet", lookalike(ANN))
    await page.click("#receiver-sign")
    await expect(status).to_contain_text(f"Switch to the account {lookalike(ANN)}")
    await page.select_option("#receiver-wallet", owner)
    wallet.handlers["eth_signTypedData_v4"] = wallet.reject
    await page.click("#receiver-sign")
    await expect(status).to_contain_text("You declined")

    wallet.handlers["eth_signTypedData_v4"] = wallet.sign
    await page.fill("#receiver-address", ANN)
    await page.click("#receiver-sign")
    await expect(status).to_contain_text("either may be the false one")
    assert (await violations(page), await labels(agent, owner)) == ([], [])
    await status.get_by_text("Go on").click()
    await expect(page.locator("#receivers li")).to_contain_text(ANN)
    assert await verdict(agent, "Ann") == NEW

    await page.get_by_label("Remove Ann").click()
    await expect(status).to_contain_text("Removed “Ann”")
    assert [it["primaryType"] for it in wallet.signed[1:]] == ["SaveReceiver", "RemoveReceiver"]
    assert (await labels(agent, owner), wallet.asked) == ([], [])


async def test_a_payee_is_saved_tested_and_paid_from_its_page(agent, person, chain, owner):
    before = usdc_of(chain)
    page = await open_plan(agent, person, await agent.call("prepare_send", **payment(ANN, "1200")))
    await page.click("#save-title")
    await page.fill("#save-label", "Ann")
    assert await violations(page) == []
    await page.click("#save-sign")
    await expect(page.locator("#receiver-saved")).to_contain_text("still yours to sign")
    await expect(page.locator("[data-code=receiver_new]")).to_be_visible()
    assert (await labels(agent, owner), usdc_of(chain)) == (["Ann"], before)

    await page.get_by_text("Send 5 USDC as a test first").click()
    await expect(page.locator("#trial-offers")).to_contain_text("This is the test payment")
    await pay(page)
    assert usdc_of(chain, ANN) == 5 * USDC
    await page.get_by_text("go back to the full payment").click()
    await expect(page.locator("#receiver-saved")).to_contain_text("still yours to sign")
    await expect(page.locator("#trial-offers")).to_be_empty()
    await pay(page)
    assert usdc_of(chain, ANN) == 1205 * USDC == before - usdc_of(chain)


async def test_a_halted_plan_s_receiver_is_saved_and_the_plan_stays_halted(
    bridge_agent, bridge_person, bridge
):
    agent, request = bridge_agent, ROUTE | {"amount": "50", "receiver": ANN}
    halted = await agent.call("prepare_cash_out", **request)
    page = await bridge_person.open(await console_url(agent))
    await page.locator("#receivers").get_by_text("Look at it").click()
    await expect(page.locator("#save-lead")).to_contain_text("This plan stays stopped")
    await page.fill("#save-label", "Ann")
    await page.click("#save-sign")
    await expect(page.locator("#receiver-saved")).to_contain_text(
        "draft the payment to “Ann” again"
    )
    await expect(page.locator("#outcome")).to_contain_text("When it was drafted")
    assert (await agent.status(halted))["status"] == "halted"
    assert bridge_person.wallet.signed[0]["message"]["chain"].endswith("(31338)")

    plan = await agent.call("prepare_cash_out", **request | {"receiver": "Ann"})
    await pay(await open_plan(agent, bridge_person, plan))
    assert 49 * USDC < usdc_of(bridge.destination, ANN) <= 50 * USDC


async def test_a_safe_s_request_waits_for_its_signers_across_a_reload(start_agent, person, chain):
    safe = SigningSafe(chain)
    agent, wallet = await start_agent(WETINK_OWNER=safe.address), person.wallet
    wallet.act_for(safe.address)
    wallet.handlers["eth_signTypedData_v4"] = lambda _account, text: safe.sign(
        {"typed_data": json.loads(text)}, signers=1
    )
    page = await person.open(await console_url(agent))
    status = page.locator("#receiver-status")
    await fill_in(page, "Ann", ANN)
    await page.click("#receiver-sign")
    await expect(status).to_contain_text("Nothing has changed yet")
    await page.reload()
    await status.locator("input").fill(safe.sign({"typed_data": wallet.signed[0]}))
    assert await labels(agent, safe.address) == []
    await status.get_by_text("Check now").click()
    await expect(page.locator("#receivers li")).to_contain_text("For payments from Sandbox")
    assert await verdict(agent, "Ann") == NEW


async def test_the_demo_wallet_shows_the_fields_and_signs(agent, new_person, owner):
    person = await new_person(test_wallet=False, demo_wallet=True)
    page = await person.open(await console_url(agent))
    await fill_in(page, "Ann", ANN)
    await page.click("#receiver-sign")
    await expect(page.locator("#demo-wallet dl")).to_contain_text(f"LabelAnnReceiver{ANN}")
    await page.click("#demo-confirm")
    await expect(page.locator("#receiver-status")).to_contain_text("Saved “Ann”")
    assert await labels(agent, owner) == ["Ann"]
