"""The profiles' decisions on orders, and the limits that need the book or the wallet."""

import pytest

from planner.config.policy import PROFILES, policy_of
from planner.config.policy_values import DOLLAR
from planner.policy.rules import judge
from planner.venues.polymarket.samples import samples
from tests.planner.config.editing import edited_config
from tests.planner.venues.polymarket.stories import done, funded, order, sign
from tests.support.stories import codes

ALLOW, REVIEW, HALT = "allow", "review", "halt"
# For default, agent, user and conservative.
DECISIONS = {
    "Buy $24": (ALLOW, ALLOW, ALLOW, REVIEW),
    "Buy $25": (REVIEW, REVIEW, ALLOW, REVIEW),
    "Buy $100": (REVIEW, REVIEW, ALLOW, REVIEW),
    "Buy $101": (REVIEW, REVIEW, REVIEW, REVIEW),
    "Buy $501": (REVIEW, REVIEW, HALT, REVIEW),
    "Buy $10 at 0.98": (ALLOW, ALLOW, HALT, REVIEW),
    "Buy $51, fill or kill": (REVIEW, REVIEW, HALT, REVIEW),
    "Sell $10": (ALLOW, ALLOW, REVIEW, REVIEW),
    "Sell $10 at 0.02": (ALLOW, ALLOW, HALT, REVIEW),
    "Split $10": (REVIEW, REVIEW, REVIEW, REVIEW),
    "Cancel every order": (REVIEW, REVIEW, HALT, REVIEW),
    "Merge or redeem $50,000, Sunday 03:00": (ALLOW, ALLOW, ALLOW, REVIEW),
}


def test_the_profiles_decide_as_documented():
    def verdict(profile, action):
        policy = policy_of(profile)
        return next((each.level for each in judge(policy, samples(policy)[action])), ALLOW)

    actions = samples(policy_of("default"))
    assert {a: tuple(verdict(profile, a) for profile in PROFILES) for a in actions} == DECISIONS
    assert (
        policy_of("user", {"max_buy_price": 0.9, "order_cap_usd": False}).max_buy_price
        == DOLLAR * 9 // 10
    )


@pytest.fixture
def under(start_market_agent, market_world, tmp_path):
    def start(table):
        config = edited_config(market_world, tmp_path, append=f"[policy]\n{table}")
        return start_market_agent(WETINK_CONFIG=config)

    return start


def rules(plan):
    return {each["code"]: each["level"] for each in plan["warnings"] if "policy" in each["code"]}


async def test_no_market_rule_traps_a_position(polymarket, under):
    wallet = funded(polymarket)
    for outcome in ("Yes", "No"):
        polymarket.levers.give_shares(wallet, "moth", outcome, 6)
    limits = 'allowed_markets = ["RAIN"]\nmax_spread = 0.03\nmin_liquidity_usd = 900000000'
    agent = await under(f"{limits}\nmarket_exposure_usd = 1")
    assert rules(await agent.call("prepare_order", **order("moth", shares="5", price="0.1"))) == {
        "policy_market_not_allowed": HALT,
        "policy_market_exposure": HALT,
        "policy_spread": HALT,
        "policy_liquidity": HALT,
    }
    sale = await agent.call("prepare_order", **order("moth", side="sell", shares="6", price="0.9"))
    assert rules(sale) == {"policy_spread": REVIEW, "policy_liquidity": REVIEW}
    assert rules(await agent.call("prepare_outcome_action", market="moth", action="merge")) == {}


async def test_exposure_counts_shares_resting_orders_and_open_prompts(polymarket, under):
    chain, wallet = polymarket.chain, funded(polymarket)
    polymarket.levers.give_shares(wallet, "rain", "Yes", 10)
    agent = await under("market_exposure_usd = 22")
    # About $5 of shares and an order of $8 leave room for one of these two, and not both.
    await done(agent, chain, "prepare_order", **order(shares="20", price="0.4"))
    one, two = [await agent.call("prepare_order", **order(amount=size)) for size in ("6", "7")]
    assert rules(one) == rules(two) == {}
    second = await sign(agent, chain, two, until="order")
    consent = await second.consent()
    await (await agent.caller(one)).open()
    assert "market_exposure_usd" in (await second.post("open", **consent)).json()["message"]
    assert "policy_market_exposure" in codes(await agent.call("prepare_order", **order(amount="7")))


async def test_a_price_far_past_the_book_counts_as_slippage(polymarket, under):
    polymarket.levers.give_shares(funded(polymarket), "rain", "Yes", 10)
    agent = await under("max_slippage_bps = 100")

    async def flagged(**request):
        plan = await agent.call("prepare_order", **order(**request))
        return {code for code in codes(plan) if "slippage" in code}

    # The book is 0.50 to 0.52.
    assert await flagged(shares="10", price="0.53") == set()
    assert await flagged(shares="10", price="0.1") == set()
    assert await flagged(shares="10", price="0.54") == {"policy_slippage"}
    both = {"policy_slippage", "high_slippage"}
    assert await flagged(amount="10", price="0.9", order_type="market") == both
    assert await flagged(side="sell", shares="10", price="0.05") == both
