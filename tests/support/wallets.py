"""A person with three wallets: their own key, a second one, and a Safe."""

from tests.support.accounts.safe import Safe
from tests.support.portfolio import sign


async def share(agent, address, **name):
    """Links an address as the connect page does."""
    link = await agent.call("wallet_connect", **name)
    origin = link["url"].partition("/connect")[0]
    body = {"nonce": link["nonce"], "address": address}
    answer = await agent.http.post(
        f"{origin}/api/connect/share", json=body, headers={"origin": origin}
    )
    assert answer.status_code == 200, answer.text
    return await agent.call("wallet_await_connection", nonce=link["nonce"])


async def three_wallets(agent, chain):
    """Each deposits into sbUSD. Returns their addresses by name."""
    safe = Safe(chain)
    chain.fund(chain.stranger)
    addresses = {"main": chain.owner, "Phone": chain.stranger, "Family Safe": safe.address}
    await share(agent, chain.owner)
    for name in ("Phone", "Family Safe"):
        await share(agent, addresses[name], name=name)
    await sign(agent, chain, await agent.deposit("1000"))
    await sign(agent, chain, await agent.deposit("250.50", wallet="phone"))
    plan = await agent.deposit("4000", wallet="family safe")
    safe.send([{"to": step["to"], "data": step["data"]} for step in plan["steps"]])
    assert (await agent.status(plan))["status"] == "confirmed"
    return addresses
