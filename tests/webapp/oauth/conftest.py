from contextlib import AsyncExitStack

import pytest

from tests.support.members import Key
from tests.webapp.oauth.server import Server


@pytest.fixture
async def start_server(environment):
    """Keywords override the variables."""
    async with AsyncExitStack() as stack:
        yield lambda nodes=1, **more: Server.start(stack, environment | more, nodes)


@pytest.fixture
async def server(start_server):
    return await start_server()


@pytest.fixture
async def cluster(start_server, database_url):
    return await start_server(2, WETINK_DATABASE_URL=database_url or "")


@pytest.fixture
def wallet():
    return Key()
