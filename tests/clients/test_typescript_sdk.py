"""The makers' TypeScript SDK, on which opencode and many other clients are built."""

import asyncio
import json
from pathlib import Path

from mcp import Client

from planner.tools.server import build_server
from sandbox.npm import node_modules, node_program
from scripts.freeze_release.surface import tool_context_for, ways_to_serve
from tests.support.hosting import hosted_node
from tests.support.network_guard import guard_environment
from tests.wetink.command import WETINK, started

SDK = ("@modelcontextprotocol/sdk", "1.32.3")
SCRIPT = Path(__file__).with_name("sdk.cjs")
DEPOSIT = {"chain": 31338, "vault": "sbUSD", "amount": 12.5, "token": None}


async def through_sdk(server, calls):
    variables = {"NODE_PATH": str(await asyncio.to_thread(node_modules, *SDK))}
    node = node_program("node", "run the TypeScript SDK")
    async with started(node, SCRIPT, environment=variables) as command:
        command.type(json.dumps({"server": server, "calls": calls}))
        assert await command.finish() == 0, command.stderr
    return json.loads(command.stdout)


def over_stdio(variables):
    return {"command": WETINK[0], "args": WETINK[1:], "env": guard_environment() | variables}


def as_error(error):
    return {"isError": True, "structuredContent": error, "content": error}


def received(result):
    """With its text parsed, since that is the part which most clients give to the model."""
    if "content" in result:
        return result | {"content": json.loads(result["content"][0]["text"])}
    return result


async def failing_calls(settings):
    """One or more for every tool, with the error that Wetink gives."""
    async with (
        tool_context_for(settings) as tool_context,
        Client(build_server(tool_context)) as client,
    ):
        calls = []
        for tool in (await client.list_tools()).tools:
            calls.append((tool.name, {"misspelt": "1"}))
            if required := tool.input_schema.get("required"):
                calls.append((tool.name, dict.fromkeys(required, "?")))
        errors = [(await client.call_tool(*call)).structured_content for call in calls]
    assert all(error.keys() == {"code", "message", "hint"} for error in errors)
    assert len({error["code"] for error in errors}) > 1
    return calls, errors


async def assert_everything_arrives(server, settings, deposit):
    calls, errors = await failing_calls(settings)
    answer = await through_sdk(server, [*calls, ("prepare_deposit", deposit)])
    *failed, plan = answer["results"]
    assert set(answer["tools"]) == {tool for tool, _ in calls}
    assert list(map(received, failed)) == list(map(as_error, errors))
    assert "12.5 USDC" in plan["structuredContent"]["summary"]


async def test_every_tools_error_arrives_whole_over_stdio(polymarket):
    settings = ways_to_serve(polymarket.environment)["local"]
    async with tool_context_for(settings) as tool_context:
        await tool_context.context.key_values.set("owner", polymarket.chain.owner)
    server = over_stdio(settings.sources.variables | {"WETINK_OWNER": ""})
    await assert_everything_arrives(server, settings, DEPOSIT)


async def test_every_tools_error_arrives_whole_from_a_hosted_server(polymarket):
    settings = ways_to_serve(polymarket.environment)["strangers"]
    async with hosted_node(settings.sources.variables) as node:
        deposit = DEPOSIT | {"owner": polymarket.chain.owner}
        await assert_everything_arrives({"url": f"{node.origin}/mcp"}, settings, deposit)


async def test_a_failure_to_start_arrives_too(environment, tmp_path):
    (tmp_path / "store.db").write_text("This is not a database. " * 100)
    broken = environment | {"WETINK_DATABASE_URL": f"sqlite:///{tmp_path / 'store.db'}"}
    [result] = (await through_sdk(over_stdio(broken), [("wallet_status", {})]))["results"]
    assert received(result) == as_error(result["structuredContent"])
    assert result["structuredContent"]["code"] == "store_damaged"
