"""Junk, and damaged copies of sound requests, against every route and tool of each kind of server.

FUZZ_EXAMPLES=200 runs it for longer.
"""

import ast
import asyncio
import inspect
import re
from pathlib import Path
from pprint import pformat

import pytest
from fastapi import FastAPI, Request
from fastapi.routing import iter_route_contexts

from tests.faults.routes.bodies import EXAMPLES, UNREADABLE, changes, drawn
from tests.faults.routes.operations import TOOL, operations, routes_of, send
from tests.faults.routes.visitor import SERVERS, visiting
from tests.support.members import Key
from tests.support.stories import approve_ahead
from webapp.guard import MCP
from webapp.signing import Linked

ROOT = Path(__file__).parents[2]
# These end what the others need, so they go last, in this order.
ENDING = ("/close", "/cancel", "/cancel_plan", "/share", "/remove-wallet", "/revoke-access")
# Where wallets are not linked that way, these refuse everyone.
SHUT = {
    "local": set(),
    "keyed": {"/api/console/default-wallet", "/api/console/remove-wallet"},
    "accounts": {"/api/connect/share"},
}


@pytest.fixture
def world(bridge_world, bridge):
    """It has Polymarket, whose tools would otherwise refuse before they read their arguments."""
    return bridge_world


@pytest.fixture
def visit(environment, world, chain, solana, pnl, starknet):
    approve_ahead(chain)
    world.markets.give_cash(world.markets.deploy_wallet(chain.owner), 100)
    return lambda server, **more: visiting(server, environment | more, Key(chain, chain.owner))


def turn(operation):
    return next((at for at, end in enumerate(ENDING) if operation.path.endswith(end)), -1)


def is_passed_on(response):
    """The demo wallet's report that its node refused a transaction."""
    return response.url.path.startswith("/sandbox/") and response.status_code == 502


def is_fault(response):
    crashed = response.is_server_error and not is_passed_on(response)
    return crashed or '"internal_error"' in response.text


def got_in(response):
    """Whether it passed the checks of its form and its secrets. 409 is any later refusal."""
    if response.url.path == MCP and re.search("unknown_argument|venue_unavailable", response.text):
        return False
    return not response.is_error or response.status_code == 409 or is_passed_on(response)


async def answers(visitor, operation, fields):
    """Each body, with its response or the error that the app let out."""
    path, seen = operation.path, set()
    junk = await asyncio.to_thread(drawn, operation)
    junk = [*junk, *UNREADABLE] if fields and not path.startswith(TOOL) else junk
    for change in changes(operation.label, junk, await visitor.sound_body(path, fields)):
        body = change(await visitor.sound_body(path, fields))
        if (shown := ascii(body)) not in seen:
            seen.add(shown)
            try:
                yield shown, await send(visitor.http, operation, body)
            except Exception as error:
                yield shown, error


@pytest.mark.timeout(600 + 60 * EXAMPLES)
@pytest.mark.parametrize("server", SERVERS)
async def test_no_request_gets_a_500(visit, server, request):
    more, entered, faults = {}, set(), {}
    if server == "accounts":
        more["WETINK_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    async with visit(server, **more) as visitor:
        # The tools are the same code on every server, and an account has them all.
        tools = visitor.tools.values() if server == "accounts" else ()
        every = operations(visitor.app, tools)
        for operation, fields in sorted(every, key=lambda it: turn(it[0])):
            async for body, answer in answers(visitor, operation, fields):
                if isinstance(answer, Exception) or is_fault(answer):
                    faults[operation.label, ascii(answer)[:80]] = body[:400]
                elif got_in(answer):
                    entered.add((operation.method.upper(), operation.path))
        routes = {*routes_of(visitor.app), *(("POST", TOOL + it.name) for it in tools)}
    assert not faults, pformat(faults, width=600)
    assert {path for _, path in routes - entered} == SHUT[server]


async def test_every_route_in_the_source_is_on_a_server_that_is_fuzzed(visit):
    async with visit("accounts") as visitor:
        endpoints = [it.endpoint for it in iter_route_contexts(visitor.app.routes)]
    served = {
        (Path(it.__code__.co_filename), it.__code__.co_firstlineno)
        for it in filter(inspect.isfunction, endpoints)
    }
    files = [it for name in ("planner", "webapp", "wetink") for it in (ROOT / name).rglob("*.py")]
    written = {
        (file, node.decorator_list[0].lineno)
        for file in [*files, ROOT / "sandbox" / "wallet.py"]
        if "fastapi" in (text := file.read_text("utf-8"))
        for node in ast.walk(ast.parse(text))
        for decorator in getattr(node, "decorator_list", ())
        if isinstance(decorator, ast.Call)
        and getattr(decorator.func, "attr", "") in ("get", "post", "put", "delete", "api_route")
    }
    assert written == served


def test_a_route_whose_body_is_not_described_is_not_passed_over():
    app = FastAPI(openapi_url=None)

    @app.post("/described")
    def described(body: Linked): ...

    assert [(it.path, fields) for it, fields in operations(app, ())] == [("/described", ["token"])]

    @app.post("/hidden", include_in_schema=False)
    def hidden(request: Request): ...

    with pytest.raises(AssertionError, match="Add /hidden"):
        list(operations(app, ()))
