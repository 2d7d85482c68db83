"""The console in a browser, with its figures held against the chain."""

import asyncio
from decimal import Decimal

from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, open_plan
from tests.planner.config.editing import edited_config, with_vault
from tests.support.caller import send
from tests.support.portfolio import build_portfolio, console_url, sign
from tests.support.stories import APPROVE, asked_deposit, staked
from webapp.console_access import ACCESS_SECONDS

MARKUP = "<script>ran=1</script>"


async def open_console(agent, person):
    page = await person.open(await console_url(agent))
    await expect(page.locator("#console")).to_be_visible()
    await expect(page.locator(".loading")).to_have_count(0)
    return page


def shown(raw, decimals):
    """To six places, rounded down."""
    return f"{Decimal(raw * 10**6 // 10**decimals).scaleb(-6).normalize():,f}"


async def test_it_shows_nothing_until_a_link_is_opened_or_once_access_has_expired(agent, person):
    url = await console_url(agent)
    for address in (url.partition("#")[0], url[:-1]):
        page = await person.open(address)
        await expect(page.locator("#locked")).to_contain_text("link to my Wetink console")
        await expect(page.locator("#console")).to_have_count(0)
    await expect(page.locator("#refusal")).to_contain_text("This link is damaged")

    page = await open_console(agent, person)
    assert "#" not in page.url
    await page.reload()
    await expect(page.locator("#owner")).to_have_text(await agent.tool_context.context.owner())
    for section in ("waiting", "positions", "signed", "history"):
        await expect(page.locator(f"#{section} .empty")).to_contain_text("Ask your agent")
    await expect(page.locator("#wallet")).to_contain_text("10,000 USDC")

    agent.clock.ahead = ACCESS_SECONDS + 1
    await expect(page.locator("#locked")).to_be_visible()
    await expect(page.locator("#console")).to_have_count(0)


async def test_a_signed_plan_leads_to_the_console(agent, person, approved):
    page = await open_plan(agent, person, await agent.deposit())
    await expect(page.locator("#to-console")).to_be_hidden()
    await page.click("#sign")
    await expect_confirmed(page)
    await page.click("#to-console a")
    await expect(page.locator("#signed .moved")).to_contain_text("1,000 USDC")


async def test_a_full_console_agrees_with_the_chain(agent, person, chain, owner):
    at = chain.addresses
    deposit, move, withdrawal = await build_portfolio(agent, chain)
    page = await open_console(agent, person)

    shares = staked(chain)
    value = chain.call(at.usd_pool, "convertToAssets(uint256)", shares)
    reward = chain.call(at.usd_rewarder, "earned(address)", owner)
    pool = page.locator(f"[data-vault='{at.usd_pool}']")
    await expect(pool.locator(".worth")).to_have_text(f"{shown(value, 6)} USDC")
    await expect(pool).to_contain_text(f"Staked{shown(shares, 18)} sbUSD")
    assert reward > 10**12
    await expect(pool).to_contain_text(f"Reward to claim{shown(reward, 18)}")
    plain = page.locator(f"[data-vault='{at.vault}']")
    held = shown(chain.balance(at.vault, owner), chain.call(at.vault, "decimals()"))
    await expect(plain).to_contain_text(f"In your wallet{held} sbVault")
    total = (await agent.call("get_positions"))["total"]["positions_usd"]
    await expect(page.locator("#total .number")).to_have_text(f"${Decimal(total):,.2f}")
    assert 7_999 < Decimal(total) <= 8_000
    usdc = shown(chain.balance(at.usdc, owner), 6)
    await expect(page.locator("#wallet")).to_contain_text(f"{usdc} USDC")
    await expect(page.locator("#allowances")).to_contain_text("75 USDC can be taken")
    await expect(page.locator("#allowances")).to_contain_text(at.router)

    assert "Share price, from" in await pool.get_by_role("img").get_attribute("aria-label")
    slices = await pool.locator(".ring li b").all_inner_texts()
    assert sum(Decimal(each.rstrip("%")) for each in slices) == 100
    await expect(pool.locator(".ring circle")).to_have_count(len(slices))

    logged = page.locator(f"#signed [data-plan='{deposit['plan_id']}'] .moved")
    least = int(deposit["effects"][-1]["at_least"]["raw"])
    await expect(logged).to_contain_text(f"Received{shown(shares, 18)} sbUSD")
    await expect(logged).to_contain_text(f"promised at least {shown(least, 18)} sbUSD")
    await expect(page.locator("#history")).to_contain_text("Deposit into sbUSD2,500 USDC")

    await page.set_viewport_size({"width": 360, "height": 700})
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    await expect(page.locator("#waiting .waiting")).to_have_count(2)
    link = page.locator(f"#waiting [data-plan='{withdrawal['plan_id']}'] a")
    assert (await agent.link(withdrawal)).endswith(await link.get_attribute("href"))
    half_done = page.locator(f"#waiting [data-plan='{move['plan_id']}']")
    await expect(half_done).to_contain_text("Half done")
    await half_done.get_by_role("link", name="Finish").click()
    await expect(page.locator("#title")).to_have_text("Move from sbVault to sbUSD")


