"""eth_simulateV1, else eth_call, else a loud skip; and reverts in plain words."""

import pytest

from planner.chains.evm.abi.codec import Function
from planner.chains.evm.abi.reverts import ERROR, PANIC, explain_revert
from planner.venues.autopools.abi import ERRORS
from tests.planner.venues.autopools.envelopes import hold_shares, levels, sign
from tests.support.proxy import rpc_error

NO_METHOD = rpc_error(-32601, "the method does not exist")


@pytest.fixture
def proxy(new_proxy):
    return new_proxy()


@pytest.fixture
async def agent(start_agent, proxy):
    return await start_agent(WETINK_RPC_31337=proxy.url)


def change_simulated_calls(proxy, change):
    def simulate(params):
        (block,) = proxy.forward("eth_simulateV1", params).body["result"]
        return [block | {"calls": change(block["calls"])}]

    proxy.overrides["eth_simulateV1"] = simulate


def outcome(plan):
    return plan["simulation"]["status"], plan["simulation"]["effects_checked"], levels(plan)


async def test_without_simulate_v1_one_call_is_tried_and_two_are_loudly_skipped(
    agent, proxy, chain, owner
):
    at = chain.addresses
    proxy.overrides["eth_simulateV1"] = lambda _: NO_METHOD
    plan = await agent.deposit()
    assert outcome(plan) == ("skipped", False, {"simulation_skipped": "warn"})
    assert plan["network_fee"] is None
    await sign(agent, chain, plan)

    chain.send(at.usd_pool, "approve(address,uint256)", at.router, 10**30, sender=owner)
    plan = await agent.withdraw(amount="max")
    assert outcome(plan) == ("passed", False, {"effects_unchecked": "warn"})

    chain.send(at.usd_pool, "setPaused(bool)", True)
    plan = await agent.withdraw(amount="max")
    assert (plan["status"], plan["simulation"]["reason"]) == ("halted", "the pool is paused")
    assert [seen.method for seen in proxy.seen].count("eth_simulateV1") == 1


async def test_when_neither_method_answers_it_is_skipped(agent, proxy, chain, owner):
    at, busy = chain.addresses, rpc_error(-32005, "rate limited", 429)
    chain.send(at.usdc, "approve(address,uint256)", at.router, 10**12, sender=owner)
    proxy.overrides = {
        "eth_simulateV1": lambda _: busy,
        "eth_call": lambda p: busy if p[0]["to"] == at.router else proxy.forward("eth_call", p),
    }
    plan = await agent.deposit()
    assert outcome(plan) == ("skipped", False, {"simulation_skipped": "warn"})
    assert "rate limited" in plan["warnings"][0]["message"]

    proxy.overrides = {}
    assert outcome(await agent.deposit()) == ("passed", True, {})


async def test_the_next_url_simulates_when_the_first_cannot(start_agent, proxy, chain):
    proxy.overrides["eth_simulateV1"] = lambda _: NO_METHOD
    agent = await start_agent(WETINK_RPC_31337=f"{proxy.url},{chain.rpc_url}")
    assert outcome(await agent.deposit()) == ("passed", True, {})


async def test_a_partial_simulation_is_not_a_pass(agent, proxy):
    change_simulated_calls(proxy, lambda calls: calls[:1])
    assert outcome(await agent.deposit()) == ("skipped", False, {"simulation_skipped": "warn"})
    change_simulated_calls(proxy, lambda calls: [call | {"logs": None} for call in calls])
    assert outcome(await agent.deposit()) == ("passed", False, {"effects_unchecked": "warn"})


async def test_geth_puts_a_revert_in_the_error(agent, proxy, chain):
    def as_geth(call):
        error = {"code": 3, "message": "execution reverted", "data": call["returnData"]}
        return call if call["status"] == "0x1" else call | {"returnData": "0x", "error": error}

    hold_shares(chain, 10**6)
    chain.send(chain.addresses.usd_pool, "setPaused(bool)", True)
    change_simulated_calls(proxy, lambda calls: list(map(as_geth, calls)))
    plan = await agent.withdraw(amount="max")
    assert (plan["status"], plan["simulation"]["reason"]) == ("halted", "the pool is paused")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (Function("MinSharesError()").encode(), "fewer shares than agreed"),
        (ERROR.encode("black\u202elisted\n"), 'saying "blacklisted"'),
        (PANIC.encode(0x11), "panic 0x11"),
        (ERROR.selector + b"\xff" * 64, "does not know"),
        (b"\x12\x34\x56\x78", "does not know (0x12345678)"),
        (b"", "gave no reason"),
    ],
)
def test_a_revert_in_plain_words(data, words):
    assert words in explain_revert(data, ERRORS)
