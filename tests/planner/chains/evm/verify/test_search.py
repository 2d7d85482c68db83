"""The true state with nothing pasted: closed tabs, speed-ups, cancels, drops, limits and reorgs."""

import asyncio

import pytest

from planner.chains.evm.verify.log_search import SPANS_PER_PASS
from tests.support.caller import send
from tests.support.proxy import rpc_error
from tests.support.public_node import keep_state
from tests.support.stories import asked_deposit, codes, pass_time, pay_stranger, staked

FEES = {"maxFeePerGas": hex(5 * 10**9), "maxPriorityFeePerGas": hex(10**9)}
HIGHER_FEES = {"maxFeePerGas": hex(20 * 10**9), "maxPriorityFeePerGas": hex(4 * 10**9)}


async def pending_deposit(agent, chain):
    """Sent, seen by our node, and not mined. Returns what would replace it, too."""
    plan, caller, opened = await asked_deposit(agent, chain)
    chain.rpc("evm_setAutomine", False)
    tx_hash = send(chain, opened["transaction"], **FEES)
    await caller.answer(opened, hash=tx_hash)
    assert (await agent.status(plan))["status"] == "sent"
    same_nonce = HIGHER_FEES | {"nonce": chain.rpc("eth_getTransactionByHash", tx_hash)["nonce"]}
    return plan, opened["transaction"], tx_hash, same_nonce


def hashes(result):
    return [each["hash"] for each in result["transactions"]]


