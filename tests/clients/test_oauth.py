"""Each of the makers' SDKs signs in through Chromium, against two nodes on PostgreSQL."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import psycopg
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult
from playwright.async_api import expect

from planner.store.grants import ACCESS_SECONDS
from sandbox.npm import node_modules, node_program
from tests.browser.pages import expect_confirmed, expect_drift
from tests.clients.test_typescript_sdk import SDK
from tests.support.agent import Agent
from tests.support.hosting import SECRET_KEY, hosted_node, load_balancer
from tests.support.members import ACCOUNTS
from tests.support.stories import spending, staked
from tests.wetink.command import started

SCRIPT = Path(__file__).with_name("sdk_oauth.cjs")
STEPS = ("/register", "/authorize", "/api/login/message", "/api/login/signed", "/token")


@asynccontextmanager
async def python_sdk(url, browse):
    async with (
        httpx2.AsyncClient(auth=BrowserAuth("Python SDK", open_url=browse), timeout=90) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        yield client


@asynccontextmanager
async def typescript_sdk(url, browse):
    variables = {"NODE_PATH": str(await asyncio.to_thread(node_modules, *SDK))}
    node = node_program("node", "run the TypeScript SDK")
    async with started(node, SCRIPT, url, environment=variables) as command:

        async def call_tool(*call):
            command.type(json.dumps(call))
            return CallToolResult.model_validate_json(await command.line())

        await browse(await command.line())
        yield SimpleNamespace(call_tool=call_tool)
        assert await command.finish() == 0, command.stderr


@pytest.mark.timeout(300)
@pytest.mark.parametrize("sdk", [python_sdk, typescript_sdk])
async def test_it_signs_in_refreshes_and_has_a_deposit_signed(
    sdk, environment, postgres, person, chain
):
    spent, database, pages = spending(chain), postgres.new_database(), []

    async def browse(url):
        pages.append(page := await person.open(url))
        await expect(page.locator("#client")).to_contain_text("SDK")
        await page.click("#sign-in")
        await page.wait_for_url("**/callback?*")

    async with AsyncExitStack() as stack:
        balancer = await stack.enter_async_context(load_balancer())
        variables = environment | ACCOUNTS | {"WETINK_DATABASE_URL": database}
        variables |= {"WETINK_PUBLIC_URL": balancer.origin, "WETINK_SECRET_KEY": SECRET_KEY}
        starts = (stack.enter_async_context(hosted_node(variables)) for _ in range(2))
        first, second = balancer.nodes = await asyncio.gather(*starts)
        balancer.pinned = dict(zip(STEPS, (first, second, first, second, first), strict=True))
        balancer.pinned["/mcp"] = second

        async with sdk(f"{balancer.origin}/mcp", browse) as client:
            agent = Agent(client, None)
            plan = await agent.deposit("1000")
            assert plan["owner"] == chain.owner
            steps = [(path.partition("?")[0], node) for node, path in balancer.served]
            assert set(steps) >= set(balancer.pinned.items())

            # An hour passes for the access token, and each node takes the other's part.
            with psycopg.connect(database) as store:
                store.execute(
                    "UPDATE oauth_grants SET issued_at = issued_at - %s", [ACCESS_SECONDS]
                )
            balancer.pinned = {"/token": second, "/mcp": first}
            page = await person.open(await agent.link(plan))
            await expect_drift(page, "none")
            await page.click("#sign")
            await expect_confirmed(page)
            done = await agent.outcome(plan)
        assert (second, "/token") in balancer.served
        await person.profile.close()

    assert (done["status"], len(pages)) == ("confirmed", 1)
    assert [each["hash"] for each in done["transactions"]] == person.wallet.sent
    assert spent() == 1000 * 10**6
    assert int(done["moved"][-1]["actual"]["raw"]) == staked(chain) > 0
    assert '"level": "error"' not in "".join(first.log + second.log)
