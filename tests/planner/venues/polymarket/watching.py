"""An agent on the stand-in Polymarket whose watches are checked only when the test says so."""

import asyncio
from contextlib import asynccontextmanager

from planner.tools.watcher import Watcher
from tests.planner.venues.polymarket.stories import funded


@asynccontextmanager
async def rounds(agent, inbox):
    watcher = Watcher(agent.tool_context, "wetink")

    async def after(seconds=0):
        """The notices that a round sends once so much time has passed."""
        agent.clock.ahead += seconds
        await watcher.round()
        return inbox.take()

    try:
        yield after
    finally:
        await watcher.aclose()


def holding(polymarket, shares=80, market="rain", outcome="Yes"):
    wallet = funded(polymarket, 50)
    polymarket.levers.give_shares(wallet, market, outcome, shares)
    return wallet


async def until(is_so, seconds=20):
    async with asyncio.timeout(seconds):
        while not (found := is_so()):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return found
