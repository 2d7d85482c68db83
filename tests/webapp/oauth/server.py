"""OAuth nodes in this process, which share a store and a public address."""

import httpx

from tests.support.agent import owned_by_task
from tests.support.members import ORIGIN, Member, site_in_process
from tests.support.oauth import App
from webapp.mcp_route import serving_mcp
from webapp.oauth.routes import add_oauth

# Where each node can be reached past the load balancer.
NODES = (ORIGIN, "http://127.0.0.1:8738")
CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}


class Server:
    @classmethod
    async def start(cls, stack, variables, nodes):
        self = cls()
        self._stack, self.sites = stack, {}
        public = variables.get("WETINK_PUBLIC_URL", ORIGIN)
        for at in NODES[:nodes]:
            site = self.sites[at] = await stack.enter_async_context(site_in_process(variables))
            admit = await add_oauth(site.app, site.context, public)
            serving = serving_mcp(site.app, site.tool_context, admit)
            await stack.enter_async_context(owned_by_task(serving))
        self.database, self.http = site.context.database, self.browser()
        return self

    def browser(self, address="127.0.0.1"):
        """With cookies of its own. `address` is only what the nodes take it to come from."""
        mounts = {
            at: httpx.ASGITransport(site.app, client=(address, 1))
            for at, site in self.sites.items()
        }
        http = httpx.AsyncClient(transport=mounts[ORIGIN], mounts=mounts)
        self._stack.push_async_callback(http.aclose)
        return http

    async def app(self, **changes):
        return await App(self.http, ORIGIN).register(**changes)

    async def connected(self, wallet, **changes):
        app = await self.app(**changes)
        return app, await app.tokens(wallet.address, wallet.sign_text)

    async def call(self, tokens, at=ORIGIN, tool="wallet_status", **arguments):
        headers = {"accept": "application/json, text/event-stream"}
        if tokens:
            headers["authorization"] = f"Bearer {tokens['access_token']}"
        body = CALL | {"params": {"name": tool, "arguments": arguments}}
        return await self.http.post(f"{at}/mcp", json=body, headers=headers)

    async def status(self, tokens):
        return (await self.call(tokens)).json()["result"]["structuredContent"]

    async def admits(self, tokens):
        """Every node must give the same answer."""
        [status] = {(await self.call(tokens, at)).status_code for at in self.sites}
        assert status in (200, 401)
        return status == 200

    async def console(self, tokens, wallet, *, signed_in=False):
        """A browser that has come by this app's link: a new one, or the one that signs in."""
        member = Member(None, self.http if signed_in else self.browser(), ORIGIN, wallet)
        await member.enter((await self.status(tokens))["console_url"])
        return member

    def wait(self, seconds):
        for site in self.sites.values():
            site.clock.ahead += seconds

    async def rows(self, table):
        return await self.database.read(lambda it: it.execute(table.select()).all())


def error(response):
    assert response.status_code in (400, 401), response.text
    return response.json()["error"]
