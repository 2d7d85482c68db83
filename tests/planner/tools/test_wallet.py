"""Linking an address: a nonce of ten minutes, whose first claim wins."""

import asyncio

import pytest


@pytest.fixture
async def agent(start_agent):
    return await start_agent(WETINK_OWNER="")


async def share(agent, link, address):
    origin, nonce = link["url"].split("/connect#")
    body = {"nonce": nonce, "address": address}
    return await agent.http.post(
        f"{origin}/api/connect/share", json=body, headers={"origin": origin}
    )


async def connection(agent, link, seconds=0):
    result = await agent.call("wallet_await_connection", nonce=link["nonce"], wait_seconds=seconds)
    return result["outcome"], result["owner"]


async def test_the_first_claim_wins_and_wakes_the_waiter(agent, chain, owner):
    refusal = await agent.refused("prepare_deposit", chain=31337, vault="sbUSD", amount="1")
    assert refusal["code"] == "no_wallet"
    link = await agent.call("wallet_status")
    assert (link["owner"], len(bytes.fromhex(link["nonce"]))) == (None, 16)
    assert await connection(agent, link) == ("pending", None)
    assert (await agent.call("wallet_status"))["url"] == link["url"]

    waited, shared = await asyncio.gather(
        connection(agent, link, 30), share(agent, link, owner.lower())
    )
    assert (waited, shared.status_code) == (("connected", owner), 200)
    assert "link_used" in (await share(agent, link, chain.stranger)).text
    status = await agent.call("wallet_status")
    assert (status["owner"], status["url"]) == (owner, None)
    assert (await agent.deposit())["owner"] == owner

    await share(agent, await agent.call("wallet_connect"), chain.stranger)
    assert (await agent.deposit())["owner"] == chain.stranger
    assert await connection(agent, link) == ("connected", chain.stranger)


async def test_a_link_lasts_ten_minutes(agent, owner):
    link = await agent.call("wallet_connect")
    agent.clock.ahead = 9 * 60
    assert await connection(agent, link) == ("pending", None)
    agent.clock.ahead = 10 * 60
    assert "link_expired" in (await share(agent, link, owner)).text
    assert await connection(agent, link, 30) == ("expired", None)
    assert (await agent.call("wallet_status"))["owner"] is None
    unknown = await agent.refused("wallet_await_connection", nonce="0" * 32)
    assert unknown["code"] == "unknown_link"


async def test_a_configured_owner_cannot_be_replaced(start_agent):
    assert (await (await start_agent()).refused("wallet_connect"))["code"] == "owner_fixed"
