"""What the tests of Aave share."""

USDC = 10**6
ETHER = 10**18


def supply(agent, amount="1000", **arguments):
    return agent.deposit(amount, **{"vault": "aUSDC"} | arguments)


def withdraw(agent, amount, **arguments):
    return agent.withdraw(**{"vault": "aUSDC", "amount": amount} | arguments)


def saver(aave, chain, amount=5_000 * USDC):
    """The owner has supplied, without Wetink."""
    aave.supply(chain.addresses.usdc, amount, chain.owner)


def debtor(aave, chain):
    """5,000 USDC backs a loan of $1,500 in WETH, at a threshold of 80%: a health factor of 2.66."""
    saver(aave, chain)
    aave.borrow(chain.addresses.weth, ETHER // 2, chain.owner)


def supplied(aave, chain):
    return chain.balance(aave.a_usdc, chain.owner)


async def sign(agent, chain, plan):
    await (await agent.caller(plan)).sign_all(chain)
    report = await agent.outcome(plan)
    assert report["status"] == "confirmed", report
    return report


def said(result):
    return {each["code"]: each["level"] for each in result["warnings"]}


def raw(amount):
    return int(amount["raw"])
