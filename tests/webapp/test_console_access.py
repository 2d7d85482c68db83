"""The console answers only a browser that has come by a link, and shows both its cookie and key."""

from contextlib import aclosing
from http.cookies import SimpleCookie

import httpx
import pytest
from itsdangerous import URLSafeSerializer

from planner.config.settings import load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from planner.store.console_link import ConsoleTokens, console_token
from tests.support.hosting import API_KEY
from tests.support.portfolio import console_url
from webapp.console_access import ACCESS_SECONDS
from wetink.process import build_app

SECTIONS = ("waiting", "signed", "positions", "history", "vault", "earnings", "statement")


async def post(origin, route, body, cookie=""):
    async with httpx.AsyncClient(timeout=30) as http:
        headers = {"origin": origin, "cookie": cookie}
        return await http.post(f"{origin}/api/console/{route}", json=body, headers=headers)


async def enter(url):
    """The origin, the cookie and the key that a link earns."""
    origin, token = url[: url.rindex("/")], url.partition("#")[2]
    response = await post(origin, "enter", {"token": token})
    [cookie] = SimpleCookie(response.headers["set-cookie"]).values()
    return origin, cookie, response.json()["key"]


async def statuses(origin, cookie, key):
    found = set()
    for section in SECTIONS:
        vault = {"chain_id": 31337, "vault": "sbUSD"} if section == "vault" else {}
        response = await post(origin, section, {"key": key} | vault, cookie)
        found.add((response.status_code, response.json().get("code")))
    return found


LET_IN, KEPT_OUT = {(200, None)}, {(403, "no_access")}


async def test_the_console_s_link_or_a_signing_link_lets_a_browser_in(agent):
    url = await console_url(agent)
    assert len(url) < 80
    assert len(bytes.fromhex(url.partition("/#")[2])) == 16
    for link in (url, await agent.link(await agent.deposit())):
        origin, cookie, key = await enter(link)
        assert (cookie["httponly"], cookie["samesite"]) == (True, "strict")
        assert (cookie["path"], cookie["max-age"]) == ("/api/console", str(ACCESS_SECONDS))
        assert await statuses(origin, f"{cookie.key}={cookie.value}", key) == LET_IN

    connect = await agent.tool_context.context.connections.open()
    for token in ("", url[-32:-1], connect.nonce, key):
        refused = await post(origin, "enter", {"token": token})
        assert (refused.status_code, refused.headers.get("set-cookie")) == (404, None)
    page = await agent.http.get(url)
    assert "set-cookie" not in page.headers
    assert await agent.tool_context.context.owner() not in page.text


async def test_an_old_signing_link_lets_nobody_in(agent):
    origin, token = (await agent.link(await agent.deposit())).split("/sign#")
    agent.clock.ahead = 3 * 60 * 60
    assert (await post(origin, "enter", {"token": token})).status_code == 404


async def test_a_missing_forged_or_expired_cookie_and_a_cookie_alone(agent):
    origin, cookie, key = await enter(await console_url(agent))
    real, seal_key = (
        f"{cookie.key}={cookie.value}",
        await agent.tool_context.context.key_values.seal_key(),
    )
    forged = [
        "rubbish",
        URLSafeSerializer("another key", salt="console:cookie").dumps(2**40),
        URLSafeSerializer(seal_key, salt="another purpose").dumps(2**40),
    ]
    assert await statuses(origin, "", key) == KEPT_OUT
    for value in forged:
        assert await statuses(origin, f"{cookie.key}={value}", key) == KEPT_OUT
    # All that another server on this computer could have been sent.
    for guess in ("", cookie.value, cookie.key):
        assert await statuses(origin, real, guess) == KEPT_OUT

    agent.clock.ahead = ACCESS_SECONDS - 600
    assert await statuses(origin, real, key) == LET_IN
    agent.clock.ahead = ACCESS_SECONDS
    assert await statuses(origin, real, key) == KEPT_OUT


async def test_each_state_folder_has_its_own_lasting_link_and_cookie(start_agent, tmp_path):
    first, same = await start_agent(), await start_agent()
    other = await start_agent(WETINK_STATE_DIR=str(tmp_path / "other"))
    assert await console_url(first) == await console_url(same)
    _, cookie, key = await enter(await console_url(first))
    origin, others, _ = await enter(await console_url(other))
    assert cookie.key != others.key
    assert await statuses(origin, f"{others.key}={cookie.value}", key) == KEPT_OUT


async def test_revoking_ends_every_link_and_key_from_before(start_agent):
    agent, other = await start_agent(), await start_agent()
    links = [await console_url(agent), await agent.link(await agent.deposit())]
    entered = [await enter(link) for link in links]
    origin, cookie, key = entered[0]
    jar = f"{cookie.key}={cookie.value}"
    assert (await post(origin, "revoke-access", {"key": key})).status_code == 403
    assert (await post(origin, "revoke-access", {"key": key}, jar)).json() == {}

    for link, (_, _, old_key) in zip(links, entered, strict=True):
        assert (await post(origin, "enter", {"token": link.partition("#")[2]})).status_code == 404
        assert await statuses(origin, jar, old_key) == KEPT_OUT
    assert (await post(origin, "connect", {"key": key}, jar)).status_code == 403

    agent.clock.ahead = 1
    for link in (await console_url(other), await agent.link(await agent.deposit("5"))):
        _, cookie, key = await enter(link)
        assert await statuses(origin, f"{cookie.key}={cookie.value}", key) == LET_IN


async def test_released_links_last_until_revoked_and_each_revocation_is_new(agent, chain):
    tokens = ConsoleTokens(agent.tool_context.context.key_values, "a key")
    owners = (chain.owner, chain.stranger, None)
    released = [console_token("a key", owner) for owner in owners]
    assert [await tokens.current(owner) for owner in owners] == released
    await tokens.revoke(chain.owner, 0)
    first, *others = [await tokens.current(owner) for owner in owners]
    assert (first != released[0], others) == (True, released[1:])
    await tokens.revoke(chain.owner, 0)
    assert await tokens.current(chain.owner) not in (first, released[0])


@pytest.mark.parametrize("api_key", [API_KEY, ""], ids=["team", "strangers"])
async def test_a_hosted_console_is_revoked_for_its_owner_alone(environment, chain, api_key):
    variables = {"WETINK_API_KEY": api_key, "WETINK_OWNER": ""}
    async with aclosing(Context(load_settings(environment | variables).for_hosting())) as context:
        origin, seal_key = "http://127.0.0.1:8737", await context.seal_key()
        transport = httpx.ASGITransport(await build_app(context, Follower(context)))
        options = {"base_url": f"{origin}/api/console/", "headers": {"origin": origin}}
        async with httpx.AsyncClient(transport=transport, **options) as http:
            links = [{"token": console_token(seal_key, it)} for it in (chain.owner, chain.stranger)]
            keys = [(await http.post("enter", json=link)).json() for link in links]
            revoked = await http.post("revoke-access", json=keys[0])
            let_in = [(await http.post("waiting", json=key)).is_success for key in keys]
            entered = [(await http.post("enter", json=link)).is_success for link in links]
    # Among strangers anyone can ask for any console's link, so there is nothing to revoke.
    assert revoked.is_success == bool(api_key)
    assert let_in == entered == [not api_key, True]
