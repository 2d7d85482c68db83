"""A purchase without a browser."""

QUERY = "Will it rain in Lisbon tomorrow?"
BUDGETS = ("purchases", "budget")


async def prepare(agent, source="weather", query=QUERY):
    return await agent.call("prepare_purchase", source=source, query=query)


def signed(chain, opened, signer=None):
    """The body with which the page hands in the wallet's signature."""
    signature = chain.rpc("eth_signTypedData_v4", signer or chain.owner, opened["typed_data"])
    return {"attempt": opened["attempt"], "secret": opened["secret"], "signature": signature}


async def buy(agent, chain, source="weather", query=QUERY):
    plan = await prepare(agent, source, query)
    caller = await agent.caller(plan)
    await caller.ok("submit", **signed(chain, await caller.open()))
    return plan, caller


def state(report):
    return report["status"], report["purchase"]["payment"], report["purchase"]["delivery"]


async def budget(agent):
    """Spent and reserved, which the whole budget must count alike."""
    status = await agent.call("policy_status")
    own, whole = ((it["spent_usd"], it["reserved_usd"]) for it in map(status.get, BUDGETS))
    assert own == whole
    return own
