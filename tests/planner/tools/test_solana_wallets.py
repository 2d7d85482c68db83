"""A Solana address is one more linked wallet, with a default of its own."""

import pytest

from planner.store.console_link import claimed_owner, console_token
from sandbox.solana.addresses import PLAY_ADDRESS, TOKEN, named, token_address
from tests.support.hosting import hosted_node, remote_agent
from tests.support.wallets import share
from tests.wetink.command import run

SECOND = named("second")


@pytest.fixture
async def agent(start_agent):
    return await start_agent(WETINK_OWNER="")


async def refused_share(agent, address, **name):
    link = await agent.call("wallet_connect", **name)
    origin, body = (
        link["url"].partition("/connect")[0],
        {"nonce": link["nonce"], "address": address},
    )
    url = f"{origin}/api/connect/share"
    answer = await agent.http.post(url, json=body, headers={"origin": origin})
    waited = await agent.call("wallet_await_connection", nonce=link["nonce"], wait_seconds=0)
    assert waited["outcome"] == "pending"
    return answer.json()["message"]


async def test_each_family_has_its_own_default(solana, agent, owner):
    for tool in ("checkup", "get_positions"):
        assert "Solana" not in (await agent.refused(tool))["message"]
    assert (await share(agent, PLAY_ADDRESS))["wallet"] == "solana"
    status = await agent.call("wallet_status")
    assert (status["owner"], status["url"], status["next_action"]) == (PLAY_ADDRESS, None, None)
    chains = [(each["name"], each.get("family")) for each in status["chains"]]
    assert chains == [("Sandbox", None), ("Solana sandbox", "solana")]
    assert "Solana" in agent.client.instructions

    asked = {"chain": 31337, "token": "ETH", "amount": "1", "receiver": owner}
    assert 'the name "main"' in (await agent.refused("prepare_send", **asked))["hint"]
    assert (await share(agent, owner, name="main"))["owner"] == owner
    assert (await share(agent, SECOND))["owner"] == SECOND
    assert (await agent.call("wallet_status"))["wallets"] == [
        {"name": "main", "address": owner, "default": True},
        {"name": "solana", "address": SECOND, "default": True, "family": "solana"},
    ]


async def test_what_can_be_no_wallet_leaves_the_link_open(solana, agent, owner):
    assert "No key can sign" in await refused_share(agent, str(token_address(PLAY_ADDRESS)))
    assert "for a wallet on Solana" in await refused_share(agent, owner, name="Solana")
    assert "for a wallet on Ethereum" in await refused_share(agent, PLAY_ADDRESS, name="main")


async def test_with_solana_off_nothing_speaks_of_it(agent):
    assert "Solana, which is switched off" in await refused_share(agent, PLAY_ADDRESS)
    assert "Solana" not in agent.client.instructions
    origin = (await agent.call("wallet_status"))["url"].partition("/connect")[0]
    assert "data-services='{}'" in (await agent.http.get(f"{origin}/sign")).text


async def test_the_terminal_answers_a_link_that_asks_for_solana(solana, agent, environment, owner):
    await share(agent, owner)
    link = await agent.call("wallet_connect", name="solana")
    variables = environment | {"WETINK_OWNER": ""}
    await run("connect", PLAY_ADDRESS, "--name", "Phantom", environment=variables)
    linked = await agent.call("wallet_await_connection", nonce=link["nonce"])
    assert (linked["owner"], linked["wallet"]) == (PLAY_ADDRESS, "Phantom")
    _, listed, _ = await run("wallets", environment=variables)
    assert listed.splitlines()[-1].split() == ["Phantom", PLAY_ADDRESS, "default", "for", "Solana"]


async def test_a_hosted_owner_may_be_on_solana(solana_wallet, environment):
    async with hosted_node(environment) as node, remote_agent(node.origin) as agent:
        assert (await share(agent, PLAY_ADDRESS))["owner"] == PLAY_ADDRESS
        status = await agent.call("wallet_status", owner=PLAY_ADDRESS)
        assert (status["owner"], status["url"]) == (PLAY_ADDRESS, None)
        origin, _, token = status["console_url"].partition("/#")

        async def post(path, **body):
            url = f"{origin}/api/console/{path}"
            return await agent.http.post(url, json=body, headers={"origin": origin})

        key = (await post("enter", token=token)).json()["key"]
        assert (await post("waiting", key=key)).json()["owner"] == PLAY_ADDRESS
        assert (await post("enter", token=console_token("guess", PLAY_ADDRESS))).is_error


@pytest.mark.parametrize("address", [PLAY_ADDRESS, "1" * 32, str(TOKEN)])
def test_a_console_token_fits_in_a_link_and_names_its_owner(address):
    token = console_token("key", address)
    assert claimed_owner(token) == address
    assert token.replace("-", "").replace("_", "").isalnum()
    assert claimed_owner(console_token("key")) is None
