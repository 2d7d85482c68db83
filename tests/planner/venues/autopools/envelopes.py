"""Reading an envelope, and taking it to the chain."""

from collections import Counter

from planner.chains.evm.abi.codec import to_bytes
from planner.values import ZERO_ADDRESS
from planner.venues.autopools import abi

USDC = 10**6


def levels(plan):
    return {each["code"]: each["level"] for each in plan["warnings"]}


def effect(plan, kind):
    (found,) = [each for each in plan["effects"] if each["kind"] == kind]
    return found


def raw(plan, kind, figure="expected"):
    return int(effect(plan, kind)[figure]["raw"])


async def sign(agent, chain, plan):
    hashes = await (await agent.caller(plan)).sign_all(chain)
    outcome = await agent.outcome(plan)
    assert outcome["status"] == "confirmed", outcome
    return hashes


async def assert_halted(agent, plan, code):
    assert (plan["status"], levels(plan).get(code)) == ("halted", "halt"), plan["warnings"]
    assert plan["next_action"] is None
    assert all(step["data"] is None for step in plan["steps"])
    await agent.refused("request_signature", plan_id=plan["plan_id"])


def balances(chain, who):
    """By token. Staked shares count as the pool's, and ETH is under the zero address."""
    at = chain.addresses
    tokens = (at.usdc, at.dai, at.weth, at.reward_token, at.vault, at.usd_pool, at.eth_pool)
    found = Counter({token: chain.balance(token, who) for token in tokens})
    found[at.usd_pool] += chain.balance(at.usd_rewarder, who)
    found[at.eth_pool] += chain.balance(at.eth_rewarder, who)
    found[ZERO_ADDRESS] = int(chain.rpc("eth_getBalance", who, "latest"), 16)
    return found


async def changes(agent, chain, plan):
    """Signs the plan. Returns how the owner's balances moved, gas aside."""
    before = balances(chain, chain.owner)
    hashes = await sign(agent, chain, plan)
    moved = balances(chain, chain.owner)
    moved.subtract(before)
    for receipt in (chain.rpc("eth_getTransactionReceipt", each) for each in hashes):
        moved[ZERO_ADDRESS] += int(receipt["gasUsed"], 16) * int(receipt["effectiveGasPrice"], 16)
    assert not +balances(chain, chain.addresses.router)
    return {token: change for token, change in moved.items() if change}


def promised(plan):
    """How the plan's effects say that the owner's balances will move."""
    moved = Counter()
    for each in plan["effects"]:
        token, amount = each["expected"]["token"], int(each["expected"]["raw"])
        token = ZERO_ADDRESS if token == "native" else token
        if each["kind"] == "spend":
            moved[token] -= amount
        elif each["kind"] == "receive" and each["party"] == plan["owner"]:
            moved[token] += amount
    return {token: change for token, change in moved.items() if change}


async def assert_as_promised(agent, chain, plan, warnings=None):
    assert levels(plan) == (warnings or {}), plan["warnings"]
    moved = await changes(agent, chain, plan)
    assert moved == promised(plan), (moved, plan["summary"])
    assert (await agent.status(plan))["warnings"] == []


def inner(data, function):
    """The arguments of each call to `function` inside a router multicall."""
    (calls,) = abi.MULTICALL.arguments(to_bytes(data))
    return [found for call in calls if (found := function.arguments(call))]


def hold_shares(chain, assets, pool=None):
    """Puts shares in the owner's wallet without Wetink."""
    pool, owner = pool or chain.addresses.usd_pool, chain.owner
    chain.send(chain.addresses.usdc, "approve(address,uint256)", pool, assets, sender=owner)
    chain.send(pool, "deposit(uint256,address)", assets, owner, sender=owner)
    return chain.balance(pool, owner)
