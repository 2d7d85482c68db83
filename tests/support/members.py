"""People with accounts on one server, and that server in this process."""

from contextlib import AsyncExitStack, aclosing, asynccontextmanager

import httpx
from eth_account import Account
from eth_account.messages import encode_defunct
from eth_utils import to_hex
from mcp import Client

from planner.config.settings import load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from planner.toolkit.page_origin import PageOrigin
from planner.toolkit.tool_context import ToolContext
from planner.tools.server import build_server
from tests.support.agent import Agent, Clock, owned_by_task
from wetink.process import build_app

ACCOUNTS = {"WETINK_OAUTH": "on", "WETINK_OWNER": ""}
ORIGIN = "http://127.0.0.1:8737"


class Key:
    """A wallet that signs by another implementation than Wetink's."""

    chain_id = 31337

    def __init__(self, chain=None, address=None):
        """With `chain`, it is one of that node's own accounts."""
        self._chain, self._key = chain, Account.create()
        self.address = address or self._key.address

    def sign_text(self, text):
        if self._chain:
            return self._chain.rpc("personal_sign", to_hex(text=text), self.address)
        return to_hex(self._key.sign_message(encode_defunct(text=text)).signature)


class Member(Agent):
    """Someone's agent, with the requests that their browser would make."""

    def __init__(self, client, http, origin, wallet):
        super().__init__(client, http)
        self.origin, self.wallet, self.address, self.key = origin, wallet, wallet.address, None

    async def post(self, path, **body):
        return await self.http.post(self.origin + path, json=body, headers={"origin": self.origin})

    async def enter(self, url=None):
        url = url or (await self.call("wallet_status"))["console_url"]
        entered = await self.post("/api/console/enter", token=url.partition("#")[2])
        self.key = entered.json()["key"]

    async def console(self, route, **body):
        if self.key is None:
            await self.enter()
        response = await self.post(f"/api/console/{route}", key=self.key, **body)
        self.key = response.json().get("key", self.key)
        return response

    async def wallets(self):
        return {it["name"]: it["address"] for it in (await self.call("wallet_status"))["wallets"]}

    async def nonce(self, name):
        return (await self.call("wallet_connect", name=name))["nonce"]

    async def signed(self, nonce, new, member=None):
        """The body of a request to join, or the first refusal on the way to it."""
        body = {"nonce": nonce}
        for role, wallet in (("new", new), ("member", member or self.wallet)):
            body[role] = {"address": wallet.address, "chain_id": wallet.chain_id}
            asked = await self.post("/api/connect/message", **body)
            if not asked.is_success:
                return asked
            body[role]["signature"] = wallet.sign_text(asked.json()["text"])
        return body

    async def join(self, new, name, member=None):
        body = await self.signed(await self.nonce(name), new, member)
        return await self.post("/api/connect/join", **body) if isinstance(body, dict) else body


class _InAccount:
    """Stands where the access token does on a real node."""

    def __init__(self, client, context, account):
        self._client, self._context, self._account = client, context, account

    async def call_tool(self, *call):
        with self._context.as_account(self._account):
            return await self._client.call_tool(*call)


class Site:
    def __init__(self, stack, tool_context, app, clock):
        self._stack, self.tool_context, self.app, self.clock = stack, tool_context, app, clock
        self.context, self._server = tool_context.context, build_server(tool_context)

    async def member(self, wallet):
        account = await self.context.accounts.sign_in(wallet.address, None)
        return await self.caller(account, wallet)

    async def caller(self, account, wallet):
        enter = self._stack.enter_async_context
        client = await enter(owned_by_task(Client(self._server)))
        http = await enter(httpx.AsyncClient(transport=httpx.ASGITransport(self.app)))
        member = Member(_InAccount(client, self.context, account), http, ORIGIN, wallet)
        member.account, member.clock = account, self.clock
        return member


@asynccontextmanager
async def site_in_process(environment):
    """Nothing runs in the background, so a test says when a round does."""

    async def page_origin():
        return PageOrigin(ORIGIN)

    settings, clock = load_settings(environment | ACCOUNTS).for_hosting(), Clock()
    async with aclosing(Context(settings, clock)) as context, AsyncExitStack() as stack:
        follower = Follower(context)
        app = await build_app(context, follower)
        yield Site(stack, ToolContext(context, follower, page_origin), app, clock)


def code(response):
    assert not response.is_success, response.text
    return response.json()["code"]
