"""A real Safe as the owner: by Transaction Builder file, and through a connected wallet."""

import asyncio
import json

import pytest
from playwright.async_api import expect

from planner.chains.evm.safe_file import checksum
from tests.browser.pages import DEPOSITED, expect_confirmed, look_again, open_plan
from tests.support.accounts.safe import Safe
from tests.support.stories import pass_time

HOUR = 60 * 60


@pytest.fixture
def safe(chain):
    return Safe(chain)


@pytest.fixture
async def agent(start_agent, safe):
    return await start_agent(WETINK_OWNER=safe.address)


async def downloaded(page, button):
    async with page.expect_download() as download:
        await page.click(button)
    return json.loads((await (await download.value).path()).read_text())


async def signing_hours(agent, plan):
    (attempt,) = (await agent.tool_context.context.plans.get(plan["plan_id"])).attempts
    return round((attempt.lapses_at - attempt.opened_at) / HOUR)


async def test_the_file_needs_no_wallet_and_outlives_the_link(agent, new_person, chain, safe):
    person = await new_person(test_wallet=False, permissions=["clipboard-read", "clipboard-write"])
    plan, before = await agent.deposit(), chain.balance(chain.addresses.usdc, safe.address)
    page = await open_plan(agent, person, plan)
    await expect(page.locator("#safe")).to_contain_text("needs 2 signatures")
    await page.fill("#own-safe", chain.stranger)
    await expect(page.locator("#other-safe")).to_contain_text("This plan is for another Safe")
    await expect(page.locator("#export")).to_be_disabled()
    await page.fill("#own-safe", f"base:{safe.address}")
    await page.reload()
    await expect(page.locator("#sign")).to_be_hidden()
    file = await downloaded(page, "#export")
    await expect(page.locator("#cosigning")).to_be_focused()
    assert await signing_hours(agent, plan) == 72
    deadline = await page.inner_text("#deadline")

    agent.clock.ahead = 48 * HOUR
    pass_time(chain, 48 * HOUR)
    await page.reload()
    await expect(page.locator("#deadline")).to_have_text(deadline)
    await expect(page.locator("#export")).to_be_hidden()
    await page.click("#copy-summary")
    await expect(page.locator("#copy-summary")).to_have_text("Copied")
    assert await page.evaluate("navigator.clipboard.readText()") == file["meta"]["description"]
    assert await downloaded(page, "#download") == file
    assert file["meta"].pop("checksum") == checksum(file)

    safe.send([each | {"value": hex(int(each["value"]))} for each in file["transactions"]])
    assert (await agent.status(plan))["status"] == "confirmed"
    await look_again(page)
    await expect_confirmed(page)
    await expect(page.locator("#cosigning")).to_be_hidden()
    assert chain.balance(chain.addresses.usdc, safe.address) == before - DEPOSITED


async def test_a_file_that_someone_else_agreed_to_is_not_offered(agent, person):
    plan = await agent.deposit()
    await (await agent.caller(plan)).open(form="safe_file")
    page = await person.open(await agent.link(plan))
    await expect(page.locator("#summary")).to_be_visible()
    await expect(page.locator("#download")).to_be_hidden()
    await expect(page.locator("#export")).to_be_hidden()


@pytest.mark.parametrize("answer", ["safeTxHash", "65 bytes", "never"])
async def test_a_connected_safe_gets_the_chosen_time(agent, person, chain, safe, answer):
    at, wallet, proposals = chain.addresses, person.wallet, asyncio.Queue()
    chain.rpc("anvil_impersonateAccount", safe.address)
    chain.send(at.usdc, "approve(address,uint256)", at.router, DEPOSITED, sender=safe.address)
    wallet.act_for(safe.address)

    def propose(transaction):
        proposals.put_nowait(proposal := safe.propose([transaction]))
        return proposal.safe_tx_hash if answer == "safeTxHash" else "0x" + "ab" * 65

    plan, prompts = await agent.deposit(), wallet.hold()
    page = await open_plan(agent, person, plan)
    await page.select_option("#hours", "24")
    await page.click("#sign")
    prompt = await prompts.get()
    if answer == "never":
        propose(wallet.asked[0])
    else:
        prompt.set_result(propose)
    await expect(page.locator("#summary")).to_contain_text("The Safe pays at most 1000 USDC")
    await expect(page.locator("#download")).to_be_hidden()
    assert await signing_hours(agent, plan) == 24

    safe.execute(await proposals.get())
    assert (await agent.status(plan))["status"] == "confirmed"
    await look_again(page)
    await expect_confirmed(page)
    assert len(wallet.asked) == 1
