"""An agent whose watches are checked only when the test says so."""

import pytest

from planner.tools import watcher
from tests.support.inbox import open_inbox
from tests.support.stories import wait

# More than lies between two checks of a chain.
A_WHILE = 6 * 60


@pytest.fixture
def inbox():
    with open_inbox() as opened:
        yield opened


@pytest.fixture
def start_watching(start_agent, inbox, chain, monkeypatch):
    monkeypatch.setattr(watcher, "ROUND_SECONDS", 3600)

    async def start(**variables):
        agent = await start_agent(**{"WETINK_NOTIFY": inbox.url} | variables)
        own = watcher.Watcher(agent.tool_context, "wetink")

        async def after(seconds=A_WHILE):
            """The notices that a round sends once so much time has passed."""
            wait(agent, chain, seconds)
            await own.round()
            return inbox.take()

        async def watch(when=None, **arguments):
            return await agent.call("set_watch", when=when, **arguments)

        agent.after, agent.watch = after, watch
        return agent

    return start


@pytest.fixture
async def watching(start_watching):
    return await start_watching()
