"""Codes work once, refresh tokens rotate, and a revoked grant is gone from every node."""

import asyncio

import httpx
import pytest

from planner.store import grants, tables
from planner.store.console_link import ConsoleTokens
from planner.store.grants import (
    ACCESS_SECONDS,
    CODE_SECONDS,
    LONGEST_SECONDS,
    REPEAT_SECONDS,
    UNUSED_SECONDS,
    Grants,
)
from planner.store.wallets import Wallets
from tests.support.hosting import SECRET_KEY, hosted_node, remote_agent
from tests.support.members import ACCOUNTS, ORIGIN, Key, code
from tests.support.oauth import App, query_of
from tests.webapp.oauth.server import NODES, error

OTHER = NODES[1]


async def test_a_code_works_once_and_a_second_use_revokes_what_it_gave(cluster, wallet):
    app = await cluster.app()
    given = await app.code(wallet.address, wallet.sign_text)
    tokens = (await app.exchange(given, at=OTHER)).json()
    assert (await cluster.status(tokens))["owner"] == wallet.address
    assert error(await app.exchange(given)) == "invalid_grant"
    assert not await cluster.admits(tokens)
    assert error(await app.refresh(tokens)) == "invalid_grant"

    given = await app.code(wallet.address, wallet.sign_text)
    answers = await asyncio.gather(*(app.exchange(given, at=at) for at in NODES * 4))
    [tokens] = [it.json() for it in answers if it.is_success]
    assert {error(it) for it in answers if not it.is_success} == {"invalid_grant"}
    assert not await cluster.admits(tokens)


async def test_a_code_needs_its_own_verifier_redirect_resource_and_client(server, wallet):
    app, other = await server.app(), await server.app()
    given = await app.code(wallet.address, wallet.sign_text)
    for changes, refusal in (
        ({"code_verifier": other.verifier}, "invalid_grant"),
        ({"code_verifier": None}, "invalid_request"),
        ({"redirect_uri": "https://app.example/other"}, "invalid_request"),
        ({"redirect_uri": None}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"resource": "no URL"}, "invalid_target"),
        ({"client_id": other.info["client_id"]}, "invalid_grant"),
        ({"client_id": "\0"}, "invalid_client"),
    ):
        assert error(await app.exchange(given, **changes)) == refusal, changes
    assert not await server.admits({"access_token": given})

    # Whoever saw the code but lacks the verifier has not spoilt it.
    tokens = (await app.exchange(given, resource=f"{ORIGIN}/mcp")).json()
    assert await server.admits(tokens)
    assert error(await other.refresh(tokens)) == "invalid_grant"
    assert error(await app.refresh(tokens, resource="https://other.example")) == "invalid_target"
    assert not await server.admits({"access_token": tokens["refresh_token"]})
    assert error(await app.refresh({"refresh_token": tokens["access_token"]})) == "invalid_grant"
    assert await server.admits(tokens)


async def test_a_server_at_another_address_on_the_same_store_takes_none(start_server, wallet):
    ours = await start_server()
    theirs = await start_server(WETINK_PUBLIC_URL="https://other.example")
    app, tokens = await ours.connected(wallet)
    assert (await ours.admits(tokens), await theirs.admits(tokens)) == (True, False)
    app.http = theirs.http
    assert error(await app.refresh(tokens)) == "invalid_grant"


async def test_a_new_secret_key_ends_only_the_clients_that_had_a_secret(start_server, wallet):
    old, new = await start_server(), await start_server(WETINK_SECRET_KEY=SECRET_KEY)
    for method, status in (("none", 200), ("client_secret_post", 401)):
        app, tokens = await old.connected(wallet, token_endpoint_auth_method=method)
        assert await new.admits(tokens)
        app.http = new.http
        assert (await app.refresh(tokens)).status_code == status


async def test_a_refresh_token_rotates_and_an_old_one_revokes_the_grant(cluster, wallet):
    app, first = await cluster.connected(wallet)
    # A client may refresh once for each call that it has in flight.
    answers = await asyncio.gather(*(app.refresh(first, at=at) for at in NODES * 2))
    second = answers[0].json()
    assert [it.json() for it in answers] == [second] * 4
    assert second["refresh_token"] != first["refresh_token"]
    assert (await cluster.admits(first), await cluster.admits(second)) == (False, True)

    cluster.wait(REPEAT_SECONDS + 1)
    assert error(await app.refresh(first, at=OTHER)) == "invalid_grant"
    assert not await cluster.admits(second)
    assert error(await app.refresh(second)) == "invalid_grant"


async def test_a_token_from_two_rotations_ago_has_no_grace(server, wallet):
    app, first = await server.connected(wallet)
    third = (await app.refresh((await app.refresh(first)).json())).json()
    assert await server.admits(third)
    assert error(await app.refresh(first)) == "invalid_grant"
    assert not await server.admits(third)


