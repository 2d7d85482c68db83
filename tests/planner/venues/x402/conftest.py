import pytest

from tests.support.sellers import start_seller


@pytest.fixture
def seller(chain):
    with start_seller(chain) as started:
        yield started


@pytest.fixture
def start_buyer(start_agent, seller, world, tmp_path):
    """Those of one test share their state, so a second is another process."""
    return lambda policy="", **variables: start_agent(
        **seller.config(world.config, tmp_path, policy) | variables
    )


@pytest.fixture
async def buyer(start_buyer):
    return await start_buyer()
