"""Whatever the book, the operator or the wallet does, a plan ends true, with one order."""

import asyncio
import copy

import pytest

from tests.planner.venues.polymarket.stories import (
    USD,
    actual,
    done,
    funded,
    hand_in,
    order,
    sign,
    sign_next,
    signature,
)
from tests.support.stories import codes, pass_time

MINUTE = 60


@pytest.fixture
def wallet(polymarket):
    return funded(polymarket)


async def ready(agent, polymarket, **request):
    """An order's plan with only the order left to sign, and its caller."""
    plan = await agent.call("prepare_order", **order(**request))
    return plan, await sign(agent, polymarket.chain, plan, until="order")


async def later(agent, plan, seconds):
    await agent.status(plan)
    agent.clock.ahead += seconds
    return await agent.status(plan)


async def test_the_book_moves(polymarket, market_agent, wallet):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    plan, caller = await ready(agent, polymarket, amount="20", price="0.54", order_type="market")
    agreed = await caller.consent()

    async def drift(*asks):
        levers.set_book("rain", asks=list(asks))
        view = await caller.view()
        return view["drift"]["kind"], dict(view["facts"]).get("Worst price"), bool(view["terms"])

    assert await drift(("0.51", 500)) == ("better", "$0.54 a share", True)
    assert await drift(("0.54", 500)) == ("within", "$0.54 a share", True)
    assert await drift(("0.52", 5)) == ("changed", "$0.54 a share", False)
    # The average is still under 0.54, but the last shares are not.
    assert await drift(("0.52", 36), ("0.56", 500)) == ("beyond", "$0.56 a share", False)
    assert (await caller.post("open", **agreed)).json()["code"] == "price_moved"
    assert levers.posted == []

    await sign_next(caller, chain)
    report = await agent.status(plan)
    assert (report["status"], len(levers.posted)) == ("confirmed", 1)
    assert levers.posted[0]["order"]["takerAmount"] == "35714200"
    assert actual(report) == [200 * USD - levers.cash(wallet), levers.shares(wallet, "rain")]


@pytest.mark.parametrize("nex", [False, True])
@pytest.mark.parametrize(
    ("mishap", "at_first", "in_the_end", "words"),
    [
        ("refused", "failed", "failed", "Polymarket refused the order"),
        ("reply_dropped", "confirmed", "confirmed", "Confirmed on the chain"),
        ("lost", "settling", "failed", "got no answer"),
        ("phantom", "settling", "settling", "the chain does not show"),
        ("failed", "failed", "failed", "its trade failed"),
    ],
)
async def test_each_answer_to_a_post(
    polymarket, market_agent, start_market_agent, wallet, nex, mishap, at_first, in_the_end, words
):
    agent, levers = market_agent, polymarket.levers
    plan, caller = await ready(agent, polymarket, amount="10")
    levers.nex, levers.next_order = nex, mishap
    opened = await sign_next(caller, polymarket.chain)
    # The page hands the signature in again when it hears nothing.
    again = await hand_in(caller, opened, signature(polymarket.chain, opened["typed_data"]))
    assert again.status_code == 200
    assert (await agent.status(plan))["status"] == at_first
    assert (await caller.post("open", step="order", terms="x")).status_code >= 400

    restarted = await start_market_agent()
    report = await later(restarted, plan, 2 * MINUTE)
    assert (report["status"], words in report["message"]) == (in_the_end, True), report["message"]
    assert (mishap == "failed") == ("can still settle" in report["message"])
    assert (mishap == "phantom") == ("fill_unproven" in codes(report))
    assert (
        bool(actual(report)) == bool(levers.shares(wallet, "rain")) == (in_the_end == "confirmed")
    )

    if mishap in ("phantom", "failed"):
        levers.settle()
        report = await restarted.status(plan)
        assert (report["status"], report["warnings"]) == ("confirmed", [])
        assert actual(report) == [200 * USD - levers.cash(wallet), levers.shares(wallet, "rain")]
    assert len(levers.posted) == 1


