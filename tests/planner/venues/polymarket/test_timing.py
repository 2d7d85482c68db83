"""Clocks that are off, people who sign slowly, and an exchange that takes no orders for now."""

import pytest

from tests.planner.venues.polymarket.stories import (
    USD,
    done,
    funded,
    hand_in,
    order,
    rest,
    sign,
    signature,
)
from tests.support.stories import pass_time

MINUTE = 60


@pytest.mark.parametrize("ahead", [-8, 100])
async def test_requests_go_by_polymarkets_clock(polymarket, market_agent, ahead):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    wallet = funded(polymarket)
    levers.clock_ahead = ahead
    assert (await done(agent, chain, "prepare_order", **order(amount="5")))["status"] == "confirmed"
    assert (len(levers.submitted), len(levers.posted)) == (1, 1)

    # The computer's clock is put forward between two requests.
    agent.clock.ahead += 9
    assert (await agent.call("get_market_account"))["open_orders"] == []
    report = await done(agent, chain, "prepare_market_transfer", direction="cash_out", amount="max")
    assert (report["status"], levers.cash(wallet)) == ("confirmed", 0)


async def test_a_signature_that_comes_too_late_can_be_given_again(polymarket, market_agent):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    wallet = funded(polymarket)
    plan = await agent.call("prepare_market_transfer", direction="cash_out", amount="50")
    caller = await agent.caller(plan)

    async def sign_after(seconds):
        opened = await caller.open()
        agent.clock.ahead += seconds
        levers.clock_ahead += seconds
        pass_time(chain, seconds)
        reply = await hand_in(caller, opened, signature(chain, opened["typed_data"]))
        assert reply.status_code == 200, reply.text
        status, view = (await agent.status(plan))["status"], await caller.view()
        return status, view["next_step"], view["lapsed"]

    assert await sign_after(2 * MINUTE) == ("awaiting_signature", "sign_in", True)
    assert await sign_after(20) == ("awaiting_signature", "defund", False)
    assert [step["state"] for step in (await caller.view())["steps"]] == ["confirmed", "waiting"]
    assert await sign_after(16 * MINUTE) == ("awaiting_signature", "defund", True)
    assert levers.submitted == []
    assert await sign_after(12 * MINUTE) == ("confirmed", None, False)
    assert (levers.cash(wallet), len(levers.submitted)) == (150 * USD, 1)


async def test_a_documented_503_is_a_refusal_at_once(polymarket, market_agent):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    funded(polymarket)
    resting = await rest(agent, chain)
    modes = {"post_only": "post-only", "cancel_only": "cancel-only", "disabled": "disabled"}
    for mode, words in modes.items():
        levers.restriction = mode
        report = await done(agent, chain, "prepare_order", **order(amount="5"))
        assert (report["status"], words in report["message"]) == ("failed", True), report["message"]
    report = await done(agent, chain, "prepare_cancel_orders", order_ids=resting)
    assert (report["status"], "currently disabled" in report["message"]) == ("failed", True)

    # Any other 503 may be a gateway's, with the order already through.
    levers.restriction = None
    plan = await agent.call("prepare_order", **order(amount="6"))
    caller = await sign(agent, chain, plan, until="order")
    opened = await caller.open()
    levers.down.add("clob")
    await hand_in(caller, opened, signature(chain, opened["typed_data"]))
    report = await agent.status(plan)
    assert report["status"] == "settling"
    assert "setting" not in report["warnings"][0]["message"]
