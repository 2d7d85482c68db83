"""Swaps of the chain's own coin from smart accounts, where only logs show what happened."""

import pytest

from tests.planner.chains.evm.verify.test_routes import ROUTES
from tests.planner.venues.uniswap.stories import held, in_router, raw, swap


@pytest.mark.parametrize("route", ["7702 self-batch", "4337 v0.7", "safe 1.4.1"])
@pytest.mark.parametrize(
    ("sell", "buy", "size"), [("DAI", "ETH", {"amount": "30"}), ("ETH", "DAI", {"receive": "30"})]
)
async def test_a_smart_accounts_swap_is_found(start_agent, chain, route, sell, buy, size):
    make, send = ROUTES[route]
    account = make(chain)
    agent = await start_agent(WETINK_OWNER=account.address)
    before = held(chain, "DAI", account.address)
    plan = await swap(agent, sell, buy, **size)
    opened = await (await agent.caller(plan)).open(form="batch")
    send(account, opened["batch"]["calls"], chain)

    report = await agent.outcome(plan)
    assert report["status"] == "confirmed"
    assert [raw(it, "actual") for it in report["moved"][-2:]] == [*map(raw, plan["effects"][-2:])]
    assert held(chain, "DAI", account.address) - before == (30 if buy == "DAI" else -30) * 10**18
    assert in_router(chain) == {}
