"""What a client can discover, register and ask for, and what a flood of them can do."""

import httpx

from planner.store import logins, tables
from planner.store.logins import IDLE_CLIENT_SECONDS, Logins
from tests.support.hosting import API_KEY, hosted_node
from tests.support.members import ORIGIN, Key, code
from tests.support.oauth import REDIRECT, App, query_of
from tests.webapp.oauth.server import error
from webapp.guard import FORM, JSON, MOST_BODY_BYTES, OAUTH_BODIES

METADATA = "/.well-known/oauth-authorization-server"


async def test_a_refusal_leads_to_the_metadata(server):
    refused = await server.call(None)
    assert refused.status_code == 401
    url = refused.headers["www-authenticate"].split('resource_metadata="')[1].split('"')[0]
    resource = (await server.http.get(url)).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{ORIGIN}/mcp", [ORIGIN])
    issuer = (await server.http.get(ORIGIN + METADATA)).json()
    assert (issuer["issuer"], issuer["code_challenge_methods_supported"]) == (ORIGIN, ["S256"])
    assert not await server.admits({"access_token": "a guess"})


async def test_a_keyed_server_has_none_of_it(environment):
    keyed = environment | {"WETINK_API_KEY": API_KEY}
    async with hosted_node(keyed) as node, httpx.AsyncClient(base_url=node.origin) as http:
        for path in (METADATA, "/.well-known/oauth-protected-resource/mcp", "/authorize", "/login"):
            assert code(await http.get(path)) == "not_found"
        for path in OAUTH_BODIES:
            assert code(await http.post(path, json={})) == "wrong_origin"
        assert (await http.post("/mcp", json={})).headers["www-authenticate"] == "Bearer"


async def test_the_guard_still_covers_the_routes_that_clients_post_to(server):
    for path, kind in OAUTH_BODIES.items():

        async def post(body=b"", url=ORIGIN + path, usual=kind, **headers):
            headers = {"content-type": headers.pop("kind", usual)} | headers
            return await server.http.post(url, content=body, headers=headers)

        assert code(await post(origin="https://other.example")) == "wrong_origin"
        assert code(await post(host="other.example")) == "wrong_host"
        assert code(await post(kind=JSON if kind == FORM else FORM)) == "wrong_content_type"
        assert code(await post(b"x" * (MOST_BODY_BYTES + 1))) == "too_large"
        for body in (b"", b"\xff\xfe", b"[]", b"a=1&" * 2000, b"client_id=%00%ff", b"[" * 9000):
            assert (await post(body)).status_code in (400, 401), (path, body[:20])


async def test_only_https_and_loopback_can_be_registered(server):
    app = App(server.http, ORIGIN)
    for uris in (
        ["http://app.example/callback"],
        ["http://127.0.0.1.app.example/"],
        ["javascript:alert(1)"],
        ["myapp://callback"],
        ["https://trusted.example@app.example/"],
        ["https://app.example/#fragment"],
        ["https://it's.example/"],
        [REDIRECT + "x" * 512],
        [f"{REDIRECT}/{it}" for it in range(11)],
        None,
    ):
        assert error(await app.try_to_register(redirect_uris=uris)) == "invalid_redirect_uri", uris
    assert await server.rows(tables.oauth_clients) == []


async def test_a_client_that_also_lists_its_own_scheme_signs_in_without_it(server, wallet):
    usable = ["http://localhost:8787/callback", "https://app.example/agents/callback"]
    unusable = ["myapp://vendor.mcp/oauth/callback", "javascript:alert(1)"]
    app = await server.app(redirect_uris=[*unusable, *usable])
    assert app.info["redirect_uris"] == usable
    for uri in unusable:
        assert (await server.http.get(app.authorize_url(redirect_uri=uri))).status_code == 400
    assert await server.admits(await app.tokens(wallet.address, wallet.sign_text))


