"""Someone with every kind of link to a server, and so a sound body for each route."""

from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

import httpx
from mcp.types import Tool

from planner import registry
from planner.config.settings import load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from planner.toolkit.page_origin import PageOrigin
from planner.toolkit.tool_context import ToolContext
from tests.accounts.test_isolation import TOOLS
from tests.faults.routes.operations import TOOL
from tests.support.caller import Caller
from tests.support.hosting import API_KEY, SECRET_KEY
from tests.support.members import Key
from tests.support.oauth import REDIRECT, App, query_of
from webapp.guard import AUTHORIZE, MCP, REGISTER, REVOKE, TOKEN
from webapp.mcp_route import serving_mcp
from webapp.oauth.routes import add_oauth
from wetink.process import build_app

# No socket is opened: requests go straight to the app.
ORIGIN = "https://127.0.0.1:8737"
SERVERS = {
    "local": {},
    "keyed": {"WETINK_API_KEY": API_KEY, "WETINK_OWNER": ""},
    "accounts": {"WETINK_OAUTH": "on", "WETINK_OWNER": ""},
}
PAYEE = "0x" + "12" * 20
FIXED = {
    "/static": "sign/sign.js",
    MCP: {"jsonrpc": "2.0", "id": 1, "method": "prompts/get", "params": {"name": "checkup"}},
    REGISTER: {"client_name": "An app", "redirect_uris": [REDIRECT], "scope": "wetink"},
    "/sandbox/rpc": {
        "chain_id": 31337,
        "method": "eth_getTransactionCount",
        "params": [PAYEE, "latest"],
    },
    "/sandbox/solana": {"transaction": "AAAA"},
}


@asynccontextmanager
async def visiting(server, environment, wallet):
    """A server with every venue, in this process."""
    variables = {"WETINK_PUBLIC_URL": ORIGIN, "WETINK_SECRET_KEY": SECRET_KEY}
    variables |= {"WETINK_VENUES": ",".join(registry.BUILT_IN)} | SERVERS[server]
    settings = load_settings(environment | variables)
    if server != "local":
        settings = replace(settings.for_hosting(), rate_limit=10**7)

    async def page_origin():
        return PageOrigin(ORIGIN)

    async with aclosing(Context(settings)) as context:
        tool_context = ToolContext(context, Follower(context), page_origin)
        app = await build_app(context, tool_context.follower)
        admit = await add_oauth(app, context, ORIGIN) if settings.oauth else None
        headers = {"origin": ORIGIN, "accept": "application/json"}
        transport = httpx.ASGITransport(app)
        async with (
            serving_mcp(app, tool_context, admit),
            httpx.AsyncClient(transport=transport, base_url=ORIGIN, headers=headers) as http,
        ):
            visitor = Visitor(app, context, http, wallet)
            await visitor.arrive()
            yield visitor


class Visitor:
    def __init__(self, app, context, http, wallet):
        self.app, self.http, self._context, self._wallet = app, http, context, wallet
        # The OAuth routes are tried as someone else, so that the visitor's own grant lasts.
        self._client, self._guest = App(http, ORIGIN), Key()

    async def _rpc(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return (await self.http.post(MCP, json=request)).raise_for_status().json()["result"]

    async def _call(self, tool, **arguments):
        result = await self._rpc("tools/call", name=tool, arguments=arguments)
        assert not result["isError"], result
        return result["structuredContent"]

    async def arrive(self):
        """Leaves a plan whose wallet prompt is open, a group, a connect link and the console."""
        settings, owner, bearer = self._context.settings, self._wallet.address, API_KEY
        if settings.oauth:
            await self._client.register()
            own = await App(self.http, ORIGIN).register()
            bearer = (await own.tokens(owner, self._wallet.sign_text))["access_token"]
        self.http.headers["authorization"] = f"Bearer {bearer}"
        listed = (await self._rpc("tools/list"))["tools"]
        self.tools = {it["name"]: Tool.model_validate(it) for it in listed}
        named = {} if settings.links_wallets else {"owner": owner}
        plan, *others = [
            await self._call("prepare_deposit", chain=31337, vault="sbUSD", amount=it, **named)
            for it in ("10", "11", "12")
        ]
        group = await self._call("group_plans", plan_ids=[it["plan_id"] for it in others])
        self._group = group["url"].partition("#")[2]
        caller = Caller(self.http, plan["url"])
        consent = await caller.consent()
        opened = await caller.ok("open", **consent)
        entered = await self.http.post("/api/console/enter", json={"token": caller.token})
        if settings.oauth:
            nonce = (await self._call("wallet_connect", name="Spare"))["nonce"]
        else:
            nonce = (await self._context.connections.open()).nonce
        signing = {"address": Key().address, "chain_id": 31337, "signature": "0x" + "1b" * 65}
        self._values = {
            "token": caller.token,
            "key": entered.json()["key"],
            "nonce": nonce,
            **{name: opened[name] for name in ("attempt", "secret")},
            **{name: consent[name] for name in ("terms", "step")},
            **dict.fromkeys(("plan_id", "before"), plan["plan_id"]),
            **dict.fromkeys(("owner", "wallet", "trader"), owner),
            **dict.fromkeys(("market", "watch_id"), "1" * 32),
            "plan_ids": [it["plan_id"] for it in others],
            "hashes": ["0x" + "ab" * 32],
            **dict.fromkeys(("chain", "chain_id", "wallet_chain_id"), 31337),
            "vault": "sbUSD",
            "address": PAYEE,
            "label": "Mum",
            "name": "Ledger",
            "since": "7d",
            "hash": "0x" + "ab" * 32,
            "signature": signing["signature"],
            "state": "rejected",
            "id": "0" * 16,
            "ids": ["0" * 16],
            "paused": True,
            "page": "sign",
            "ticket": "a.b",
            "new": signing,
            "member": signing | {"address": owner},
        }

    async def sound_body(self, path, fields):
        """What works only once is new each time."""
        usual = {name: self._values[name] for name in fields if name in self._values}
        client, wallet = self._client, self._guest
        if path.startswith(TOOL):
            tool = self.tools[path.removeprefix(TOOL)]
            lacking = set(tool.input_schema.get("required", ())) - TOOLS[tool.name].keys()
            return {name: self._values[name] for name in sorted(lacking)} | TOOLS[tool.name]
        if path.startswith("/api/group/"):
            return usual | {"token": self._group}
        if path.startswith("/api/login/"):
            # Each sign-in leaves a cookie, and they would all be sent.
            for name in [it for it in self.http.cookies if it.startswith("wetink_login_")]:
                self.http.cookies.delete(name)
            page = await client.begin()
            if "signature" in fields:
                usual["signature"] = wallet.sign_text(await page.message(wallet.address))
            return usual | {"token": page.token}
        if path == AUTHORIZE:
            return query_of(client.authorize_url(resource=ORIGIN + MCP, scope="wetink"))
        if path == TOKEN:
            return {
                "grant_type": "authorization_code",
                "client_id": client.info["client_id"],
                "code": await client.code(wallet.address, wallet.sign_text),
                "code_verifier": client.verifier,
                "redirect_uri": REDIRECT,
                "resource": ORIGIN + MCP,
                "refresh_token": "a.b",
            }
        if path == REVOKE:
            tokens = await client.tokens(wallet.address, wallet.sign_text)
            named = {"client_id": client.info["client_id"], "client_secret": ""}
            return named | {"token": tokens["refresh_token"]}
        if path.startswith("/static/venues/"):
            return "console.js"
        return FIXED.get(path, usual)
