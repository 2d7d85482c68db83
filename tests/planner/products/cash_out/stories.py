"""Set-ups and counts that the tests of cash-outs share."""

from planner.chains.evm.abi.codec import topic

USDC = 10**6
BURNED = topic(
    "DepositForBurn(address,uint256,address,bytes32,uint32,bytes32,bytes32,uint256,uint32,bytes)"
)
ROUTE = {"chain": 31337, "to_chain": 31338}


def raw(amount):
    return int(amount["raw"])


def usdc_of(chain, holder=None):
    return chain.balance(chain.addresses.usdc, holder or chain.owner)


def burns(bridge):
    query = {"address": bridge.source.addresses.messenger, "topics": [BURNED], "fromBlock": "0x0"}
    return len(bridge.source.rpc("eth_getLogs", query))


def invest(chain, vault, amount):
    usdc, owner = chain.addresses.usdc, chain.owner
    chain.send(usdc, "approve(address,uint256)", vault, amount, sender=owner)
    chain.send(vault, "deposit(uint256,address)", amount, owner, sender=owner)


def adds_up(breakdown):
    fees = sum(raw(fee["amount"]) for fee in breakdown["fees"])
    debit, remaining = raw(breakdown["debit"]), raw(breakdown["remaining"])
    return (
        debit - fees == raw(breakdown["least_received"])
        and debit + remaining == raw(breakdown["balance"])
        and breakdown["affordable"] == (remaining >= 0)
    )


def journey(report):
    return [each["stage"] for each in report["journey"] if each["done"]]


async def burned(agent, bridge, **arguments):
    """A cash-out whose every step of the owner's is mined: the plan and its caller."""
    plan = await agent.call("prepare_cash_out", **ROUTE | {"amount": "500"} | arguments)
    caller, before = await agent.caller(plan), burns(bridge)
    while burns(bridge) == before:
        await caller.sign_next(bridge.source)
    return plan, caller
