"""The tool list is the public contract."""

import json
import subprocess
import sys
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from planner.toolkit.schemas import with_plain_types
from planner.tools.lazy_server import LazyServer
from planner.tools.server import build_server
from scripts.freeze_release.surface import tool_context_for, ways_to_serve
from tests.support.stories import wait

READING = {"list_vaults", "get_positions", "tx_status", "list_plans", "wallet_await_connection"}
READING |= {"get_vault", "get_history", "get_earnings", "quote_cash_out", "policy_status"}
STORING = {"wallet_status", "wallet_connect", "request_signature", "await_signature"}
STORING |= {"report_hashes", "plan_status", "cancel_plan", "checkup"}
READING |= {"list_watches"}
STORING |= {"set_watch", "delete_watch"}
PREPARING = {"prepare_deposit", "prepare_withdraw", "prepare_move", "prepare_stake"}
PREPARING |= {"prepare_unstake", "prepare_claim", "prepare_revoke", "prepare_cash_out"}
PREPARING |= {"prepare_send", "prepare_swap", "group_plans"}


async def tools_of(agent):
    return {tool.name: tool for tool in (await agent.client.list_tools()).tools}


async def test_read_mode_makes_no_plan_and_says_how_to_change_that(start_agent):
    agent = await start_agent(WETINK_MODE="read")
    assert set(await tools_of(agent)) == READING | STORING
    refusal = await agent.refused("prepare_deposit", chain=31337, vault="sbUSD", amount="1")
    assert refusal["code"] == "read_mode"
    status = await agent.call("wallet_status")
    for text in (refusal["hint"], status["mode_note"], agent.client.instructions):
        assert "WETINK_MODE=write" in text


async def test_every_tool_has_schemas_and_honest_annotations(agent):
    tools = await tools_of(agent)
    assert set(tools) == READING | STORING | PREPARING
    assert {name for name, t in tools.items() if t.annotations.read_only_hint} == READING
    assert {name for name, t in tools.items() if t.annotations.destructive_hint} == {
        "cancel_plan",
        "delete_watch",
    }
    assert not any(tools[name].annotations.idempotent_hint for name in PREPARING)
    for tool in tools.values():
        assert tool.description
        assert tool.input_schema["additionalProperties"] is False
        assert tool.output_schema["anyOf"][0]["properties"]
        assert not {"owner", "call"} & set(tool.input_schema.get("properties", {}))


def is_plain(schema):
    inner = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    return (
        schema.get("type") in ("object", "array", "string", "number", "integer", "boolean")
        and not schema.keys() & {"anyOf", "oneOf", "allOf", "$ref", "$defs", "const"}
        and None not in schema.values()
        and all(map(is_plain, inner))
    )


async def test_every_argument_shows_one_plain_type(polymarket):
    for way, settings in ways_to_serve(polymarket.environment).items():
        async with tool_context_for(settings) as tool_context:
            tools = await build_server(tool_context).list_tools()
        assert len(tools) > 10
        assert [tool.name for tool in tools if not is_plain(tool.input_schema)] == [], way


def test_a_union_shows_the_type_that_can_spell_the_rest():
    class Payment(BaseModel):
        amount: int | float | str = Field(description="Whole tokens")
        kind: Literal["now"] | None = None

    class Arguments(BaseModel):
        payments: Payment | list[Payment] | None = None

    shown = with_plain_types(Arguments.model_json_schema())
    assert is_plain(shown)
    assert shown["properties"]["payments"]["items"]["properties"] == {
        "amount": {"type": "string", "description": "Whole tokens", "title": "Amount"},
        "kind": {"type": "string", "enum": ["now"], "title": "Kind"},
    }


async def test_the_tool_list_is_small(agent):
    shown = [
        {"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema}
        for tool in (await tools_of(agent)).values()
    ]
    assert len(json.dumps(shown, separators=(",", ":"))) < 20_000


async def test_the_text_of_a_result_says_what_its_structure_says(agent):
    for arguments in ({}, {"chain": "nowhere"}):
        result = await agent.client.call_tool("list_vaults", arguments)
        assert json.loads(result.content[0].text) == result.structured_content


async def test_list_plans_is_newest_first_and_filters(agent, chain):
    ids = []
    for amount in ("1", "99999999", "3"):
        ids.append((await agent.deposit(amount))["plan_id"])

    async def listed(**arguments):
        result = await agent.call("list_plans", **arguments)
        return [plan["plan_id"] for plan in result["plans"]], result["more"]

    assert await listed() == (ids[::-1], False)
    assert await listed(limit=2) == ([ids[2], ids[1]], True)
    assert await listed(status=" Halted ") == ([ids[1]], False)
    assert "confirmed" in (await agent.refused("list_plans", status="done"))["hint"]
    unfinished = (await agent.call("wallet_status"))["unfinished_plans"]
    assert [plan["plan_id"] for plan in unfinished] == [ids[2], ids[0]]

    wait(agent, chain, 3 * 3600)
    for plan_id in ids:
        await agent.call("plan_status", plan_id=plan_id)
    assert await listed(status="expired") == ([ids[2], ids[0]], False)
    assert await listed(status="prepared") == ([], False)
    assert (await agent.call("wallet_status"))["unfinished_plans"] == []


@pytest.mark.parametrize("mode", ["read", "write"])
@pytest.mark.parametrize("venues", ["", "polymarket", "x402"])
async def test_the_list_given_before_loading_is_the_true_one(start_agent, mode, venues):
    agent = await start_agent(WETINK_MODE=mode, WETINK_VENUES=venues)
    early = await LazyServer(agent.tool_context.context.settings).list_tools()
    assert early == await build_server(agent.tool_context).list_tools(), "Run `make format`."


def test_listing_the_tools_loads_nothing_heavy():
    code = "import sys, wetink.stdio, planner.tools.lazy_server; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "mcp" in loaded
    assert not loaded & {"sqlalchemy", "fastapi", "eth_abi", "httpx", "typer", "planner.context"}
