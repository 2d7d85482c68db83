"""Not found is not "not sent": limited, busy, lagging and stuck nodes, and long sleeps."""

import asyncio
import time

import pytest

from tests.support.accounts.safe import Safe
from tests.support.caller import send, send_prepared
from tests.support.proxy import Raw
from tests.support.public_node import (
    BUSY,
    as_of,
    height,
    keep_state,
    limit_logs,
    once,
    span_of,
    stick,
)
from tests.support.stories import (
    approve_ahead,
    asked_deposit,
    codes,
    pass_time,
    pay_stranger,
    refusal,
    spending,
    wait,
)

HUNDRED = 100_000_000


@pytest.fixture
def proxy(new_proxy):
    return new_proxy()


@pytest.fixture
async def agent(start_agent, proxy):
    return await start_agent(WETINK_RPC_31337=proxy.url)


def mine(chain, blocks):
    chain.rpc("anvil_mine", hex(blocks), hex(0))


async def settled(agent, plan):
    """The first report that is not behind the chain."""
    for _ in range(30):
        if "chain_unreachable" not in codes(result := await agent.status(plan)):
            break
    return result


async def test_a_search_that_is_behind_says_how_far_and_frees_nothing(agent, proxy, chain):
    spent = spending(chain)
    plan, caller, opened = await asked_deposit(agent, chain, "100")
    again = await caller.consent(released=[opened["attempt"]])
    keep_state(proxy, chain, 128)
    limit_logs(proxy, 10)
    mine(chain, 2_400)
    send(chain, opened["transaction"])
    mine(chain, 200)

    assert await refusal(caller, "open", **again) == "search_failed"
    behind = await agent.status(plan)
    assert "cannot tell yet" in behind["message"]
    assert "blocks left to read" in behind["warnings"][0]["message"]
    assert ((await settled(agent, plan))["status"], spent()) == ("confirmed", HUNDRED)


@pytest.mark.parametrize("state_blocks", [0, 128])
async def test_an_envelope_is_not_asked_for_again_while_logs_are_refused(
    agent, proxy, chain, state_blocks
):
    approve_ahead(chain)
    plan = await agent.deposit("100")
    caller = await agent.caller(plan)
    consent = await caller.consent()
    send_prepared(chain, plan)
    mine(chain, 3)
    keep_state(proxy, chain, state_blocks)
    proxy.overrides["eth_getLogs"] = lambda _: BUSY

    # With recent state, the nonce finds it and no logs are needed.
    expected = "plan_finished" if state_blocks else "search_failed"
    assert await refusal(caller, "open", **consent) == expected
    assert (await caller.view())["terms"] is None
    del proxy.overrides["eth_getLogs"]
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_cancel_that_could_not_search_does_not_say_that_no_money_moved(agent, proxy, chain):
    plan = await agent.deposit("100")
    send_prepared(chain, plan)
    proxy.overrides["*"] = lambda _: BUSY
    result = await agent.call("cancel_plan", plan_id=plan["plan_id"])
    assert (result["status"], codes(result)) == ("cancelled", ["chain_unreachable"])
    assert "cannot tell yet whether it was sent" in result["message"]
    assert result["next_action"]["tool"] == "plan_status"

    proxy.overrides.clear()
    assert "similar_plan" in codes(await agent.deposit("100"))
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_no_money_moved_is_said_once_the_calls_can_no_longer_be_mined(agent, chain):
    plan = await agent.deposit("100")
    result = await agent.call("cancel_plan", plan_id=plan["plan_id"])
    assert ("goes on looking" in result["message"], codes(result)) == (True, [])
    pass_time(chain, 1300)
    assert (await agent.status(plan))["message"] == "The plan was cancelled, and no money moved."


async def test_a_busy_answer_and_a_lagging_one_do_not_lose_a_safes_deposit(
    start_agent, proxy, chain
):
    safe = Safe(chain)
    agent = await start_agent(WETINK_RPC_31337=proxy.url, WETINK_OWNER=safe.address)
    plan = await agent.deposit("100")
    mine(chain, 2)
    once(proxy, "eth_getLogs", lambda _: BUSY)
    await agent.status(plan)

    safe.send([{"to": step["to"], "data": step["data"]} for step in plan["steps"]])
    mine(chain, 2)
    lagging = height(chain) - 3
    proxy.overrides["eth_getLogs"] = lambda params: as_of(proxy, lagging, "eth_getLogs", params)
    assert (await agent.status(plan))["status"] == "prepared"
    del proxy.overrides["eth_getLogs"]
    mine(chain, 1_200)
    wait(agent, chain, 7_300)
    proxy.seen.clear()
    assert (await agent.status(plan))["status"] == "confirmed"
    assert len(proxy.seen) < 40


