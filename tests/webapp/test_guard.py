"""What every route refuses. The routes are read from the app, so a new one is covered too."""

import json
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from fastapi.openapi.utils import get_openapi

from tests.support.store_dump import dump_file
from webapp.guard import MOST_BODY_BYTES
from wetink.process import build_app

RELAY = "/sandbox/rpc"
MALFORMED = [
    b"",
    b"{",
    b"[]",
    b"null",
    b'"text"',
    b"{}",
    b'{"token": "\xff\xfe"}',
    b'{"token": 1, "nonce": 1}',
    b'{"token": "\\ud800", "nonce": "\\ud800"}',
    b'{"\\ud800": NaN}',
    b'{"token": ' + b"9" * 5000 + b"}",
    b"[" * 10_000,
]


@dataclass
class Site:
    http: httpx.AsyncClient
    origin: str
    pages: list[str]
    # For each POST route, a body that it would act on.
    bodies: dict[str, dict]

    async def post(self, path, content=None, **changes):
        headers = {"origin": self.origin, "content-type": "application/json"}
        headers |= {name.replace("_", "-"): value for name, value in changes.items()}
        return await self.http.post(
            self.origin + path,
            content=json.dumps(self.bodies[path]) if content is None else content,
            headers={name: value for name, value in headers.items() if value is not None},
        )


def dump(environment):
    """Without the poll leases, which the background renews while a slow test runs."""
    rows = dump_file(Path(environment["WETINK_STATE_DIR"]) / "wetink.db")
    return [row for row in rows if not row.startswith("('looks',")]