async def test_each_has_its_lifetime(server, wallet):
    app, tokens = await server.connected(wallet)
    idle_app, idle = await server.connected(wallet)
    given = await app.code(wallet.address, wallet.sign_text)
    server.wait(CODE_SECONDS)
    assert error(await app.exchange(given)) == "invalid_grant"
    assert await server.admits(tokens)
    server.wait(ACCESS_SECONDS - CODE_SECONDS)
    assert not await server.admits(tokens)

    for _ in range(LONGEST_SECONDS // UNUSED_SECONDS):
        server.wait(UNUSED_SECONDS - 2 * ACCESS_SECONDS)
        tokens = (await app.refresh(tokens)).json()
        assert await server.admits(tokens)
    assert error(await idle_app.refresh(idle)) == "invalid_grant"
    await Grants(server.database).prune()
    assert len(await server.rows(tables.oauth_grants)) == 1
    server.wait(6 * ACCESS_SECONDS)
    assert error(await app.refresh(tokens)) == "invalid_grant"


async def test_disconnecting_in_the_console_holds_on_both_nodes(cluster, wallet):
    stranger = await cluster.console((await cluster.connected(other := Key()))[1], other)
    _, kept = await cluster.connected(wallet, client_name="Kept")
    app, tokens = await cluster.connected(wallet, client_name="Dropped")
    link = (await cluster.status(tokens))["console_url"]
    person = await cluster.console(tokens, wallet, signed_in=True)
    snoop = await cluster.console(tokens, wallet)
    dropped, _ = listed = (await person.console("apps")).json()["apps"]
    assert [(it["client"], it["host"], it["wallet"]) for it in listed] == [
        ("Dropped", "app.example", wallet.address),
        ("Kept", "app.example", wallet.address),
    ]

    assert code(await stranger.console("apps/disconnect", id=dropped["id"])) == "unknown_app"
    assert await cluster.admits(tokens)

    person.key = (await person.console("apps/disconnect", id=dropped["id"])).json()["key"]
    assert (await cluster.admits(tokens), await cluster.admits(kept)) == (False, True)
    assert error(await app.refresh(tokens, at=OTHER)) == "invalid_grant"
    assert [it["client"] for it in (await person.console("apps")).json()["apps"]] == ["Kept"]
    # The app was told the console's link, and that must not outlast its tokens.
    snoop.origin = OTHER
    assert code(await snoop.console("apps")) == "no_access"
    entering = await snoop.post("/api/console/enter", token=link.partition("#")[2])
    assert code(entering) == "unknown_link"


@pytest.mark.parametrize(("meanwhile", "status"), [("disconnect", 401), ("refresh", 200)])
async def test_a_call_under_way_is_not_answered_once_its_grant_has_ended(
    server, wallet, meanwhile, status
):
    app, tokens = await server.connected(wallet)
    person = await server.console(tokens, wallet)
    nonce = (await person.console("connect", name="Spare")).json()["nonce"]
    waiting = asyncio.create_task(server.call(tokens, tool="wallet_await_connection", nonce=nonce))
    while not (len(server.database.changes) or waiting.done()):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    if meanwhile == "disconnect":
        [listed] = (await person.console("apps")).json()["apps"]
        assert (await person.console("apps/disconnect", id=listed["id"])).is_success
    else:
        assert (await app.refresh(tokens)).is_success
    spare = Key()
    assert (await person.post("/api/connect/join", **await person.signed(nonce, spare))).is_success
    answer = await waiting
    assert (answer.status_code, spare.address in answer.text) == (status, status == 200)


@pytest.mark.parametrize("how", ["revoke", "code", "refresh", "console", "lapse", "room"])
async def test_an_app_whose_grant_ends_keeps_no_console(server, wallet, monkeypatch, how):
    app = await server.app()
    given = await app.code(wallet.address, wallet.sign_text)
    first = (await app.exchange(given)).json()
    tokens = (await app.refresh(first)).json()
    link = (await server.status(tokens))["console_url"]
    kept = await server.console(tokens, wallet)
    [listed] = (await kept.console("apps")).json()["apps"]
    server.wait(UNUSED_SECONDS - 60 if how == "lapse" else REPEAT_SECONDS + 1)
    # Its cookie and key would otherwise run out with the grant.
    await kept.enter(link)
    stranger = await server.console((await server.connected(other := Key()))[1], other)
    server.wait(60 if how == "lapse" else 0)
    old = kept.key
    monkeypatch.setattr(grants, "MOST_GRANTS", 1)
    await {
        "revoke": lambda: app.post("revoke", token=tokens["access_token"]),
        "code": lambda: app.exchange(given),
        "refresh": lambda: app.refresh(first),
        "console": lambda: kept.console("apps/disconnect", id=listed["id"]),
        "lapse": Grants(server.database).prune,
        "room": lambda: server.connected(wallet),
    }[how]()
    assert kept.key == (None if how == "console" else old)
    assert code(await kept.post("/api/console/apps", key=old)) == "no_access"
    assert (await stranger.console("apps")).is_success


async def test_a_browser_that_signed_in_stays_in_when_it_removes_another_wallet(server, wallet):
    assert (await (await server.sites[ORIGIN].member(wallet)).join(Key(), "Phone")).is_success
    person = await server.console((await server.connected(wallet))[1], wallet, signed_in=True)
    old = person.key
    new = (await person.console("remove-wallet", wallet="Phone")).json()["key"]
    assert (await person.post("/api/console/apps", key=new)).is_success
    assert code(await person.post("/api/console/apps", key=old)) == "no_access"


async def test_a_sign_in_that_no_app_finished_leaves_the_console_open(server, wallet):
    person = await server.console((await server.connected(wallet))[1], wallet)
    await (await server.app()).code(wallet.address, wallet.sign_text)
    server.wait(CODE_SECONDS + 1)
    await Grants(server.database).prune()
    assert len(await server.rows(tables.oauth_grants)) == 1
    assert (await person.console("apps")).is_success


async def test_a_sign_in_outlasts_a_grant_that_ends_meanwhile(server, wallet, monkeypatch):
    app, tokens = await server.connected(wallet)
    current = ConsoleTokens.current

    async def then_revoked(*arguments):
        token = await current(*arguments)
        await app.post("revoke", token=tokens["access_token"])
        return token

    monkeypatch.setattr(ConsoleTokens, "current", then_revoked)
    _, new = await server.connected(wallet)
    assert (await server.admits(tokens), await server.admits(new)) == (False, True)


async def test_a_wallet_that_is_removed_as_it_signs_in_gets_no_key(server, wallet, monkeypatch):
    site, phone, create = server.sites[ORIGIN], Key(), Grants.create
    assert (await (await site.member(wallet)).join(phone, "Phone")).is_success

    async def then_removed(*arguments):
        created = await create(*arguments)
        await Wallets(server.database).remove("Phone")
        return created

    monkeypatch.setattr(Grants, "create", then_removed)
    page = await (await server.app()).begin()
    answer = await page.post("signed", signature=phone.sign_text(await page.message(phone.address)))
    assert (answer.is_client_error, "key" in answer.json()) == (True, False)


async def test_a_sign_in_to_another_account_earns_no_key_to_this_one(server, wallet):
    await server.connected(wallet)
    _, tokens = await server.connected(wallet)
    await server.connected(other := Key())
    snoop = await server.console(tokens, other, signed_in=True)
    listed, _ = (await snoop.console("apps")).json()["apps"]
    assert (await snoop.console("apps/disconnect", id=listed["id"])).json() == {"key": None}


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
async def test_a_client_can_revoke_its_own_grant_and_no_other(server, wallet, kind):
    (app, tokens), other = await server.connected(wallet), await server.app()
    assert (await other.post("revoke", token=tokens[kind])).is_success
    assert await server.admits(tokens)
    assert (await app.post("revoke", token=tokens[kind])).is_success
    assert not await server.admits(tokens)
    assert error(await app.refresh(tokens)) == "invalid_grant"


async def test_an_account_s_least_used_grant_makes_room(server, wallet, monkeypatch):
    monkeypatch.setattr(grants, "MOST_GRANTS", 2)
    _, strangers = await server.connected(Key())
    (app, used), (_, unused) = await server.connected(wallet), await server.connected(wallet)
    server.wait(60)
    used = (await app.refresh(used)).json()
    _, newest = await server.connected(wallet)
    admitted = [await server.admits(it) for it in (strangers, used, unused, newest)]
    assert admitted == [True, True, False, True]


async def test_no_secret_is_stored_or_logged(environment, wallet, tmp_path):
    store = {"WETINK_DATABASE_URL": f"sqlite:///{tmp_path / 'oauth.db'}"}
    async with hosted_node(environment | ACCOUNTS | store) as node, httpx.AsyncClient() as http:
        app = await App(http, node.origin).register(token_endpoint_auth_method=None)
        page, unfinished = await app.begin(), await app.begin()
        given = query_of(await page.sign_in(wallet.address, wallet.sign_text))["code"]
        assert error(await app.exchange(given, code_verifier=None)) == "invalid_request"
        first = (await app.exchange(given)).json()
        second = (await app.refresh(first)).json()
        async with remote_agent(node.origin, second["access_token"]) as agent:
            assert (await agent.call("wallet_status"))["owner"] == wallet.address
        await http.get(f"{node.origin}/mcp", params=second)
        assert await node.stop() == 0

    secrets = [given, app.verifier, app.info["client_secret"], page.token, unfinished.token]
    secrets += http.cookies.values()
    for tokens in (first, second):
        secrets += [tokens["access_token"], *tokens["refresh_token"].split(".")]
    stored = b"".join(it.read_bytes() for it in tmp_path.glob("oauth.db*")).decode("latin-1")
    logged = "".join(node.log)
    assert app.info["client_id"] in stored
    assert '"route": "/token", "status": 200' in logged
    assert [it for it in secrets if it in stored + logged] == []
    assert wallet.address not in logged
