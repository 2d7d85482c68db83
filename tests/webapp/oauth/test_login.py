"""A sign-in takes a signature of the server's own message, once, in the browser that began it."""

import asyncio
from datetime import datetime

import pytest

from planner.store import tables
from planner.store.logins import LOGIN_SECONDS
from tests.accounts.test_joining import SafeWallet
from tests.support.members import ORIGIN, Key, Member, code
from tests.support.oauth import REDIRECT, LoginPage, query_of
from tests.webapp.oauth.server import NODES


async def test_the_message_names_the_site_and_the_app(server, wallet):
    page = await (await server.app()).begin()
    assert await page.ok("view") == {"client": "Test app", "host": "app.example", "local": False}
    text = await page.message(wallet.address.lower(), 8453)
    *lines, nonce, issued, expires = text.split("\n")
    assert lines == [
        f"{ORIGIN} wants you to sign in with your Ethereum account:",
        wallet.address,
        "",
        "Let the app at app.example, which calls itself 'Test app', see my Wetink account and "
        "draft transactions for me to sign. This moves no money.",
        "",
        f"URI: {ORIGIN}/login",
        "Version: 1",
        "Chain ID: 8453",
    ]
    assert nonce.removeprefix("Nonce: ").isalnum()
    lasts = datetime.fromisoformat(expires.removeprefix("Expiration Time: "))
    lasts -= datetime.fromisoformat(issued.removeprefix("Issued At: "))
    assert lasts.total_seconds() == LOGIN_SECONDS

    answer = await page.ok("signed", signature=wallet.sign_text(text))
    back = query_of(answer["url"])
    assert answer["url"].startswith(f"{REDIRECT}?")
    assert back == {"code": back["code"], "state": "the app's state", "iss": ORIGIN}
    # With no agent to ask for a link, the person can still see what they have let in.
    person = Member(None, server.http, ORIGIN, wallet)
    person.key = answer["key"]
    assert [it["client"] for it in (await person.console("apps")).json()["apps"]] == ["Test app"]


async def test_no_other_signature_will_do(server, wallet):
    app = await server.app()
    page, earlier = await app.begin(), await app.begin()
    assert code(await page.post("signed", signature="0x")) == "bad_signature"
    text = await page.message(wallet.address)
    for signature in (
        wallet.sign_text(text.replace(ORIGIN, "wetink.example", 1)),
        wallet.sign_text(text.replace("app.example", "other.example")),
        wallet.sign_text(text.replace("Chain ID: 31337", "Chain ID: 1")),
        wallet.sign_text(await earlier.message(wallet.address)),
        Key().sign_text(text),
        "0x",
        "0x" + "00" * 65,
    ):
        assert code(await page.post("signed", signature=signature)) == "bad_signature"
    assert await server.rows(tables.oauth_grants) == await server.rows(tables.account_wallets) == []
    assert (await page.post("signed", signature=wallet.sign_text(text))).is_success


async def test_the_domain_is_not_the_one_that_the_request_names(server, wallet):
    page = await (await server.app()).begin()
    body = {"token": page.token, "address": wallet.address, "chain_id": 1}
    cookie = "; ".join(f"{name}={value}" for name, value in server.http.cookies.items())

    async def ask(host, origin):
        headers = {"host": host, "origin": origin, "cookie": cookie}
        return await server.http.post(f"{ORIGIN}/api/login/message", json=body, headers=headers)

    assert (await ask("localhost:1", "http://localhost:1")).json()["text"].startswith(ORIGIN)
    assert code(await ask("other.example", "https://other.example")) == "wrong_host"
    assert code(await ask("127.0.0.1:8737", "https://other.example")) == "wrong_origin"


async def test_a_signature_gives_one_code_even_on_two_nodes_at_once(cluster, wallet):
    page = await (await cluster.app()).begin()
    signature = wallet.sign_text(await page.message(wallet.address))
    tabs = [LoginPage(cluster.http, at, page.token) for at in NODES * 3]
    answers = await asyncio.gather(*(it.post("signed", signature=signature) for it in tabs))
    assert [code(it) for it in answers if not it.is_success] == ["link_expired"] * 5
    assert code(await page.post("signed", signature=signature)) == "link_expired"
    assert len(await cluster.rows(tables.oauth_grants)) == 1


async def test_it_ends_when_it_is_declined_or_its_time_runs_out(server, wallet):
    app = await server.app()
    declined, late = await app.begin(), await app.begin()
    signatures = [wallet.sign_text(await it.message(wallet.address)) for it in (declined, late)]
    back = query_of((await declined.ok("decline"))["url"])
    assert back == {"error": "access_denied", "state": "the app's state", "iss": ORIGIN}
    assert code(await declined.post("signed", signature=signatures[0])) == "link_expired"
    server.wait(LOGIN_SECONDS)
    assert code(await late.post("signed", signature=signatures[1])) == "link_expired"
    assert await server.rows(tables.oauth_grants) == []


async def test_its_link_is_no_use_in_another_browser(server, wallet):
    app = await server.app()
    page = await app.begin()
    signature = wallet.sign_text(await page.message(wallet.address))
    other = await LoginPage.open(server.browser(), app.authorize_url())
    other.token = page.token
    for route, body in {
        "view": {},
        "message": {"address": wallet.address, "chain_id": 1},
        "signed": {"signature": signature},
        "decline": {},
    }.items():
        assert code(await other.post(route, **body)) == "no_access"


@pytest.mark.parametrize("chain_id", [0, -1, 2**53, "1", None])
async def test_a_chain_id_must_be_one(server, wallet, chain_id):
    page = await (await server.app()).begin()
    asked = await page.post("message", address=wallet.address, chain_id=chain_id)
    assert code(asked) == "bad_request"


async def test_a_safe_signs_in_with_enough_signers_on_its_own_chain(server, chain):
    app, safe = await server.app(), SafeWallet(chain)
    page = await app.begin()
    elsewhere = safe.sign_text(await page.message(safe.address, 1))
    assert "no such wallet" in (await page.post("signed", signature=elsewhere)).json()["message"]
    safe.signers = 1
    too_few = safe.sign_text(await page.message(safe.address))
    assert code(await page.post("signed", signature=too_few)) == "bad_signature"
    safe.signers = 2
    back = await page.sign_in(safe.address, safe.sign_text)
    tokens = (await app.exchange(query_of(back)["code"])).json()
    assert (await server.status(tokens))["owner"] == safe.address
