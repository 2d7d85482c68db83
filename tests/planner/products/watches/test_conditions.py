"""Each condition is news once when it is met, and again only after it has been over."""

from decimal import Decimal
from unittest.mock import Mock

from planner.products.vaults.insights import Unknown, Yield
from planner.products.vaults.interface import VaultState
from planner.products.watches.vault_rules import Case, better_vault
from planner.tools.watcher import Watcher
from tests.planner.products.watches.test_schedules import link_in
from tests.planner.venues.erc4626.plain_vaults import held_vault, leave_cash, listing
from tests.support.caller import Caller
from tests.support.portfolio import sign
from tests.support.proxy import rpc_error
from tests.support.stories import wait
from tests.support.watches import A_WHILE

HOUR = 3600


async def test_an_apy_under_a_level(watching, chain):
    pool, apy = chain.addresses.usd_pool, chain.services.apy
    chain.services.reward_apy[pool] = 0
    made = await watching.watch("apy_below", target="SBUSD", level="4.0%")
    assert made["watch"]["summary"] == "Tells you when the APY of sbUSD on Sandbox is under 4%."
    told = []
    for apy[pool] in (4, 3.9, 4.1, 3.8, 5, 3.5):
        told.append([each.partition("\n")[0] for each in await watching.after(HOUR)])
    news = "The APY of sbUSD on Sandbox is {}%, under your 4%."
    assert told == [[], [news.format(3.9)], [], [], [], [news.format(3.5)]]


async def test_a_better_vault_fills_in_the_move(watching, chain):
    await sign(watching, chain, await watching.deposit("500", vault="sbVault"))
    arguments = {"chain": 31337, "amount": "max"}
    await watching.watch("better_vault", level=1, request="prepare_move", arguments=arguments)
    # A plain vault has an APY once Wetink has seen its share price for a day.
    messages = [*await watching.after(), *await watching.after(48 * HOUR)]
    [message] = [each for each in messages if "sbUSD pays" in each]
    await Caller(watching.http, link_in(message)).sign_all(chain)
    assert chain.balance(chain.addresses.vault, chain.owner) == 0
    [position] = (await watching.call("get_positions"))["positions"]
    assert (position["symbol"], position["usd"]) == ("sbUSD", "500")


async def test_a_pause_a_fall_and_a_lost_peg(watching, chain):
    at = chain.addresses
    await sign(watching, chain, await watching.deposit("500"))
    await watching.watch("vault_paused")
    await watching.watch("price_falls", target="sbUSD", level=1)
    await watching.watch("peg_falls", target="DAI")
    assert await watching.after() == []

    # A slide counts from its top, and a vault that is not held is nobody's worry.
    chain.move_price(at.usd_pool, -60)
    chain.send(at.eth_pool, "setPaused(bool)", True)
    chain.feeds.depeg(at.dai, -80)
    assert await watching.after() == []

    chain.move_price(at.usd_pool, -60)
    chain.send(at.usd_pool, "setPaused(bool)", True)
    chain.feeds.depeg(at.dai, -300)
    assert sorted(each.partition("\n")[0] for each in await watching.after()) == [
        "DAI on Sandbox is worth $0.9700, by Chainlink's feed.",
        "The share price of sbUSD on Sandbox has fallen 1.2%.",
        "sbUSD on Sandbox is not open: it is paused.",
    ]
    assert await watching.after() == []


async def test_a_vault_that_could_not_pay_out(start_watching, chain, world, tmp_path):
    vault = held_vault(chain, "LendingVault")
    agent = await start_watching(WETINK_CONFIG=listing(world, tmp_path, vault))
    await agent.watch("vault_illiquid", target="held")
    assert await agent.after() == []
    leave_cash(chain, "LendingVault", vault, 400_000_000)
    [message] = await agent.after()
    assert message.startswith("Only 400 USDC could leave held on Sandbox now, and you hold 1000")
    assert await agent.after() == []


async def test_a_plan_left_half_done(watching, chain):
    await sign(watching, chain, await watching.deposit("500", vault="sbVault"))
    await watching.watch("plan_half_done", level=20)
    move = await watching.call(
        "prepare_move", chain=31337, from_vault="sbVault", to_vault="sbUSD", amount="200"
    )
    await (await watching.caller(move)).sign_next(chain)
    assert (await watching.status(move))["status"] == "partial"
    assert await watching.after(15 * 60) == []
    [message] = await watching.after(10 * 60)
    assert link_in(message) == move["url"]
    assert await watching.after(HOUR) == []


