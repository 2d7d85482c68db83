"""Every client gets the link in its result. One that can open URLs is also asked to."""

import pytest
from mcp.types import ElicitationCapability, ElicitResult

from tests.support.caller import Caller

ERAS = {"2025-11-25": {"mode": "legacy"}, "2026-07-28": {}}


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("client", ["accept", "decline", "cancel", "form only", "none"])
async def test_the_link_reaches_every_kind_of_client(start_agent, owner, era, client):
    asked, opens_urls = [], client not in ("form only", "none")

    async def elicited(_context, params):
        asked.append(params.url)
        return ElicitResult(action=client)

    options = dict(ERAS[era])
    if client != "none":
        options["elicitation_callback"] = elicited
    if client == "form only":
        options["elicitation_capabilities"] = ElicitationCapability()
    agent = await start_agent(options, WETINK_OWNER="")
    assert agent.client.protocol_version == era

    connect = await agent.call("wallet_connect")
    await agent.tool_context.context.connections.claim(connect["nonce"], owner)
    plan = await agent.deposit()
    result = await agent.client.call_tool("request_signature", {"plan_id": plan["plan_id"]})
    url = result.structured_content["url"]

    # Equal URLs show that running the tool again made no second nonce.
    assert asked == ([connect["url"], url] if opens_urls else [])
    assert url in result.content[0].text
    assert max(len(url), len(connect["url"])) < 80
    assert (await agent.status(plan))["status"] == "awaiting_signature"


@pytest.mark.parametrize("era", ERAS)
async def test_a_plan_signed_while_the_client_was_asking_is_no_error(start_agent, chain, era):
    async def sign_first(_context, params):
        await Caller(agent.http, params.url).sign_all(chain)
        return ElicitResult(action="accept")

    agent = await start_agent(ERAS[era] | {"elicitation_callback": sign_first})
    plan = await agent.deposit()
    link = await agent.call("request_signature", plan_id=plan["plan_id"])
    assert link["status"] == (await agent.status(plan))["status"] == "confirmed"
