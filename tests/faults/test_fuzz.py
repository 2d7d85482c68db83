"""schemathesis against every route, with junk alone and with real secrets among the junk.

FUZZ_EXAMPLES=200 runs it for longer.
"""

import asyncio
import json
import os
from collections import Counter
from contextlib import aclosing
from dataclasses import replace

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.core import NotSet

from planner.config.settings import load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from planner.store.console_link import console_token
from planner.toolkit.page_origin import PageOrigin
from planner.toolkit.tool_context import ToolContext
from planner.tools.server import build_server
from scripts.freeze_release.surface import openapi
from tests.support.caller import Caller
from tests.support.hosting import API_KEY, SECRET_KEY
from tests.support.stories import approve_ahead
from webapp.mcp_route import serving_mcp
from wetink.process import build_app

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "4"))
# No socket is opened: requests go straight to the app.
ORIGIN = "https://127.0.0.1:8737"
SECRETS = ("token", "key", "nonce", "attempt", "secret", "terms")
_drawn = {}


def cases(operation):
    """Valid and invalid ones. Drawing them is slow, so both kinds of server are sent the same."""
    if operation.label not in _drawn:
        found = _drawn[operation.label] = []
        for mode in GenerationMode if operation.body else [GenerationMode.POSITIVE]:

            @settings(
                max_examples=EXAMPLES if operation.body else 1,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(operation.as_strategy(generation_mode=mode))
            def draw(case):
                found.append(case.body)

            draw()
    return _drawn[operation.label]


def bodies(operation, real):
    for body in cases(operation):
        yield body
        if isinstance(body, dict):
            for names in (SECRETS[:3], SECRETS, real):
                yield body | {name: real[name] for name in names if name in body}


def with_mcp(document, tools):
    """Each tool as an operation of its own, whose body is the call's arguments."""
    for tool in tools:
        content = {"application/json": {"schema": tool.input_schema}}
        post = {"requestBody": {"required": True, "content": content}, "responses": {}}
        document["paths"][f"/mcp/{tool.name}"] = {"post": post}
    return document


async def send(http, operation, body):
    path, options = operation.path, {}
    if path.startswith("/mcp/"):
        call = {"name": path.removeprefix("/mcp/"), "arguments": body}
        if isinstance(body, dict) and "await" in path:
            call["arguments"] = body | {"wait_seconds": 0}
        path, body = "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    if isinstance(body, bytes):
        options["content"] = body
    elif not isinstance(body, NotSet):
        options["content"] = json.dumps(body, default=repr)
    return await http.request(operation.method, path, **options)


@pytest.mark.timeout(120 + 10 * EXAMPLES)
@pytest.mark.parametrize("hosted", [False, True], ids=["local", "hosted"])
async def test_no_request_gets_a_500(environment, chain, owner, hosted):
    variables = {"PUBLIC_URL": ORIGIN, "API_KEY": API_KEY, "SECRET_KEY": SECRET_KEY}
    options = load_settings(environment | {f"WETINK_{k}": v for k, v in variables.items()})
    if hosted:
        options = replace(options.for_hosting(), owner=None, rate_limit=10**6)
    approve_ahead(chain)

    async def page_origin():
        return PageOrigin(ORIGIN)

    async with aclosing(Context(options)) as context:
        tool_context = ToolContext(context, Follower(context), page_origin)
        app, server = await build_app(context, tool_context.follower), build_server(tool_context)
        headers = {
            "origin": ORIGIN,
            "content-type": "application/json",
            "accept": "application/json",
            "authorization": f"Bearer {API_KEY}",
        }
        transport = httpx.ASGITransport(app)
        async with (
            serving_mcp(app, tool_context),
            httpx.AsyncClient(transport=transport, base_url=ORIGIN, headers=headers) as http,
        ):
            real = await real_values(context, server, http, owner)
            # A hosted tool takes all that a local one does, and runs the same code behind it.
            document = with_mcp(openapi(app), await server.list_tools() if hosted else ())
            statuses, entered = Counter(), set()
            for found in schemathesis.openapi.from_dict(document).get_all_operations():
                operation = found.ok()
                await asyncio.to_thread(cases, operation)
                for body in {repr(it): it for it in bodies(operation, real)}.values():
                    response = await send(http, operation, body)
                    said = (operation.label, body, response.text[:300])
                    assert response.status_code < 500, said
                    assert '"internal_error"' not in response.text, said
                    statuses[response.status_code] += 1
                    if response.is_success:
                        entered.add(operation.path)
    print(statuses.total(), "requests:", dict(statuses))  # noqa: T201
    assert {200, 400, 403, 404} <= statuses.keys()
    assert {"/api/sign/view", "/api/connect/view", "/api/console/positions", "/api/qr"} <= entered


async def real_values(context, server, http, owner):
    """Those of a plan whose wallet prompt is open, a connect link and the console."""
    hosted = context.settings.hosted
    asked = {"chain": 31337, "vault": "sbUSD", "amount": "10"}
    made = await server.call_tool("prepare_deposit", asked | ({"owner": owner} if hosted else {}))
    plan = await context.plans.get(made.structured_content["plan_id"])
    caller = Caller(http, f"{ORIGIN}/sign#{plan.link_token}")
    consent = await caller.consent()
    opened = await caller.ok("open", **consent)
    link = console_token(await context.seal_key(), owner if hosted else None)
    return {
        "token": plan.link_token,
        "key": (await http.post("/api/console/enter", json={"token": link})).json()["key"],
        "nonce": (await context.connections.open()).nonce,
        "attempt": opened["attempt"],
        "secret": opened["secret"],
        "terms": consent["terms"],
        "step": consent["step"],
        "plan_id": plan.id,
        "owner": owner,
        "chain": 31337,
        "chain_id": 31337,
        "vault": "sbUSD",
    }