async def test_a_tab_closed_before_any_report_still_confirms(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    pay_stranger(chain)
    tx_hash = send(chain, opened["transaction"])
    chain.rpc("anvil_mine", hex(40))
    result = await agent.status(plan)
    assert (result["status"], hashes(result)) == ("confirmed", [tx_hash])
    assert result["moved"][-1]["actual"]["raw"] == str(staked(chain))


async def test_a_wrong_hash_from_the_wallet_does_not_hide_the_right_one(agent, chain):
    plan, caller, opened = await asked_deposit(agent, chain)
    await caller.answer(opened, hash="0x" + "cd" * 32)
    tx_hash = send(chain, opened["transaction"])
    assert hashes(await agent.outcome(plan)) == [tx_hash]


async def test_an_unreported_revert_is_found_by_its_nonce(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    chain.move_price(chain.addresses.usd_pool, 200)
    pay_stranger(chain)
    chain.rpc("anvil_mine", hex(17))
    tx_hash = send(chain, opened["transaction"])
    chain.rpc("anvil_mine", hex(23))
    result = await agent.status(plan)
    assert (result["status"], hashes(result)) == ("failed", [tx_hash])
    assert "fewer shares than agreed" in result["message"]


async def test_a_speed_up_confirms_under_its_new_hash(agent, chain):
    plan, transaction, _, same_nonce = await pending_deposit(agent, chain)
    faster = send(chain, transaction, **same_nonce)
    chain.rpc("evm_mine")
    result = await agent.status(plan)
    assert (result["status"], hashes(result), codes(result)) == ("confirmed", [faster], ["sped_up"])


@pytest.mark.parametrize(
    ("value", "status", "words"),
    [("0x0", "cancelled", "cancelled in the wallet"), ("0x1", "failed", "replaced it")],
)
async def test_cancelled_is_told_from_replaced(agent, chain, owner, value, status, words):
    plan, _, _, same_nonce = await pending_deposit(agent, chain)
    other = send(chain, {"from": owner, "to": owner, "value": value}, **same_nonce)
    chain.rpc("anvil_mine", hex(5))
    result = await agent.status(plan)
    assert (result["status"], hashes(result), staked(chain)) == (status, [other], 0)
    assert words in result["message"]


async def test_a_nonce_never_seen_on_our_transaction_proves_nothing(agent, chain, owner):
    plan, _, opened = await asked_deposit(agent, chain)
    send(chain, {"from": owner, "to": owner, "value": "0x0"})
    assert (await agent.status(plan))["status"] == "awaiting_signature"
    send(chain, opened["transaction"])
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_dropped_transaction_frees_a_retry_only_after_its_deadline(agent, chain):
    plan, _, tx_hash, _ = await pending_deposit(agent, chain)
    chain.rpc("anvil_dropTransaction", tx_hash)
    chain.rpc("evm_setAutomine", True)
    pass_time(chain, 600)
    result = await agent.status(plan)
    assert result["status"] == "sent"
    assert "may have been dropped" in result["message"]
    caller = await agent.caller(plan)
    assert (await caller.view())["terms"] is None

    pass_time(chain, 700)
    result = await agent.status(plan)
    assert (result["status"], hashes(result)) == ("awaiting_signature", [])
    assert "never went through" in result["message"]
    await caller.sign_all(chain)
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_a_search_that_failed_shows_nothing(start_agent, new_proxy, chain):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan, caller, _ = await asked_deposit(agent, chain)
    proxy.overrides["eth_getLogs"] = lambda _: rpc_error(-32602, "archive requests need a token")
    keep_state(proxy, chain, 0)
    pay_stranger(chain)
    pass_time(chain, 3000)
    assert codes(await agent.status(plan)) == ["chain_unreachable"]
    assert (await caller.view())["terms"] is None
    del proxy.overrides["eth_getLogs"]
    assert codes(await agent.status(plan)) == []
    assert (await caller.view())["terms"]


async def test_a_long_search_fits_a_small_log_limit_and_resumes(start_agent, new_proxy, chain):
    proxy = new_proxy()
    spans = []

    def limited(params):
        first, last = int(params[0]["fromBlock"], 16), int(params[0]["toBlock"], 16)
        if last - first >= 10:
            return rpc_error(-32614, "eth_getLogs is limited to a 10 range", 413)
        spans.append((first, last))
        return proxy.forward("eth_getLogs", params)

    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan, _, opened = await asked_deposit(agent, chain)
    proxy.overrides["eth_getLogs"] = lambda _: rpc_error(-32005, "rate limited", 429)
    keep_state(proxy, chain, 0)
    chain.rpc("anvil_mine", hex(700))
    tx_hash = send(chain, opened["transaction"])
    chain.rpc("anvil_mine", hex(3))
    proxy.overrides["eth_getLogs"] = limited

    assert hashes(await agent.outcome(plan)) == [tx_hash]
    assert len(spans) > SPANS_PER_PASS
    assert spans.count(spans[0]) == 1, "no pass began again"


async def test_a_restart_picks_up_a_plan_in_flight_with_nobody_asking(spawn_agent, chain):
    async with spawn_agent() as agent:
        plan, _, opened = await asked_deposit(agent, chain)
    send(chain, opened["transaction"])
    async with spawn_agent() as agent, asyncio.timeout(30):
        status = None
        while status != "confirmed":
            await asyncio.sleep(0.2)
            (listed,) = (await agent.call("list_plans"))["plans"]
            status = listed["status"]
    assert listed["plan_id"] == plan["plan_id"]


async def test_a_reorg_takes_a_confirmation_back_until_it_is_mined_again(agent, chain):
    plan, caller, opened = await asked_deposit(agent, chain)
    send(chain, opened["transaction"])
    result = await agent.status(plan)
    assert (result["status"], result["final"]) == ("confirmed", False)

    chain.rpc("anvil_reorg", 1, [])
    result = await agent.status(plan)
    assert (result["status"], result["moved"], staked(chain)) == ("sent", [], 0)
    assert codes(result) == ["setback"]
    assert (await caller.view())["terms"] is None

    send(chain, opened["transaction"])
    result = await agent.status(plan)
    assert (result["status"], result["final"], codes(result)) == ("confirmed", False, [])
    chain.rpc("anvil_mine", hex(64))
    assert (await agent.status(plan))["final"] is True
    assert not (await agent.tool_context.context.plans.get(plan["plan_id"])).watched


async def test_a_receipt_from_an_abandoned_block_confirms_nothing(start_agent, new_proxy, chain):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan, _, opened = await asked_deposit(agent, chain)
    proxy.overrides["*"] = lambda _: rpc_error(-32000, "down")
    tx_hash = send(chain, opened["transaction"])
    stale = {
        m: chain.rpc(m, tx_hash) for m in ("eth_getTransactionReceipt", "eth_getTransactionByHash")
    }
    chain.rpc("anvil_reorg", 1, [])
    proxy.overrides = {method: lambda _, reply=reply: reply for method, reply in stale.items()}
    result = await agent.report(plan, [tx_hash])
    assert (result["status"], result["moved"]) == ("sent", [])
