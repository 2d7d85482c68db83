"""One conversation, counted: calls and tokens for the agent, links and prompts for the user."""

import asyncio
from collections.abc import Sequence
from typing import Any

from sandbox.world import LocalChain
from tests.planner.venues.polymarket.stories import sign_next
from tests.support.agent import Agent
from tests.support.caller import Caller
from tests.support.groups import overview

BYTES_PER_TOKEN = 4
PATIENCE_SECONDS = 300
LOOK_SECONDS = 0.25

Result = dict[str, Any]


class Chat:
    def __init__(self, agent: Agent, chains: Sequence[LocalChain]) -> None:
        self._agent = agent
        self._chains = {chain.chain_id: chain for chain in chains}
        # Each call's tool, and the bytes of its result.
        self.calls: list[tuple[str, int]] = []
        self.links = 0
        self.prompts = 0

    @property
    def tokens(self) -> int:
        return sum(size for _, size in self.calls) // BYTES_PER_TOKEN

    async def call(self, tool: str, **arguments: object) -> Result:
        result = await self._agent.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        # How often a wait times out depends on the person and the bridge, and not on Wetink.
        if result.structured_content.get("outcome") != "pending":
            self.calls.append((tool, sum(len(part.text.encode()) for part in result.content)))
        return result.structured_content

    async def finish(self, plan: Result) -> Result:
        """The user signs at the link of a plan or a group while the agent waits for its report."""
        assert plan["url"], plan["warnings"]
        self.links += 1
        async with asyncio.timeout(PATIENCE_SECONDS), asyncio.TaskGroup() as tasks:
            waiting = tasks.create_task(self._wait(plan))
            for url in await self._pages(plan):
                await self._sign(Caller(self._agent.http, url))
        return waiting.result()

    async def _wait(self, plan: Result) -> Result:
        report = {"outcome": "pending"}
        while report["outcome"] == "pending":
            report = await self.call("await_signature", plan_id=plan["plan_id"])
        assert report["status"] == "confirmed", report
        return report

    async def _pages(self, plan: Result) -> list[str]:
        origin, is_group, _ = plan["url"].partition("/group#")
        if not is_group:
            return [plan["url"]]
        members = (await overview(self._agent, plan))["members"]
        return [f"{origin}/sign#{member['token']}" for member in members]

    async def _sign(self, page: Caller) -> None:
        while (view := await page.view())["status"] != "confirmed":
            if view["signable"] and view["next_step"]:
                assert view["terms"], (view["message"], view["drift"], view["warnings"])
                await sign_next(page, self._chains[view["chain"]["id"]])
                self.prompts += 1
            else:
                await asyncio.sleep(LOOK_SECONDS)