async def test_a_receipt_goes_from_pending_to_included_to_final(agent, person, chain):
    _, caller, opened = await asked_deposit(agent, chain)
    page = await open_console(agent, person)
    await expect(page.locator("#waiting")).to_contain_text("has not answered")
    chain.rpc("evm_setAutomine", False)
    tx_hash = send(chain, opened["transaction"])
    await caller.answer(opened, hash=tx_hash)
    receipt = page.locator("#signed .receipts li")
    await expect(receipt).to_contain_text("Being mined")
    await expect(page.locator("#waiting .empty")).to_be_visible()

    chain.rpc("evm_mine")
    block = int(chain.rpc("eth_getTransactionReceipt", tx_hash)["blockNumber"], 16)
    await expect(receipt).to_contain_text(f"Included in block {block}")
    await expect(page.locator(".position h3")).to_have_text("sbUSD")
    chain.rpc("anvil_mine", 100)
    await expect(receipt).to_contain_text(f"Final in block {block}")


async def test_a_slow_or_broken_source_affects_only_its_own_section(
    start_agent, person, chain, world, tmp_path
):
    # A second chain, whose node turns out to be on the wrong one.
    twin = world.config.read_text().partition("[chain.31337]")[2].replace(chain.name, "Second", 1)
    config = edited_config(world, tmp_path, append=f"[chain.31338]{twin}")
    agent = await start_agent(WETINK_CONFIG=config, WETINK_CHAINS="31337,31338")
    await sign(agent, chain, await agent.deposit())
    chain.services.down.add("subgraph")
    held = asyncio.Queue()
    await person.profile.route("**/api/console/history", held.put, times=1)
    page = await person.open(await console_url(agent))

    await expect(page.locator("#total")).to_contain_text("At least $1,000.00")
    await expect(page.locator("#positions-body > .gap").first).to_contain_text("Second")
    await expect(page.locator("#wallet .gap")).to_be_visible()
    await expect(page.locator("#wallet")).to_contain_text("TogetherAt least $")
    await expect(page.locator(".position .gap")).to_contain_text("History unknown")
    await expect(page.locator(".position .ring")).to_be_visible()
    await expect(page.locator("#signed")).to_contain_text("Confirmed")
    await expect(page.locator("#history .loading")).to_be_visible()

    await (await held.get()).continue_()
    await expect(page.locator("#history")).to_contain_text("subgraph service")
    await expect(page.locator("#history")).not_to_contain_text("No deposits or withdrawals")

    await page.route("**/api/**", lambda route: route.abort())
    await page.click("#reload")
    await expect(page.locator("#outage")).to_contain_text("Wetink is not answering")
    await expect(page.locator("#positions-problem")).to_contain_text("Last read")


async def test_it_follows_a_wallet_being_linked(start_agent, person, owner):
    agent = await start_agent(WETINK_OWNER="")
    page = await open_console(agent, person)
    await expect(page.get_by_role("link", name="Link my wallet")).to_be_visible()
    connections = agent.tool_context.context.connections
    await connections.claim((await connections.open()).nonce, owner)
    await expect(page.locator("#wallet")).to_contain_text("10,000 USDC")
    await expect(page.locator("#start")).to_be_hidden()


async def test_markup_in_a_symbol_stays_text(start_agent, person, chain, owner, world, tmp_path):
    usdc = chain.addresses.usdc
    pool, _ = chain.add_pool(usdc, MARKUP)
    chain.send(usdc, APPROVE, pool, 10**6, sender=owner)
    chain.send(pool, "deposit(uint256,address)", 10**6, owner, sender=owner)
    config = edited_config(world, tmp_path, with_vault(MARKUP, pool))
    agent = await start_agent(WETINK_CONFIG=config)
    await agent.deposit(vault=pool)
    page = await open_console(agent, person)
    await expect(page.locator("#waiting h3")).to_have_text(f"Deposit into {MARKUP}")
    await expect(page.locator(".position h3")).to_contain_text(MARKUP)
    await expect(page.locator("#history")).to_contain_text(MARKUP)
    await expect(page.locator("main script")).to_have_count(0)
