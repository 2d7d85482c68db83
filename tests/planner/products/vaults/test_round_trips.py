"""How many requests wait on one another, and that a remembered address is only a guess."""

from planner.chains.evm.abi.erc4626 import PREVIEW_DEPOSIT
from tests.planner.venues.autopools.envelopes import hold_shares, raw, sign

# Requests that are sent together must overlap in the proxy, even on a busy machine.
DELAY = 0.3


async def test_sequential_round_trips(start_agent, new_proxy, chain):
    hold_shares(chain, 1000 * 10**6)
    proxy = new_proxy(DELAY)
    agent = await start_agent(WETINK_RPC_31337=proxy.url)

    async def trips(preparing):
        proxy.seen.clear()
        plan = await preparing
        assert plan["simulation"] == {"status": "passed", "effects_checked": True, "reason": None}
        assert plan["network_fee"] is not None
        return proxy.round_trips()

    assert {
        "cold deposit": await trips(agent.deposit("100")),
        "deposit": await trips(agent.deposit("200")),
        "deposit max": await trips(agent.deposit("max")),
        "withdraw amount": await trips(agent.withdraw(amount="100")),
        "withdraw shares": await trips(agent.withdraw(shares="100")),
        "withdraw max": await trips(agent.withdraw(amount="max")),
    } == {
        "cold deposit": 5,
        "deposit": 2,
        "deposit max": 3,
        "withdraw amount": 2,
        "withdraw shares": 2,
        "withdraw max": 3,
    }


async def test_previews_are_made_as_the_owner(start_agent, new_proxy, owner):
    proxy = new_proxy()
    await (await start_agent(WETINK_RPC_31337=proxy.url)).deposit()
    calls = [each.params[0] for each in proxy.seen if each.method == "eth_call"]
    previews = [call for call in calls if PREVIEW_DEPOSIT.selector.hex() in call["data"]]
    assert {call["from"] for call in previews} == {owner}


async def test_a_replaced_router_is_noticed(agent, chain, owner):
    at = chain.addresses
    chain.send(at.usdc, "approve(address,uint256)", at.router, 10**12, sender=owner)
    assert [step["to"] for step in (await agent.deposit())["steps"]] == [at.router]

    router = chain.replace_router()
    plan = await agent.deposit()
    assert [step["to"] for step in plan["steps"]] == [at.usdc, router]
    await sign(agent, chain, plan)
    assert chain.balance(at.usd_rewarder, owner) == raw(plan, "receive")


async def test_a_replaced_rewarder_is_noticed(agent, chain, owner):
    at = chain.addresses
    await agent.deposit()
    rewarder = chain.deploy("Rewarder", at.system_registry, at.usd_pool, at.reward_token)
    chain.send(at.usd_pool, "setRewarder(address)", rewarder)

    plan = await agent.deposit()
    assert plan["warnings"] == []
    await sign(agent, chain, plan)
    assert chain.balance(rewarder, owner) == raw(plan, "receive")
    assert chain.balance(at.usd_rewarder, owner) == 0