async def test_a_bad_request_to_authorize_sends_the_browser_nowhere(server):
    app = await server.app()
    for changes in (
        {"redirect_uri": f"{REDIRECT}/more"},
        {"redirect_uri": "https://app.example:8443/callback"},
        {"redirect_uri": "https://other.example/<script>"},
        {"client_id": "<script>"},
        {"resource": "https://other.example/mcp"},
        {"code_challenge": None},
        {"code_challenge": "short"},
        {"code_challenge_method": "plain"},
        {"response_type": "token"},
        {"state": "x" * 2049},
    ):
        refused = await server.http.get(app.authorize_url(**changes))
        assert (refused.status_code, refused.headers.get("location")) == (400, None), changes
        assert "This sign-in cannot begin" in refused.text
        assert "<script>" not in refused.text
    assert await server.rows(tables.oauth_logins) == []


async def test_a_loopback_redirect_may_change_its_port_and_nothing_else(server, wallet):
    app = await server.app(redirect_uris=["http://localhost:1000/callback"])
    for other in ("http://localhost:2000/other", "http://127.0.0.1:1000/callback"):
        assert (await server.http.get(app.authorize_url(redirect_uri=other))).status_code == 400
    app.redirect = "http://localhost:2000/callback"
    page = await app.begin(scope="openid offline_access")
    assert "the app on this device" in await page.message(wallet.address)
    back = await page.sign_in(wallet.address, wallet.sign_text)
    assert back.startswith(app.redirect)
    assert await server.admits((await app.exchange(query_of(back)["code"])).json())


async def test_a_client_with_a_secret_must_show_it(server, wallet):
    app, other = [await server.app(token_endpoint_auth_method=None) for _ in range(2)]
    given = await app.code(wallet.address, wallet.sign_text)
    for secret in (None, other.info["client_secret"]):
        assert error(await app.exchange(given, client_secret=secret)) == "invalid_client"
    assert await server.admits((await app.exchange(given)).json())


async def test_a_name_cannot_add_to_the_message_or_pass_for_a_host(server, wallet):
    for name, shown in {
        "Bank', is safe.\nURI: https://bank.example": "Bank, is safe URI",
        "<b>Café</b>\u202e\0": "Cafe",
        "bank.example": "bank example",
        "x" * 5000: "x" * 39 + "...",
        None: "unnamed",
    }.items():
        app = await server.app(client_name=name, redirect_uris=["https://аpp.example/"])  # noqa: RUF001
        page = await app.begin()
        view = await page.ok("view")
        assert (view["client"], view["host"]) == (shown, "xn--pp-6kc.example")
        assert len((await page.message(wallet.address)).split("\n")) == 11


async def test_a_flood_is_capped_and_locks_nobody_out(cluster, wallet, monkeypatch):
    monkeypatch.setattr(logins, "MOST_IDLE_CLIENTS", 3)
    monkeypatch.setattr(logins, "MOST_LOGINS", 3)
    app, tokens = await cluster.connected(wallet)
    idle = await cluster.app()
    for _ in range(6):
        await (await cluster.app()).begin()
    assert len(await cluster.rows(tables.oauth_clients)) == 1 + 3
    assert len(await cluster.rows(tables.oauth_logins)) == 3
    # This is the answer on which a client registers again.
    assert error(await idle.exchange("any")) == "invalid_client"
    assert await cluster.admits((await cluster.connected(Key()))[1])

    cluster.wait(IDLE_CLIENT_SECONDS // 2)
    tokens = (await app.refresh(tokens)).json()
    cluster.wait(IDLE_CLIENT_SECONDS // 2 + 60)
    await Logins(cluster.database).prune()
    assert len(await cluster.rows(tables.oauth_clients)) == 2
    assert await cluster.rows(tables.oauth_logins) == []
    assert await cluster.admits((await app.refresh(tokens)).json())


async def test_one_address_or_account_uses_up_only_its_own_rate(start_server, wallet):
    server = await start_server(WETINK_RATE_LIMIT="20")
    app, tokens = await server.connected(wallet)
    assert code(await app.try_to_register()) == "rate_limited"
    assert code(await server.http.get(app.authorize_url())) == "rate_limited"
    tokens = (await app.refresh(tokens)).json()

    other, elsewhere = Key(), await App(server.browser("127.0.0.2"), ORIGIN).register()
    others = await elsewhere.tokens(other.address, other.sign_text)
    statuses = [(await server.call(tokens)).status_code for _ in range(21)]
    assert statuses == [200] * 20 + [429]
    assert await server.admits(others)
