"""A browser with no extension: what it is offered, what that costs, and the passkey wallet."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from tests.browser.pages import DEPOSITED, expect_confirmed, open_plan
from tests.support import passkey
from tests.support.axe import violations
from tests.support.phone.relay import PROJECT_ID
from tests.support.stories import spending
from tests.support.traffic import Traffic

MOST_BYTES = 110_000
RELAY = "ws://127.0.0.1:7701"
BOTH = passkey.VARIABLES | {
    "WETINK_WALLETCONNECT_PROJECT_ID": PROJECT_ID,
    "WETINK_WALLETCONNECT_RELAY_URL": RELAY,
}


@pytest.mark.parametrize(
    ("variables", "reachable"), [({}, "'self'"), (BOTH, f"'self' {RELAY}")], ids=["off", "on"]
)
async def test_unused_they_cost_little_and_reach_no_host(
    start_agent, person, approved, variables, reachable
):
    agent, traffic = await start_agent(**variables), await Traffic.of(person.profile)
    url, page, sizes = await agent.link(await agent.deposit()), await person.open("about:blank"), []
    tools = await person.profile.new_cdp_session(page)
    tools.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    await tools.send("Network.enable")
    response = await page.goto(url, wait_until="networkidle")
    await expect(page.locator("#sign")).to_be_enabled()
    assert 30_000 < sum(sizes) <= MOST_BYTES
    assert f"; connect-src {reachable}; " in response.headers["content-security-policy"]

    await page.click("#sign")
    await expect_confirmed(page)
    assert (traffic.hosts, traffic.violations) == ({urlsplit(url).netloc}, [])
    assert not traffic.fetched("/vendor/")


async def test_with_neither_set_up_the_page_says_how(agent, new_person):
    page = await open_plan(agent, await new_person(test_wallet=False), await agent.deposit())
    await page.get_by_text("Use a phone wallet or a passkey").click()
    for words in ("dashboard.reown.com", "walletconnect_project_id =", "base_account = true"):
        await expect(page.locator("#more-wallets")).to_contain_text(words)
    await expect(page.locator("#wallets")).to_be_hidden()


async def test_a_passkey_wallet_links_and_signs_past_a_pop_up_blocker(
    start_agent, new_person, chain, approved
):
    agent = await start_agent(WETINK_OWNER="", **passkey.VARIABLES)
    person, spent = await new_person(test_wallet=False), spending(chain)
    told, traffic = await passkey.add_passkey_window(person), await Traffic.of(person.profile)
    wallet, prompts = person.wallet, person.wallet.hold()
    page = await person.open((await agent.call("wallet_connect"))["url"])
    await expect(page.locator("#notice")).to_contain_text("Choose “Passkey”")
    assert not traffic.fetched("/vendor/")
    await page.get_by_label("Passkey (Base Account)").check()
    await expect(page.locator("#passkey")).to_contain_text("has not been tried with the real")
    await page.click("#share")
    await expect(page.locator("h1")).to_have_text("Wetink has your address")
    assert (await agent.call("wallet_status"))["owner"] == chain.owner
    secrets = [page.url.split("#")[1]]

    traffic.urls.clear()
    page = await open_plan(agent, person, await agent.deposit())
    secrets.append(page.url.split("#")[1])
    await expect(page.locator("#sign")).to_be_enabled()
    assert not traffic.fetched("/vendor/")
    await page.click("#sign")
    await expect(page.locator("#passkey-open")).to_be_visible()
    assert await violations(page) == []
    await page.click("#passkey-cancel")
    await expect(page.locator("#notice")).to_contain_text("You rejected it")
    assert wallet.asked == []

    # Closing the window is no proof that nothing was confirmed in it.
    await page.click("#sign")
    async with page.expect_popup() as opening:
        await page.click("#passkey-open")
    prompt = await prompts.get()
    await (await opening.value).evaluate("setTimeout(closeByHand)")
    await expect(page.locator("#notice")).to_contain_text("closed before it answered")
    await expect(page.locator("#sign")).to_be_disabled()
    prompt.set_result(wallet.send)
    await expect_confirmed(page)

    page = await open_plan(agent, person, await agent.deposit("10"))
    await page.click("#sign")
    await page.click("#passkey-open")
    (await prompts.get()).set_result(wallet.send)
    await expect_confirmed(page)
    assert (spent(), len(wallet.asked)) == (DEPOSITED + 10**7, 2)

    assert {each["preference"]["telemetry"] for each in told} == {False}
    assert not any(secret in json.dumps(told) for secret in secrets)
    assert traffic.hosts == {urlsplit(page.url).netloc, urlsplit(passkey.URL).netloc}
    assert traffic.violations == []
