"""Bytes that have left Wetink are looked for until their deadline, whatever the record says."""

from sandbox.abi import calldata
from tests.support.caller import send, send_prepared
from tests.support.proxy import rpc_error
from tests.support.public_node import keep_state
from tests.support.stories import APPROVE, asked_deposit, codes, pass_time, pay_stranger, staked


async def test_the_envelopes_calldata_is_found_before_the_page_signs_it_again(agent, chain):
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    consent = await caller.consent()
    send_prepared(chain, plan)
    assert (await caller.post("open", **consent)).json()["code"] == "plan_finished"
    result = await agent.status(plan)
    assert (result["status"], codes(result)) == ("confirmed", ["sent_outside_page"])


async def test_a_plan_sent_by_other_means_cannot_be_cancelled(agent, chain):
    plan = await agent.deposit("1000")
    send_prepared(chain, plan)
    assert (await agent.refused("cancel_plan", plan_id=plan["plan_id"]))["code"] == "plan_finished"


async def test_a_failed_call_that_is_resent_with_more_gas_confirms(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    send(chain, opened["transaction"], gas=hex(120_000))
    assert (await agent.status(plan))["status"] == "failed"
    send(chain, opened["transaction"])
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_rejection_that_was_sent_anyway_is_not_asked_again(agent, chain):
    _, caller, opened = await asked_deposit(agent, chain)
    await caller.answer(opened, state="rejected")
    consent = await caller.consent()
    send(chain, opened["transaction"])
    assert (await caller.post("open", **consent)).json()["code"] == "plan_finished"


async def test_the_same_call_mined_again_says_sent_twice(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    send(chain, opened["transaction"])
    assert codes(await agent.status(plan)) == []
    send(chain, opened["transaction"])
    assert codes(await agent.status(plan)) == ["sent_twice"]


async def test_the_search_ends_with_the_deadline(start_agent, new_proxy, chain):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan = await agent.deposit("1000")
    pass_time(chain, 1300)
    await agent.status(plan)
    proxy.seen.clear()
    await agent.status(plan)
    assert proxy.seen == []


async def test_logs_that_a_lagging_node_hid_are_found_before_a_retry(start_agent, new_proxy, chain):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan, _, opened = await asked_deposit(agent, chain)
    proxy.overrides["eth_getLogs"] = lambda _: []
    proxy.overrides["eth_getTransactionCount"] = lambda _: rpc_error(-32000, "no state")
    send(chain, opened["transaction"])
    chain.rpc("anvil_mine", hex(400), hex(0))
    assert (await agent.status(plan))["status"] == "awaiting_signature"
    del proxy.overrides["eth_getLogs"]
    pass_time(chain, 1300)
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_release_needs_the_latest_news_and_a_search_that_works(
    start_agent, new_proxy, chain
):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    _, caller, opened = await asked_deposit(agent, chain)
    consent = await caller.consent(released=[opened["attempt"]])

    proxy.overrides["eth_getLogs"] = lambda _: rpc_error(-32005, "rate limited", 429)
    keep_state(proxy, chain, 0)
    pay_stranger(chain)
    assert (await caller.post("open", **consent)).json()["code"] == "search_failed"

    proxy.overrides.clear()
    chain.rpc("evm_setAutomine", False)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    assert (await caller.post("open", **consent)).json()["code"] == "attempt_open"


async def test_an_approval_resent_on_its_own_nonce_does_not_fail_the_plan(agent, chain):
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    first = await caller.open()
    chain.rpc("evm_setAutomine", False)
    dropped = send(chain, first["transaction"])
    await caller.answer(first, hash=dropped)
    await agent.status(plan)
    chain.rpc("anvil_dropTransaction", dropped)
    chain.rpc("evm_setAutomine", True)
    (stuck,) = (await agent.tool_context.context.plans.get(plan["plan_id"])).attempts

    second = await caller.open(released=[stuck.release_key])
    edited = "0x" + calldata(APPROVE, chain.addresses.router, 2 * 10**9).hex()
    await caller.answer(second, hash=send(chain, second["transaction"], data=edited))
    await agent.status(plan)
    await caller.sign_all(chain)
    assert (await agent.status(plan))["status"] == "confirmed"
    assert staked(chain) > 0


async def test_reporting_a_hash_notices_a_reorg(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    tx_hash = send(chain, opened["transaction"])
    assert (await agent.report(plan, [tx_hash]))["status"] == "confirmed"
    chain.rpc("anvil_reorg", 1, [])
    assert (await agent.report(plan, [tx_hash]))["status"] == "sent"


async def test_a_node_that_hides_finality_is_named(start_agent, new_proxy, chain):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan, _, opened = await asked_deposit(agent, chain)
    send(chain, opened["transaction"])
    await agent.status(plan)
    proxy.overrides["eth_getBlockByNumber"] = lambda params: (
        rpc_error(-32602, "unknown tag")
        if params[0] == "finalized"
        else proxy.forward("eth_getBlockByNumber", params)
    )
    result = await agent.status(plan)
    assert (result["status"], result["final"]) == ("confirmed", False)
    assert "which blocks are final" in result["warnings"][0]["message"]
