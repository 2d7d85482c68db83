"""ETH into a pool of another asset: a wrap, and then a swap and a deposit of the WETH."""

from planner.values import ZERO_ADDRESS
from sandbox.chain import ETHER
from tests.planner.venues.autopools.envelopes import (
    assert_as_promised,
    assert_halted,
    balances,
    changes,
    levels,
    promised,
    sign,
)
from tests.support.accounts.safe import Safe
from tests.support.agent import in_process_agent
from tests.support.caller import send
from tests.support.stories import staked

HALF = ETHER // 2


async def wrapped(agent, chain):
    plan = await agent.deposit("0.5", token="ETH")
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    return plan, caller


async def test_eth_is_wrapped_in_a_step_of_its_own_and_no_other_weth_is_touched(agent, chain):
    plan = await agent.deposit("0.5", token="ETH")
    assert [step["value"] for step in plan["steps"]] == [str(HALF), "0", "0"]
    assert "wraps it into WETH" in plan["summary"]
    assert promised(plan).keys() == {ZERO_ADDRESS, chain.addresses.usd_pool}
    await assert_as_promised(agent, chain, plan)
    await assert_halted(agent, await agent.deposit("101", token="ETH"), "insufficient_balance")
    await sign(agent, chain, await agent.deposit("max", token="ETH"))


async def test_stopped_after_the_wrap_it_says_so_and_resumes_days_later(environment, chain):
    at = chain.addresses
    async with in_process_agent(environment, {}) as agent:
        plan, caller = await wrapped(agent, chain)
        await caller.answer(await caller.open(), state="rejected")
        report = await agent.outcome(plan)
        assert (report["outcome"], report["next_action"]["tool"]) == (
            "partial",
            "request_signature",
        )
        assert "received 0.5 WETH, now in the wallet" in report["message"]
        assert levels(await agent.deposit("0.5", token="ETH")) == {"similar_plan": "review"}

    async with in_process_agent(environment, {}) as agent:
        agent.clock.ahead = 3 * 24 * 3600
        moved = await changes(agent, chain, plan)
        assert moved == {at.weth: -HALF, at.usd_pool: promised(plan)[at.usd_pool]}


async def test_the_minimum_of_the_chat_holds_after_the_wrap(agent, chain):
    plan, caller = await wrapped(agent, chain)
    assert (await caller.view())["drift"]["kind"] == "none"
    chain.move_price(chain.addresses.usd_pool, 200)
    view = await caller.view()
    assert (view["status"], view["drift"]["kind"], view["terms"]) == ("partial", "beyond", None)

    cancelled = await agent.call("cancel_plan", plan_id=plan["plan_id"])
    assert "received 0.5 WETH, which stays in the wallet" in cancelled["message"]


async def test_weth_that_was_spent_meanwhile_is_not_replaced_unasked(agent, chain, owner):
    weth = chain.addresses.weth
    _, caller = await wrapped(agent, chain)
    chain.send(weth, "withdraw(uint256)", HALF, sender=owner)
    assert levels(await caller.view()) == {"funds_moved": "review"}
    chain.send(weth, "withdraw(uint256)", chain.balance(weth, owner), sender=owner)
    view = await caller.view()
    assert view["next_step"] is None
    assert view["warnings"][0]["message"].startswith("The wrapping paid 0.5 WETH")


async def test_a_wrap_sent_from_the_envelope_is_not_asked_for_again(agent, chain, owner):
    plan = await agent.deposit("0.5", token="ETH")
    wrap = plan["steps"][0]
    send(chain, {"from": owner, "to": wrap["to"], "data": wrap["data"], "value": hex(HALF)})
    assert (await agent.status(plan))["status"] == "partial"
    assert ZERO_ADDRESS not in await changes(agent, chain, plan)


async def test_a_safe_wraps_and_then_deposits(start_agent, chain):
    safe = Safe(chain)
    agent = await start_agent(WETINK_OWNER=safe.address)
    before = balances(chain, safe.address)
    plan = await agent.deposit("0.5", token="ETH")
    caller = await agent.caller(plan)
    for _ in range(2):
        safe.send((await caller.open(form="batch"))["batch"]["calls"])
    assert (await agent.outcome(plan))["status"] == "confirmed"
    assert before - balances(chain, safe.address) == {ZERO_ADDRESS: HALF}
    assert staked(chain, safe.address) == promised(plan)[chain.addresses.usd_pool]
