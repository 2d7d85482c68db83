"""What the signing page shows, and what it asks before the wallet is asked."""

from playwright.async_api import expect

from tests.browser.pages import expect_confirmed, expect_drift, look_again, open_plan
from tests.support.stories import wait

MARKUP = "<script>x=1</script>"
SPLIT_NUMBERS = r"""() => {
  const split = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const match of texts.currentNode.data.matchAll(/\b\d[\d,.]*\d\b/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, match.index);
      range.setEnd(texts.currentNode, match.index + match[0].length);
      if (range.getClientRects().length > 1) split.push(match[0]);
    }
  }
  return split;
}"""


async def test_a_review_warning_must_be_ticked(agent, person, chain):
    await (await agent.caller(await agent.deposit())).sign_all(chain)
    before = chain.balance(chain.addresses.usdc, chain.stranger)
    plan = await agent.withdraw(amount="100", receiver=chain.stranger)
    page = await open_plan(agent, person, plan)
    await expect(page.locator("[data-kind=receive] dt")).to_have_text("Another address gets")
    await expect(page.locator("#facts")).to_contain_text(chain.stranger)
    await expect(page.locator("#sign")).to_be_disabled()

    tick = page.locator("[data-code=receiver_not_owner] input")
    await tick.check()
    await expect(page.locator("#sign")).to_be_enabled()
    await page.reload()
    await expect(tick).not_to_be_checked()
    await expect(page.locator("#sign")).to_be_disabled()
    assert person.wallet.asked == []

    await tick.check()
    await page.click("#sign")
    await expect_confirmed(page)
    assert chain.balance(chain.addresses.usdc, chain.stranger) == before + 100_000_000


async def test_declined_expired_and_damaged_links_offer_nothing(agent, person, chain):
    plan = await agent.deposit()
    page = await open_plan(agent, person, plan)
    await page.click("#decline")
    await expect(page.locator("#outcome")).to_contain_text("Cancelled")
    await expect(page.locator("#sign")).to_be_hidden()
    assert (await agent.status(plan))["status"] == "cancelled"

    page = await open_plan(agent, person, await agent.deposit("5"))
    wait(agent, chain, 3 * 60 * 60)
    await look_again(page)
    await expect(page.locator("#outcome")).to_contain_text("expired")
    await expect(page.locator("#sign")).to_be_hidden()

    for url in (page.url[:-3], page.url.partition("#")[0]):
        damaged = await person.open(url)
        await expect(damaged.locator("h1")).to_have_text("This link does not work")
        # A wallet's news redraws the page, and the explanation must outlast that.
        await damaged.evaluate("dispatchEvent(new Event('eip6963:requestProvider'))")
        await expect(damaged.locator("#outcome")).to_be_visible()
    assert person.wallet.asked == []


async def test_the_account_and_chain_are_pinned(agent, person, chain, owner, approved):
    wallet = person.wallet
    wallet.connected, wallet.account, wallet.chain_id = True, chain.stranger, 1
    page = await open_plan(agent, person, await agent.deposit())
    await expect(page.locator("#notice")).to_contain_text("another account")
    await expect(page.locator("#sign")).to_be_disabled()

    wallet.account = owner
    await page.evaluate("walletEmit('accountsChanged')")
    wallet.handlers["wallet_switchEthereumChain"] = lambda _request: None
    await page.click("#sign")
    await expect(page.locator("#notice")).to_contain_text("Switch to Sandbox in your wallet")
    assert wallet.asked == []

    wallet.handlers["wallet_switchEthereumChain"] = wallet.switch
    await page.click("#sign")
    await expect_confirmed(page)
    assert [(each["from"], each["chainId"]) for each in wallet.asked] == [(owner, hex(31337))]


async def test_symbols_that_look_like_markup_stay_text(agent, person, chain, owner):
    token = chain.deploy("Token", MARKUP, MARKUP, 6)
    pool, _ = chain.add_pool(token, "<img src=x>")
    chain.send(pool, "transfer(address,uint256)", owner, chain.balance(pool, chain.deployer) // 100)
    page = await open_plan(agent, person, await agent.withdraw(vault=pool, amount="max"))
    await expect(page.locator(".symbol")).to_have_text(["<img src=x>", MARKUP])
    await expect(page.locator("h1")).to_have_text("Withdraw from <img src=x>")
    await expect(page.locator("#calls")).to_contain_text(MARKUP)
    await expect(page.locator("main script, #plan img:not(#wallets *)")).to_have_count(0)


async def test_a_huge_amount_fits_a_small_phone_unbroken(agent, new_person, chain, owner):
    chain.send(chain.addresses.usdc, "mint(address,uint256)", owner, 10**18)
    plan = await agent.deposit("123456789012.345678")
    chain.move_price(chain.addresses.usd_pool, 200)
    person = await new_person(viewport={"width": 360, "height": 740})
    page = await open_plan(agent, person, plan, "beyond")
    await page.click("#details summary")
    assert await page.evaluate(SPLIT_NUMBERS) == []
    spilling = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.outerHTML)"
    assert await page.locator("html, main, .figure dd, .drift").evaluate_all(spilling) == []


async def test_the_signing_page_stays_light(agent, person):
    page, sizes = await person.profile.new_page(), []
    page.on("requestfinished", sizes.append)
    await page.goto(await agent.link(await agent.deposit()))
    await expect_drift(page, "none")
    sent = [(await request.sizes())["responseBodySize"] for request in list(sizes)]
    assert len(sent) > 10
    assert sum(sent) < 100_000
