"""Staking, unstaking, claiming and revoking."""

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.abi.erc20 import APPROVE
from planner.venues.autopools import abi
from sandbox.chain import ETHER
from tests.planner.venues.autopools.envelopes import (
    USDC,
    assert_as_promised,
    assert_halted,
    changes,
    hold_shares,
    inner,
    levels,
    promised,
    sign,
)
from tests.support.accounts.delegated import Delegated

POOL = {"chain": 31337, "vault": "sbUSD"}


async def test_stake_and_unstake(agent, chain, owner):
    at, shares = chain.addresses, hold_shares(chain, 1000 * USDC)
    await assert_as_promised(agent, chain, await agent.call("prepare_stake", **POOL))
    assert chain.balance(at.usd_rewarder, owner) == shares

    plan = await agent.call("prepare_unstake", **POOL, shares="100")
    assert inner(plan["steps"][0]["data"], abi.EXPIRATION)
    await assert_as_promised(agent, chain, plan)
    assert chain.balance(at.usd_pool, owner) == 100 * ETHER

    for tool, where in [("prepare_unstake", " staked."), ("prepare_stake", " unstaked.")]:
        plan = await agent.call(tool, **POOL, shares="900")
        await assert_halted(agent, plan, "insufficient_balance")
        assert where in plan["warnings"][0]["message"]


async def test_a_claim_spans_pools_and_extra_rewards_and_leaves_a_locked_one(agent, chain, owner):
    at = chain.addresses
    assert (await agent.refused("prepare_claim", chain=31337))["code"] == "nothing_to_claim"
    extra = chain.add_extra_reward(at.usd_rewarder)
    await sign(agent, chain, await agent.deposit())
    await sign(agent, chain, await agent.deposit("5", vault="sbETH", token="ETH"))
    chain.rpc("evm_increaseTime", 600)
    chain.rpc("evm_mine")

    chain.send(at.eth_rewarder, "setTokeLockDuration(uint256)", 86_400)
    plan = await agent.call("prepare_claim", chain=31337)
    assert levels(plan) == {"rewards_locked": "warn"}
    assert [call[0] for call in inner(plan["steps"][0]["data"], abi.CLAIM)] == [at.usd_pool]
    plan = await agent.call("prepare_claim", chain=31337, vault="sbETH")
    await assert_halted(agent, plan, "nothing_to_claim")

    chain.send(at.eth_rewarder, "setTokeLockDuration(uint256)", 0)
    plan = await agent.call("prepare_claim", chain=31337)
    (step,), owed = plan["steps"], promised(plan)
    assert plan["warnings"] == []
    assert (len(inner(step["data"], abi.CLAIM)), len(inner(step["data"], abi.EXPIRATION))) == (2, 1)
    paid = await changes(agent, chain, plan) | {extra: chain.balance(extra, owner)}
    assert paid.keys() == owed.keys() == {at.reward_token, extra}
    assert all(paid[token] >= owed[token] for token in owed)
    assert chain.call(at.eth_rewarder, "earned(address)", owner) == 0


async def test_revoke_clears_the_venues_allowances_or_a_named_spenders(agent, chain, owner):
    at = chain.addresses
    ours = [(at.dai, at.router), (at.usd_pool, at.router), (at.usdc, at.vault)]
    others = [(at.usdc, chain.stranger), (at.weth, chain.stranger)]
    for token, spender in ours + others:
        chain.send(token, "approve(address,uint256)", spender, 7, sender=owner)

    def left():
        return [chain.call(t, "allowance(address,address)", owner, s) for t, s in ours + others]

    plan = await agent.call("prepare_revoke", chain=31337)
    assert {step["to"] for step in plan["steps"]} == {token for token, _ in ours}
    await assert_as_promised(agent, chain, plan)
    assert left() == [0, 0, 0, 7, 7]
    assert (await agent.refused("prepare_revoke", chain=31337))["code"] == "nothing_to_revoke"

    for token, after in [("weth", [7, 0]), (None, [0, 0])]:
        plan = await agent.call("prepare_revoke", chain=31337, token=token, spender=chain.stranger)
        await assert_as_promised(agent, chain, plan)
        assert left()[3:] == after


async def test_several_revokes_go_in_one_batch(start_agent, chain):
    at, account = chain.addresses, Delegated(chain)
    tokens, grant = (at.usdc, at.dai), to_hex(APPROVE.encode(at.router, 7))
    account.self_batch([{"to": token, "data": grant} for token in tokens])
    agent = await start_agent(WETINK_OWNER=account.address)
    plan = await agent.call("prepare_revoke", chain=31337)
    caller = await agent.caller(plan)
    opened = await caller.open(form="batch")
    await caller.answer(opened, hash=account.self_batch(opened["batch"]["calls"]))

    outcome = await agent.outcome(plan)
    assert [step["state"] for step in outcome["steps"]] == ["confirmed", "confirmed"]
    assert (outcome["status"], outcome["warnings"]) == ("confirmed", [])
    for token in tokens:
        assert chain.call(token, "allowance(address,address)", account.address, at.router) == 0
