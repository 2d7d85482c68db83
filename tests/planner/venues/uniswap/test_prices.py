"""Quotes held against Chainlink, and a lost peg seen wherever a price is used."""

import pytest

from planner.config.catalog import extend
from planner.config.settings import load_settings
from tests.planner.config.editing import edited_config
from tests.planner.venues.uniswap.stories import levels, sign, swap, words

HOUR = 60 * 60


@pytest.mark.parametrize(("bps", "level"), [(60, None), (150, "review"), (400, "halt")])
async def test_a_pool_that_strays_from_the_feed(agent, chain, bps, level):
    chain.uniswap.move_price(chain.addresses.weth, chain.addresses.usdc, bps)
    for size in ({"amount": "3000"}, {"receive": "1"}):
        plan = await swap(agent, "USDC", "ETH", **size)
        assert levels(plan) == ({"swap_price_poor": level} if level else {})
    assert levels(await swap(agent, "ETH", "USDC", amount="1")) == {}


async def test_a_coin_that_has_lost_its_peg_is_not_bought_at_par(agent, chain):
    chain.feeds.depeg(chain.addresses.dai, -800)
    plan = await swap(agent, "USDC", "DAI", amount="100")
    assert levels(plan) == {"swap_price_poor": "halt", "peg_lost": "review"}
    assert "$0.92" in words(plan)


async def test_a_coin_that_has_lost_its_peg_can_be_sold_at_its_price(agent, chain):
    at = chain.addresses
    chain.uniswap.move_price(at.dai, at.usdc, -800)
    chain.feeds.depeg(at.dai, -800)
    plan = await swap(agent, "DAI", "USDC", amount="100")
    assert levels(plan) == {"peg_lost": "warn"}
    assert (await sign(agent, chain, plan))["status"] == "confirmed"


async def test_a_wobble_is_no_lost_peg(agent, chain):
    chain.feeds.depeg(chain.addresses.dai, -30)
    assert levels(await swap(agent, "USDC", "DAI", amount="100")) == {}


async def test_bridged_usdc_falls_with_usdc(agent, chain):
    chain.feeds.depeg(chain.addresses.usdc, -800)
    plan = await swap(agent, "DAI", "USDC.e", amount="100")
    assert levels(plan) == {"swap_price_poor": "halt", "peg_lost": "review"}


async def test_an_autopools_swap_sees_a_lost_peg(agent, chain):
    chain.feeds.depeg(chain.addresses.usdc, -800)
    plan = await agent.deposit("100", token="DAI")
    assert levels(plan) == {"swap_price_poor": "halt", "peg_lost": "review"}


async def test_dollar_figures_follow_a_lost_peg(agent, chain):
    await sign(agent, chain, await agent.deposit("1000"))
    assert (await agent.call("get_positions"))["total"]["positions_usd"] == "1000"
    chain.feeds.depeg(chain.addresses.usdc, -800)
    assert (await agent.call("get_positions"))["total"]["positions_usd"] == "920"


async def test_a_stale_stablecoin_feed_vouches_for_nothing(agent, chain):
    feed = chain.feeds.of[chain.addresses.dai]
    chain.send(feed, "setUpdatedAt(uint256)", chain.now() - 26 * HOUR)
    plan = await swap(agent, "USDC", "DAI", amount="100")
    assert levels(plan) == {"swap_price_unchecked": "review"}
    assert "the DAI feed gives no recent price" in words(plan)


@pytest.mark.parametrize(
    ("up", "hours_ago", "trusted"), [(False, 2, False), (True, 0, False), (True, 2, True)]
)
async def test_no_feed_is_trusted_around_an_outage(agent, chain, up, hours_ago, trusted):
    chain.feeds.set_sequencer(up=up, since=chain.now() - hours_ago * HOUR - 60)
    plan = await swap(agent, "ETH", "USDC", amount="1")
    assert levels(plan) == ({} if trusted else {"swap_price_unchecked": "review"})
    assert ("outage" in words(plan)) != trusted


async def test_a_feed_prices_a_token_that_has_no_peg(start_agent, world, tmp_path, chain):
    feed = chain.deploy("PriceFeed", 50_000_000)
    token = f'symbol = "sbRWD", address = "{chain.addresses.reward_token}", decimals = 18'
    listed = {"tokens = [": f'tokens = [{{{token}, usd_feed = "{feed}"}},'}
    config = edited_config(world, tmp_path, replace=listed, append="[policy]\nplan_cap_usd = 100")
    agent = await start_agent(WETINK_CONFIG=config)
    chain.send(chain.addresses.reward_token, "mint(address,uint256)", chain.owner, 10**21)
    assert levels(await swap(agent, "sbRWD", "USDC", amount="190")) == {}
    assert levels(await swap(agent, "sbRWD", "USDC", amount="210")) == {"policy_plan_cap": "halt"}


def test_a_token_that_is_listed_again_keeps_its_feed():
    base = load_settings({}).known_chains[8453]
    usdc = base.token(base.usdc.address)
    again = base.model_copy(update={"tokens": (usdc.model_copy(update={"usd_feed": None}),)})
    assert extend(base, again).token(usdc.address).usd_feed == usdc.usd_feed is not None
