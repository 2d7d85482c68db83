from contextlib import AsyncExitStack

import pytest

from tests.support.members import Key, site_in_process


@pytest.fixture
async def open_site(environment):
    """Those of one test share their store, as nodes do. Keywords override the variables."""
    async with AsyncExitStack() as stack:
        yield lambda **more: stack.enter_async_context(site_in_process(environment | more))


@pytest.fixture
async def site(open_site):
    return await open_site()


@pytest.fixture
def ann_s(chain):
    return Key(chain, chain.owner)


@pytest.fixture
def bob_s(chain):
    chain.fund(chain.stranger)
    return Key(chain, chain.stranger)