@pytest.fixture
async def site(agent, environment, chain):
    """A plan to sign and a link to claim. Afterwards the store and the chain must be unchanged."""
    caller = await agent.caller(await agent.deposit())
    fields = await caller.consent() | {
        "token": caller.token,
        "nonce": (await agent.tool_context.context.connections.open()).nonce,
        "address": chain.stranger,
        "attempt": "none",
        "secret": "none",
        "hash": "0x" + "ab" * 32,
        "signature": "0x" + "ab" * 65,
        "state": "rejected",
        "chain_id": 31337,
        "vault": chain.addresses.usd_pool,
        "wallet": chain.owner,
        "wallet_chain_id": 31337,
        "label": "Ada",
        "ticket": "none",
        "id": "none",
        "ids": [],
        "paused": True,
    }
    entered = await agent.http.post(
        f"{caller.origin}/api/console/enter",
        json={"token": caller.token},
        headers={"origin": caller.origin},
    )
    fields["key"] = entered.json()["key"]
    app = await build_app(agent.tool_context.context, agent.tool_context.follower)
    api = get_openapi(title="", version="0", routes=app.routes)
    payment = {"from": chain.owner, "to": chain.stranger, "value": "0x1"}
    bodies = {RELAY: {"chain_id": 31337, "method": "eth_sendTransaction", "params": [payment]}}
    for path, methods in api["paths"].items():
        assert set(methods) <= {"get", "post"}
        if "post" in methods and path != RELAY:
            model = methods["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
            required = api["components"]["schemas"][model.rpartition("/")[2]]["required"]
            bodies[path] = {name: fields[name] for name in required}
    pages = [path for path, methods in api["paths"].items() if "get" in methods]
    assert {"/sign", "/sandbox/wallet.js", "/api/sign/open", "/api/connect/share"} <= {
        *pages,
        *bodies,
    }

    before = dump(environment), chain.rpc("eth_blockNumber")
    yield Site(agent.http, caller.origin, [*pages, "/static/sign/sign.js"], bodies)
    assert (dump(environment), chain.rpc("eth_blockNumber")) == before


def assert_protected(response):
    policy = dict(
        each.split(" ", 1) for each in response.headers["content-security-policy"].split("; ")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert policy["script-src"] == policy["connect-src"] == "'self'"
    assert response.headers["x-frame-options"] == "DENY"
    assert response.headers["x-content-type-options"] == "nosniff"
    assert response.headers["referrer-policy"] == "no-referrer"
    assert response.headers["cache-control"] == "no-store"
    assert "access-control-allow-origin" not in response.headers


def assert_refused(response, status, code):
    where = f"{response.request.url}: {response.text}"
    assert response.status_code == status, where
    assert set(response.json()) == {"code", "message", "hint"}, where
    assert response.json()["code"] == code, where
    assert_protected(response)


async def test_a_wrong_host_origin_or_content_type(site):
    port = httpx.URL(site.origin).port
    for host in ("other.example", f"other.example:{port}", f"127.0.0.1.other.example:{port}", ""):
        for path in site.pages:
            response = await site.http.get(site.origin + path, headers={"host": host})
            assert_refused(response, 421, "wrong_host")
        for path in site.bodies:
            response = await site.post(path, host=host, origin=f"http://{host}")
            assert_refused(response, 421, "wrong_host")

    origins = [None, "null", "http://other.example", "http://127.0.0.1:1", f"{site.origin}.example"]
    for path in site.bodies:
        for origin in origins:
            for fetched in (None, "same-site"):
                response = await site.post(path, origin=origin, sec_fetch_site=fetched)
                assert_refused(response, 403, "wrong_origin")
        preflight = await site.http.options(site.origin + path, headers={"origin": origins[2]})
        assert_refused(preflight, 403, "wrong_origin")
        for kind in (None, "text/plain", "text/plain; application/json", "multipart/form-data"):
            assert_refused(await site.post(path, content_type=kind), 415, "wrong_content_type")


async def test_the_pages_own_requests_pass_in_every_browser_s_spelling(site):
    localhost = f"localhost:{httpx.URL(site.origin).port}"
    path = "/api/connect/view"
    for response in [
        await site.post(path, content_type="Application/JSON; charset=utf-8"),
        await site.post(path, origin="null", sec_fetch_site="same-origin"),
        await site.post(path, host=localhost, origin=f"http://{localhost}"),
        await site.post(path, json.dumps(site.bodies[path]).ljust(MOST_BODY_BYTES)),
    ]:
        assert response.json()["outcome"] == "pending"
        assert_protected(response)


async def test_an_oversized_body_declared_or_chunked(site):
    async def chunks(body):
        for start in range(0, len(body), 4096):
            yield body[start : start + 4096]

    for path, body in site.bodies.items():
        for size in (MOST_BODY_BYTES + 1, 20 * MOST_BODY_BYTES):
            padded = json.dumps(body).ljust(size).encode()
            assert_refused(await site.post(path, padded), 413, "too_large")
            assert_refused(await site.post(path, chunks(padded)), 413, "too_large")


async def test_a_malformed_body(site):
    for path, body in site.bodies.items():
        for content in [*MALFORMED, json.dumps(body | {"surprise": 1})]:
            response = await site.post(path, content)
            if path == RELAY:
                assert (response.status_code, response.json()["error"]["code"]) == (400, -32602)
            else:
                assert_refused(response, 400, "bad_request")


async def test_a_bad_token_nonce_or_key(site):
    for path in site.bodies.keys() - {RELAY}:
        body = site.bodies[path]
        [key] = body.keys() & {"token", "nonce", "key"}
        refusal = (403, "no_access") if key == "key" else (404, "unknown_link")
        for wrong in ("", body[key][:-1], body[key] + "0", "%", "' OR ''='"):
            response = await site.post(path, json.dumps(body | {key: wrong}))
            assert_refused(response, *refusal)
        for wrong in (None, "é", "\0", "0" * 1000, [body[key]]):
            response = await site.post(path, json.dumps(body | {key: wrong}))
            assert_refused(response, 400, "bad_request")


async def test_a_get_changes_nothing(site):
    for path in site.pages:
        response = await site.http.get(site.origin + path)
        assert response.status_code == 200, path
        assert_protected(response)
    for path, body in site.bodies.items():
        response = await site.http.request("GET", site.origin + path, json=body)
        assert_refused(response, 405, "wrong_method")
    for path in ("/docs", "/openapi.json", "/static/%2e%2e/pyproject.toml", "/static/%00"):
        assert_refused(await site.http.get(site.origin + path), 404, "not_found")


@pytest.mark.parametrize(
    ("chains", "served"), [("31337", True), ("31337,base", False), ("base", False)]
)
async def test_the_demo_wallet_is_served_for_sandbox_chains_only(chains, served, start_agent):
    agent = await start_agent(WETINK_CHAINS=chains)
    site = Site(agent.http, (await agent.tool_context.page_origin()).origin, [], {})
    for page in ("/sign", "/connect"):
        assert ("/sandbox/" in (await agent.http.get(site.origin + page)).text) == served
    script = await agent.http.get(f"{site.origin}/sandbox/wallet.js")
    relayed = await site.post(RELAY, json.dumps({"chain_id": 31337, "method": "eth_accounts"}))
    assert script.status_code == relayed.status_code == (200 if served else 404)