async def test_a_time_out_on_an_order_that_rests(polymarket, market_agent, wallet):
    agent, levers = market_agent, polymarket.levers
    plan, caller = await ready(agent, polymarket, shares="20", price="0.4", expires_in_minutes=30)
    levers.nex, levers.next_order = True, "reply_504"
    await sign_next(caller, polymarket.chain)
    report = await later(agent, plan, 2 * MINUTE)
    assert (report["status"], report["order"]["open"]) == ("settling", True)
    assert "on the book, waiting for a seller" in report["message"]
    assert (await agent.refused("cancel_plan", plan_id=plan["plan_id"]))["code"] == "plan_settling"

    # Fills are found with the order book down, and a reorg takes one back.
    levers.down.add("clob")
    levers.fill(report["order"]["order_id"], 2)
    fork = polymarket.chain.rpc("evm_snapshot")
    levers.fill(report["order"]["order_id"], 1)
    report = await agent.status(plan)
    assert (report["status"], report["order"]["filled_shares"]) == ("settling", "3")
    polymarket.chain.rpc("evm_revert", fork)
    polymarket.chain.rpc("anvil_mine", 3)
    report = await agent.status(plan)
    assert (report["status"], actual(report)) == ("settling", [800_000, 2 * USD])
    assert levers.shares(wallet, "rain") == 2 * USD
    assert len(levers.posted) == 1


async def test_expiry_and_cancellation_end_a_resting_order(polymarket, market_agent, wallet):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    plans = []
    for more in ({"expires_in_minutes": 5}, {"post_only": True}):
        plans.append(
            await agent.call("prepare_order", **order(shares=20 + len(plans), price="0.4", **more))
        )
        await sign(agent, chain, plans[-1])
    dated, resting = plans
    order_id = (await agent.status(dated))["order"]["order_id"]
    levers.fill(order_id, 1)
    levers.fill(order_id, 2)
    await agent.status(dated)
    budget = (await agent.call("policy_status"))["budget"]
    # 3 of 20 shares are spent; 17 more, their possible fee and the other order are reserved.
    assert (budget["spent_usd"], budget["reserved_usd"]) == ("1.2", "15.44")
    pass_time(chain, 7 * MINUTE)
    report = await agent.status(dated)
    assert (report["status"], codes(report)) == (
        "confirmed",
        ["partial_fill", "remainder_too_small"],
    )
    assert (report["order"]["unfilled_shares"], actual(report)) == ("17", [1_200_000, 3 * USD])

    cancel = await done(agent, chain, "prepare_cancel_orders", market="rain")
    assert (cancel["status"], cancel["message"][:12]) == ("confirmed", "1 cancelled:")
    assert (await agent.status(resting))["status"] == "cancelled"
    assert (await agent.call("policy_status"))["budget"]["reserved_usd"] == "0"
    assert codes(await agent.call("prepare_cancel_orders", all=True))[0] == "nothing_to_cancel"
    assert levers.cash(wallet) == 200 * USD - 1_200_000


@pytest.mark.usefixtures("wallet")
async def test_a_signature_by_another_or_over_other_data_is_never_posted(polymarket, market_agent):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    plan = await agent.call("prepare_order", **order(amount="10"))
    caller, earlier = await agent.caller(plan), []
    for _step in ("sign in", "approve", "order"):
        given_up = await caller.open()
        opened = await caller.open(released=[given_up["attempt"]])
        data, asked = opened["typed_data"], len(levers.requests)
        altered = copy.deepcopy(data)
        fields = altered["message"].get("contents", altered["message"])
        fields["takerAmount" if "takerAmount" in fields else "nonce"] = "1"
        forged = [signature(chain, data, chain.stranger), signature(chain, altered), "0x", *earlier]
        for each in forged:
            assert (await hand_in(caller, opened, each)).json()["code"] == "wrong_signature"
        late = await hand_in(caller, given_up, signature(chain, given_up["typed_data"]))
        assert late.json()["code"] == "plan_moved"
        assert (len(levers.requests), levers.posted) == (asked, [])

        earlier.append(signature(chain, data))
        replies = await asyncio.gather(*(hand_in(caller, opened, earlier[-1]) for _ in range(3)))
        assert {each.status_code for each in replies} == {200}
    assert (await agent.status(plan))["status"] == "confirmed"
    assert (len(levers.submitted), len(levers.posted)) == (1, 1)


@pytest.mark.parametrize(
    ("mishap", "at_first", "in_the_end"),
    [
        ("held", "settling", "confirmed"),
        ("reply_dropped", "confirmed", "confirmed"),
        ("failed", "failed", "failed"),
        ("lost", "settling", "failed"),
    ],
)
async def test_each_fate_of_a_batch(polymarket, market_agent, wallet, mishap, at_first, in_the_end):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    plan = await agent.call("prepare_market_transfer", direction="cash_out", amount="50")
    caller = await sign(agent, chain, plan, until="defund")
    levers.next_batch = mishap
    await sign_next(caller, chain)
    assert (await agent.status(plan))["status"] == at_first
    levers.release()
    pass_time(chain, 21 * MINUTE)
    assert (await agent.status(plan))["status"] == in_the_end
    assert levers.cash(wallet) == (150 if in_the_end == "confirmed" else 200) * USD
    assert len(levers.submitted) == 1


