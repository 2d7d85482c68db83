"""Sample orders for `wetink policy`. The real rules decide them."""

from dataclasses import replace
from functools import partial

from planner.config.policy import Policy
from planner.config.policy_values import DOLLAR
from planner.core.trade import Trade
from planner.policy.inputs import PolicyInput
from planner.policy.samples import january
from planner.venues.polymarket.markets import MarketRef, OrderType, Outcome
from planner.venues.polymarket.policy import OrderFacts, cancel_all, order_rules, own_keys


def samples(policy: Policy) -> dict[str, PolicyInput]:
    """In a deep market that the policy allows, with nothing else at stake in it."""
    noon, sunday_night = january(policy, 15, 12), january(policy, 19, 3)
    yes, slug = (
        Outcome(name="Yes", token_id="1"),
        next(iter(own_keys(policy).allowed_markets or ()), ""),
    )
    market = MarketRef(
        id="", slug=slug, question="", condition_id="", system="v1", outcomes=(yes, yes)
    )

    def order(
        action: str, dollars: int, cents: int = 50, kind: OrderType | None = "GTC"
    ) -> PolicyInput:
        usd, cent = dollars * DOLLAR, DOLLAR // 100
        trade = Trade(
            notional=usd,
            worst_price=cents * cent,
            spread=cent,
            liquidity=10**6 * DOLLAR,
            exposure=0,
        )
        rules = partial(order_rules, OrderFacts(action, market, trade, kind))
        return PolicyInput(noon, usd, counts=action != "sell", own_rules=rules)

    leaving = PolicyInput(noon, 50_000 * DOLLAR, counts=False, is_exit=True)
    return {
        **{f"Buy ${dollars}": order("buy", dollars) for dollars in (24, 25, 100, 101, 501)},
        "Buy $10 at 0.98": order("buy", 10, 98),
        "Buy $51, fill or kill": order("buy", 51, kind="FOK"),
        "Sell $10": order("sell", 10),
        "Sell $10 at 0.02": order("sell", 10, 2),
        "Split $10": order("split", 10, kind=None),
        "Cancel every order": replace(leaving, own_rules=cancel_all),
        "Merge or redeem $50,000, Sunday 03:00": replace(leaving, now=sunday_night),
    }