async def test_a_stuck_node_expires_nothing_and_shows_no_positions(start_agent, proxy, chain):
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan = await agent.deposit("100")
    stick(proxy, height(chain))
    send_prepared(chain, plan)
    wait(agent, chain, 7_300)
    proxy.ahead = 7_300

    result = await agent.status(plan)
    assert (result["status"], result["outcome"]) == ("unknown", "unknown")
    assert "is stuck: its last block is about 2 hours old" in result["warnings"][0]["message"]
    assert "is stuck" in (await agent.refused("get_positions", chain=31337))["message"]

    second = await start_agent(WETINK_RPC_31337=f"{proxy.url},{chain.rpc_url}")
    second.clock.ahead = 7_300
    assert (await second.status(plan))["status"] == "confirmed"
    assert len((await second.call("get_positions", chain=31337))["positions"]) == 1


async def test_a_plain_key_that_sent_nothing_needs_no_logs_after_a_sleep(agent, proxy, chain):
    plan, _, _ = await asked_deposit(agent, chain, "100")
    keep_state(proxy, chain, 128)
    limit_logs(proxy, 10)
    mine(chain, 500)
    wait(agent, chain, 7_300)
    proxy.seen.clear()
    assert (await agent.status(plan))["message"] == "The plan expired unsigned, and no money moved."
    assert len(proxy.seen) <= 10
    assert "eth_getLogs" not in [each.method for each in proxy.seen]


async def test_logs_are_read_only_up_to_the_deadline(agent, proxy, chain):
    plan, _, _ = await asked_deposit(agent, chain, "100")
    keep_state(proxy, chain, 128)
    limit_logs(proxy, 10)
    pay_stranger(chain)
    start = height(chain)
    chain.rpc("anvil_mine", hex(700), hex(12))
    agent.clock.ahead = 700 * 12
    assert (await agent.status(plan))["status"] == "expired"
    asked = [each.params[0] for each in proxy.seen if each.method == "eth_getLogs"]
    answered = [int(it["toBlock"], 16) for it in asked if span_of([it]) <= 10]
    assert start + 100 < max(answered) < start + 140


async def test_an_envelope_is_found_without_being_asked_about(agent, chain):
    plan = await agent.deposit("100")
    send_prepared(chain, plan)
    agent.clock.ahead = 20
    until = time.monotonic() + 30
    while not (await agent.call("list_plans", status="confirmed"))["plans"]:
        assert time.monotonic() < until, "nothing looked for it"
        await asyncio.sleep(0.1)


async def test_twin_envelopes_take_one_transaction_each(agent, chain):
    at = chain.addresses
    chain.send(at.usdc, "approve(address,uint256)", at.vault, 10**10, sender=chain.owner)
    plans = [await agent.deposit("100", vault="sbVault") for _ in range(2)]
    for plan in plans:
        send_prepared(chain, plan)
    results = [await agent.status(plan) for plan in plans]
    assert [(each["status"], codes(each)) for each in results] == [
        ("confirmed", ["sent_outside_page"])
    ] * 2


async def test_a_call_without_a_deadline_is_never_said_to_be_harmless(agent, chain):
    plan = await agent.deposit("100", vault="sbVault")
    wait(agent, chain, 7_300)
    result = await agent.status(plan)
    assert result["status"] == "expired"
    assert "any copy of it would still work" in result["message"]


async def test_a_range_that_a_gateway_gives_up_on_is_narrowed(start_agent, new_proxy, chain):
    proxy, safe = new_proxy(), Safe(chain)
    agent = await start_agent(WETINK_RPC_31337=proxy.url, WETINK_OWNER=safe.address)
    plan = await agent.deposit("100")
    proxy.overrides["eth_getLogs"] = lambda params: (
        Raw(b"<html>Gateway Timeout</html>", 504)
        if span_of(params) > 200
        else proxy.forward("eth_getLogs", params)
    )
    safe.send([{"to": step["to"], "data": step["data"]} for step in plan["steps"]])
    chain.rpc("anvil_mine", hex(400), hex(0))
    assert (await agent.status(plan))["status"] == "confirmed"