async def test_an_outage_is_one_notice_and_so_is_its_end(start_watching, chain, new_proxy):
    proxy = new_proxy()
    agent = await start_watching(WETINK_RPC_31337=proxy.url)
    for vault in ("sbUSD", "sbETH", "sbVault"):
        await agent.watch("vault_paused", target=vault)
    proxy.overrides["*"] = lambda _: rpc_error(-32005, "limit exceeded", 429)
    assert await agent.after() == await agent.after() == []
    assert all(each["problem"] for each in (await agent.call("list_watches"))["watches"])
    [message] = await agent.after()
    assert "has not been able to check" in message
    assert "and 2 more" in message
    assert await agent.after() == []

    proxy.overrides.clear()
    proxy.ahead = agent.clock.ahead
    [message] = await agent.after()
    assert "can check" in message


async def test_an_api_that_answers_nonsense_is_reported(watching, chain):
    await watching.watch("apy_below", target="sbUSD", level=100)
    chain.services.rubbish.add("apr")
    assert await watching.after() == []
    [message] = await watching.after(HOUR)
    [notice] = (await watching.call("checkup"))["watch_notices"]
    assert ("not been able" in message, "no usable answer" in notice["message"]) == (True, True)


async def test_a_hundred_watches_cost_two_requests_and_none_cost_none(start_watching, new_proxy):
    proxy = new_proxy()
    agent = await start_watching(WETINK_RPC_31337=proxy.url)
    await agent.after()
    assert proxy.seen == []
    await set_a_hundred(agent)
    await agent.after(2)
    proxy.seen.clear()
    proxy.ahead = agent.clock.ahead + 6 * 60
    await agent.after()
    assert 1 <= len(proxy.seen) <= 2
    proxy.seen.clear()
    await agent.after(60)
    assert proxy.seen == []


async def set_a_hundred(agent):
    for number in range(100):
        when = ("apy_below", "better_vault", "price_falls", "vault_illiquid")[number % 4]
        target = ("sbUSD", "sbETH", "sbVault")[number % 3]
        await agent.call("set_watch", when=when, target=target, level=number + 1)


async def test_two_processes_do_not_undo_each_other_with_an_old_apy(start_watching, chain):
    one = await start_watching()
    pool, apy = chain.addresses.usd_pool, chain.services.apy
    chain.services.reward_apy[pool], apy[pool] = 0, 5
    await one.watch("apy_below", target="sbUSD", level=4)
    assert await one.after() == []
    apy[pool] = 3
    second = Watcher(one.tool_context, "wetink")
    told = []
    for _ in range(2):
        wait(one, chain, A_WHILE)
        await second.round()
        told += await one.after()
    assert len(told) == 1


async def test_an_apy_that_was_missing_once_is_no_outage(watching, chain):
    pool, apy = chain.addresses.usd_pool, chain.services.apy
    await watching.watch("apy_below", target="sbUSD", level=0)
    usual, apy[pool] = apy[pool], 10**12
    assert await watching.after() == []
    assert (await watching.call("list_watches"))["watches"][0]["problem"]
    apy[pool] = usual
    assert await watching.after() == await watching.after() == []


def test_a_better_vault_whose_rate_goes_missing_is_not_news_again():
    def state(name):
        share, asset = Mock(address=name, symbol=name), Mock(address="USDC")
        return VaultState(Mock(share=share, asset=asset), "open", 1, 1)

    states, before, news = {it: state(it) for it in ("own", "best", "poor")}, None, []
    watch, known = Mock(owner="me", terms=Mock(level="1")), Yield(Decimal(9), None, "")
    for best in (known, Unknown("Down."), known):
        yields = dict.fromkeys(states, Yield(Decimal(3), None, "")) | {"best": best}
        facts = Mock(states={"me": states}, yields=yields)
        found = better_vault(Case(watch, facts, states["own"], before))
        before = found.memory
        news.append(bool(found.news))
    assert news == [True, False, False]
