"""The coding agents start Wetink from the entry that `wetink install` wrote.

`make clients` runs this file. Its name keeps it out of `make test`.
"""

import json
from contextlib import aclosing
from pathlib import Path

import pytest

from tests.clients.model import LAST_WORDS, scripted_model
from tests.clients.programs import PROGRAMS
from tests.support.networks import Network
from tests.wetink.command import run, started

DEPOSIT = {"chain": "31337", "vault": "sbUSD", "amount": "12.5"}
AS_RELEASED = DEPOSIT | {"chain": 31337, "amount": 12.5, "token": None}
MISTAKEN = DEPOSIT | {"vault": "sbUSDD"}
GEMINIS_OWN = "wait_for_previous"


@pytest.fixture
async def proxy(tmp_path):
    """The variables of a shell behind a proxy."""
    async with aclosing(Network(tmp_path)) as network:
        port = await network.proxy("http")
        yield {"HTTP_PROXY": f"http://127.0.0.1:{port}", "NO_PROXY": "127.0.0.1,localhost"}


@pytest.fixture
def config(world, chain, owner, tmp_path):
    """An entry carries no other setting, so they are all here. Only the proxy knows the node."""
    remote = chain.rpc_url.replace("127.0.0.1", "node.test")
    lines = world.config.read_text("utf-8").replace(chain.rpc_url, remote).splitlines()
    kept = [line for line in lines if not line.startswith(("mode", "state_dir", "owner"))]
    file = tmp_path / "config.toml"
    file.write_text("\n".join([f'owner = "{owner}"', 'state_dir = "state"', *kept]), "utf-8")
    return str(file)


@pytest.fixture
def program(client, home):
    for name, content in PROGRAMS[client].settings.items():
        file = Path(home["HOME"], name)
        file.parent.mkdir()
        file.write_text(json.dumps(content))
    return PROGRAMS[client]


@pytest.mark.parametrize("client", PROGRAMS)
async def test_the_model_is_given_the_tools_a_plan_and_an_error(
    client, program, home, config, proxy, agent
):
    install = ("install", "--client", client, "--mode", "write", "--write")
    status, _, said = await run(*install, environment=home | {"WETINK_CONFIG": config})
    assert status == 0, said

    calls = [("prepare_deposit", arguments) for arguments in (DEPOSIT, AS_RELEASED, MISTAKEN)]
    if client == "gemini-cli":
        # It refuses a number for a string itself, and adds an argument of its own to every tool.
        calls[1] = ("prepare_deposit", DEPOSIT | {GEMINIS_OWN: True})
    with scripted_model(calls) as model:
        arguments, variables = program.launch(model.url)
        async with started(
            program.path(), *arguments, environment=home | proxy | variables, cwd=home["HOME"]
        ) as command:
            assert await command.finish() == 0, command.stdout + command.stderr
    assert LAST_WORDS in command.stdout

    tools = (await agent.client.list_tools()).tools
    assert {name: _types(schema) for name, schema in model.schemas.items()} == {
        tool.name: _types(tool.input_schema) for tool in tools
    }, command.stderr
    summary = (await agent.call("prepare_deposit", **DEPOSIT))["summary"]
    assert summary in model.results[0]
    assert summary in model.results[1]
    for part in (await agent.refused("prepare_deposit", **MISTAKEN)).values():
        assert json.dumps(part, ensure_ascii=False) in model.results[2]


def _types(schema):
    properties = schema.get("properties", {})
    return {name: it.get("type") for name, it in properties.items() if name != GEMINIS_OWN}