async def test_twin_batches_on_one_nonce_count_once(polymarket, market_agent, wallet):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    request = {"direction": "cash_out", "amount": "50"}
    first = await agent.call("prepare_market_transfer", **request)
    caller = await sign(agent, chain, first, until="defund")
    levers.next_batch = "lost"
    await sign_next(caller, chain)
    second = await done(agent, chain, "prepare_market_transfer", **request)
    assert (second["status"], (await agent.status(first))["status"]) == ("confirmed", "failed")
    assert levers.cash(wallet) == 150 * USD


async def test_a_rest_that_the_book_is_slow_to_show_is_not_written_off(
    polymarket, market_agent, wallet
):
    agent, levers = market_agent, polymarket.levers
    levers.set_book("rain", asks=[("0.52", 8)])
    levers.orders_lag = True
    plan, caller = await ready(agent, polymarket, shares="20", price="0.52")
    # The lag outlasts the patience only once the test says so.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("planner.venues.polymarket.track.orders.MISSING_SECONDS", 10 * MINUTE)
        await sign_next(caller, polymarket.chain)
        assert (await agent.status(plan))["status"] == "settling"
    assert codes(await later(agent, plan, MINUTE)) == ["partial_fill"]

    levers.orders_lag = False
    report = await agent.status(plan)
    assert (report["status"], report["order"]["open"], codes(report)) == ("settling", True, [])
    levers.fill(report["order"]["order_id"], 12)
    assert (await agent.status(plan))["status"] == "confirmed"
    assert (levers.shares(wallet, "rain"), len(levers.posted)) == (20 * USD, 1)


async def test_dust_is_no_partial_fill(polymarket, market_agent, wallet):
    plan, caller = await ready(market_agent, polymarket, amount="10")
    opened = await caller.open()
    polymarket.levers.set_book("rain", asks=[("0.52", "19.23")])
    await hand_in(caller, opened, signature(polymarket.chain, opened["typed_data"]))
    report = await market_agent.status(plan)
    assert (report["status"], codes(report)) == ("confirmed", [])
    assert polymarket.levers.shares(wallet, "rain") == 19_230_000


async def test_levels_that_an_earlier_tick_left_behind(polymarket, market_agent, wallet):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    levers.set_book("rain", asks=[("0.523", 500)], bids=[("0.507", 500)])
    for side, size, price in (("buy", {"amount": "10"}, "0.53"), ("sell", {"shares": "9"}, "0.5")):
        plan = await agent.call("prepare_order", **order(side=side, **size))
        assert plan["order"]["worst_price"] == price
        await sign(agent, chain, plan)
        assert (await agent.status(plan))["status"] == "confirmed"
    assert levers.shares(wallet, "rain") == 10_120_458

    levers.set_book("rain", asks=[("0.995", 500)], bids=[("0.004", 500)])
    for request in (order(amount="10"), order(side="sell", shares="9")):
        halt = (await agent.call("prepare_order", **request))["warnings"][0]
        assert (halt["code"], halt["message"][:9]) == ("book_too_thin", "Nobody is")


@pytest.mark.usefixtures("wallet")
async def test_revoked_credentials_leave_no_plan_stuck(polymarket, market_agent):
    agent, levers, chain = market_agent, polymarket.levers, polymarket.chain
    resting = await agent.call("prepare_order", **order(shares="20", price="0.4"))
    await sign(agent, chain, resting)
    order_id = (await agent.status(resting))["order"]["order_id"]
    cancel = await agent.call("prepare_cancel_orders", order_ids=order_id)
    caller = await agent.caller(cancel)
    opened = await caller.open()
    levers.down.add("clob")
    await hand_in(caller, opened, signature(chain, opened["typed_data"]))
    for each in levers.credentials:
        each.revoked = True
    levers.down.clear()
    report = await agent.status(cancel)
    assert (report["status"], "Cancel again" in report["message"]) == ("failed", True)

    assert "order_ids" in (await agent.refused("prepare_cancel_orders", market="rain"))["hint"]
    assert "order ids" in (await agent.refused("prepare_cancel_orders", order_ids="7"))["message"]
    again = await done(agent, chain, "prepare_cancel_orders", order_ids=order_id)
    # The new credentials cannot read the order, and only see that the wallet's list lacks it.
    ended = await later(agent, resting, 20)
    assert (again["status"], ended["status"]) == ("confirmed", "cancelled")
