"""Short set-ups that many tests begin with."""

from tests.support.caller import send

APPROVE = "approve(address,uint256)"


def codes(result):
    return [each["code"] for each in result["warnings"]]


def approve_ahead(chain, owner=None, amount=5_000_000_000):
    """With an allowance in place, a deposit is one step."""
    at = chain.addresses
    return chain.send(at.usdc, APPROVE, at.router, amount, sender=owner or chain.owner)


async def asked_deposit(agent, chain, amount="1000"):
    """A one-step deposit whose wallet prompt is open: the plan, its caller and the attempt."""
    approve_ahead(chain)
    plan = await agent.deposit(amount)
    caller = await agent.caller(plan)
    return plan, caller, await caller.open()


def pass_time(chain, seconds):
    chain.rpc("evm_increaseTime", seconds)
    chain.rpc("evm_mine")


async def refusal(caller, route, **body):
    response = await caller.post(route, **body)
    assert 400 <= response.status_code < 500, response.text
    return response.json()["code"]


def spending(chain):
    """A function that says how much USDC has left the owner since now."""
    start = chain.balance(chain.addresses.usdc, chain.owner)
    return lambda: start - chain.balance(chain.addresses.usdc, chain.owner)


def wait(agent, chain, seconds):
    """Time passes for Wetink and for the chain alike."""
    agent.clock.ahead += seconds
    pass_time(chain, seconds)


def staked(chain, owner=None):
    return chain.balance(chain.addresses.usd_rewarder, owner or chain.owner)


def pay_stranger(chain, **changes):
    """A transaction of the owner's that has nothing to do with any plan."""
    return send(chain, {"from": chain.owner, "to": chain.stranger, "value": "0x1"}, **changes)
