"""A plan is two calls: its envelope has the link, and the wait waits."""

import asyncio
import json
import socket

from mcp import Client
from mcp.types import ElicitResult

from planner.products.vaults.prepare import Request, prepare
from planner.toolkit.envelope import Envelope, envelope
from planner.tools.server import build_server
from tests.planner.config.editing import eventually
from tests.support.groups import grouped, page_of
from tests.support.stories import codes, spending
from tests.webapp.test_elsewhere import SSH


async def test_prepare_then_wait_moves_the_money(agent, chain):
    spent = spending(chain)
    result = await agent.client.call_tool(
        "prepare_deposit", {"chain": 31337, "vault": "sbUSD", "amount": "100"}
    )
    plan = result.structured_content
    assert json.loads(result.content[0].text) == plan
    assert (plan["status"], "ssh_command" in plan) == ("prepared", False)
    after = plan["next_action"]
    waiting = asyncio.create_task(agent.call(after["tool"], **after["arguments"]))
    await eventually(lambda: agent.status(plan), lambda it: it["status"] == "awaiting_signature")
    assert not waiting.done()

    await page_of(agent, plan).sign_all(chain)
    assert ((await waiting)["status"], spent()) == ("confirmed", 100 * 10**6)


async def test_a_link_alone_puts_no_draft_in_flight(start_agent):
    asked = []

    async def elicited(_context, params):
        asked.append(params.url)
        return ElicitResult(action="accept")

    agent = await start_agent({"elicitation_callback": elicited})
    first = await agent.deposit()
    await page_of(agent, first).view()
    assert (codes(await agent.deposit()), asked) == ([], [])
    assert (await agent.status(first))["status"] == "prepared"

    await agent.outcome(first, 0)
    assert codes(await agent.deposit()) == ["similar_plan"]


async def test_a_rejection_before_the_first_wait_is_reported(agent):
    plan = await agent.deposit()
    page = page_of(agent, plan)
    await page.answer(await page.open(), state="rejected")
    assert (await agent.outcome(plan))["outcome"] == "rejected"


async def test_a_halted_plan_has_no_link(agent):
    plan = await agent.deposit("99999999")
    assert (plan["status"], plan["url"]) == ("halted", None)
    assert (await agent.outcome(plan))["outcome"] == "halted"


async def test_over_ssh_the_tunnel_comes_with_the_link(start_agent):
    agent = await start_agent(**SSH)
    plan = await agent.deposit()
    link = await agent.call("request_signature", plan_id=plan["plan_id"])
    for result in (plan, await grouped(agent, plan)):
        assert result["ssh_command"] == link["ssh_command"] is not None
        assert "ssh_command" in result["next_action"]["why"]


async def test_with_no_pages_it_is_still_prepared_and_says_how_to_get_the_link(start_agent, chain):
    with socket.create_server(("127.0.0.1", 0)) as foreign:
        agent = await start_agent(WETINK_PORT=str(foreign.getsockname()[1]))
        plan = await agent.deposit()
        group = await grouped(agent, plan)
    for result in (plan, group):
        assert (result["status"], result["url"]) == ("prepared", None)
        assert codes(result) == ["link_unavailable"]
        assert result["next_action"]["tool"] == "request_signature"
    await (await agent.caller(plan)).sign_all(chain)
    assert (await agent.outcome(group))["status"] == "confirmed"


async def test_any_tool_that_returns_an_envelope_gets_the_link(agent):
    server, context = build_server(agent.tool_context), agent.tool_context.context

    class Tipped(Envelope):
        tip: str

    @server.tool()
    async def save_up() -> Tipped:
        plan = await prepare(context, Request("deposit", 31337, "sbUSD", "5"))
        return Tipped(**dict(envelope(plan, context.node(31337).chain)), tip="kept")

    async with Client(server) as client:
        plan = (await client.call_tool("save_up", {})).structured_content
    assert (plan["url"], plan["tip"]) == (await agent.link(plan), "kept")
