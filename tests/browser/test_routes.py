"""Routes in the browser: one link from end to end, whatever happens to Wetink on the way."""

import os
import signal
import sys

import pytest
from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, expect_drift, look_again, open_plan
from tests.planner.products.cash_out.stories import USDC, burns, invest, raw, usdc_of
from tests.planner.products.routes.stories import WITH_MARKETS, eth_shares, moving, sign, wallet
from tests.planner.products.routes.test_payments import PAYMENTS, THREE, sending
from tests.planner.venues.polymarket.stories import order
from tests.support.agent import stdio_agent
from tests.support.axe import violations

pytestmark = pytest.mark.timeout(300)

# One click signs several transactions, each rebuilt and simulated first.
CLICK_MS = 90_000


async def click_when_ready(page):
    await expect(page.locator("#drift")).to_be_visible(timeout=CLICK_MS)
    for box in await page.locator("#warnings input").all():
        await box.check()
    await page.click("#sign", timeout=CLICK_MS)


async def to_the_end(page, second_chain, levers):
    is_held = levers.next_batch == "held"
    await click_when_ready(page)
    if is_held:
        await expect(page.locator("#outcome")).to_contain_text("more to sign", timeout=CLICK_MS)
        levers.release()
    await expect(page.locator("#network")).to_have_text(
        f"{second_chain} · play money", timeout=CLICK_MS
    )
    await click_when_ready(page)
    await expect(page.locator("main")).to_have_attribute(
        "data-status", "confirmed", timeout=CLICK_MS
    )


async def test_one_link_finishes_it_though_wetink_is_killed_after_each_leg(
    bridge, bridge_person, tmp_path
):
    person, pid_file = bridge_person, tmp_path / "pid"
    command = ("sh", "-c", 'echo $$ > "$0"; exec "$1" -m wetink', str(pid_file), sys.executable)
    prompts, before = person.wallet.hold(), wallet(bridge)

    def kill_and_send(transaction):
        os.kill(int(pid_file.read_text()), signal.SIGKILL)
        return person.wallet.send(transaction)

    plan = None
    # The withdrawal needs no approval. The bridge, the swap and the deposit each do.
    for approvals in (0, 1, 1, 1):
        async with stdio_agent(bridge.environment, command) as agent:
            if plan is None:
                plan = await moving(agent, bridge)
                before, url = wallet(bridge), plan["url"]
            await agent.call("wallet_status")
            page = await person.open(url)
            await click_when_ready(page)
            for _ in range(approvals):
                (await prompts.get()).set_result(person.wallet.send)
            (await prompts.get()).set_result(kill_and_send)
            await expect(page.locator("#paste-back")).to_be_visible()
            await page.close()

    async with stdio_agent(bridge.environment) as agent:
        report = await agent.outcome(plan)
        await expect_confirmed(await person.open(url))
    assert (report["status"], len(person.wallet.sent), burns(bridge)) == ("confirmed", 7, 1)
    assert wallet(bridge) == before
    assert eth_shares(bridge.destination) == raw(report["moved"][-1]["actual"])
    assert eth_shares(bridge.destination) >= raw(plan["effects"][-1]["at_least"])


async def test_a_fall_in_mid_route_asks_again_and_stopping_says_where_the_money_is(
    bridge, bridge_agent, bridge_person
):
    plan, there = await moving(bridge_agent, bridge), bridge.destination
    before, page = usdc_of(there), await open_plan(bridge_agent, bridge_person, plan)
    await expect(page.locator("#steps li")).to_contain_text(
        ["Withdraw from sbVault", "Send to Sandbox 2", "Arrive", "Swap USDC for WETH", "Deposit"]
    )
    await expect(page.locator("#facts")).to_contain_text("At most 3 on Sandbox and 4 on Sandbox 2")
    assert await violations(page) == []

    await sign(bridge_agent, bridge, plan, until="then2_approve")
    there.uniswap.move_price(there.addresses.weth, there.addresses.usdc, 80)
    await look_again(page)
    await expect_drift(page, "beyond")
    await expect(page.locator("#sign")).to_be_disabled()
    await page.click("#decline")
    held = f"{(usdc_of(there) - before) / USDC} USDC stays in your wallet on Sandbox 2"
    await expect(page.locator("#outcome")).to_contain_text(held)
    assert bridge_person.wallet.asked == []


async def test_from_a_vault_to_a_position_and_everything_back(
    bridge, bridge_world, start_bridge_agent, bridge_person
):
    agent, here, levers = (
        await start_bridge_agent(**WITH_MARKETS),
        bridge.source,
        bridge_world.markets,
    )
    invest(here, here.addresses.vault, 1_000 * USDC)
    trading, before = levers.contracts.wallet_of(here.owner), wallet(bridge)
    vault = {"chain": 31337, "vault": "sbVault"}

    async def through(plan, second_chain=None):
        page = await bridge_person.open(await agent.link(plan))
        if second_chain:
            await to_the_end(page, second_chain, levers)
        else:
            await click_when_ready(page)
        report = await agent.outcome(plan, 40)
        assert report["status"] == "confirmed", report["message"]
        await page.close()
        return raw(report["moved"][-1]["actual"])

    bought = await through(
        await agent.call("prepare_order", **order(amount="25"), **vault), "Sandbox 2"
    )
    assert levers.shares(trading, "rain") == bought

    held = here.balance(here.addresses.vault, here.owner)
    await through(await agent.call("prepare_order", **order(side="sell", shares="max")))
    # One click goes on to the bridge, however long the relayer takes over the first leg.
    levers.next_batch = "held"
    back = await agent.call("prepare_market_transfer", direction="cash_out", amount="max", **vault)
    assert await through(back, "Sandbox") == here.balance(here.addresses.vault, here.owner) - held
    assert (levers.cash(trading), wallet(bridge)) == (0, before)
    assert levers.shares(trading, "rain") < USDC // 100


async def test_three_people_are_paid_from_a_vault(bridge, bridge_agent, bridge_person):
    here = bridge.source
    invest(here, here.addresses.vault, 100 * USDC)
    before = wallet(bridge)
    plan = await sending(bridge_agent, payments=PAYMENTS, from_vault="sbVault")
    page = await bridge_person.open(plan["url"])
    await click_when_ready(page)
    await expect(page.locator("main")).to_have_attribute(
        "data-status", "confirmed", timeout=CLICK_MS
    )
    assert {who: usdc_of(here, who) / USDC for who in THREE} == THREE
    assert wallet(bridge) == before
    assert round(here.call(here.addresses.vault, "maxWithdraw(address)", here.owner) / USDC) == 40
