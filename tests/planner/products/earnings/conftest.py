import pytest

from tests.support.coin_prices import price_service, priced_config
from tests.support.public_node import keep_state, limit_logs


@pytest.fixture
def prices(chain):
    with price_service(chain) as service:
        yield service


@pytest.fixture
def node(new_proxy, chain):
    """A public node: no old state, and few blocks of logs at once."""
    proxy = new_proxy()
    keep_state(proxy, chain, blocks=50)
    limit_logs(proxy, 100)
    return proxy


@pytest.fixture
def variables(world, tmp_path, prices, node):
    config = priced_config(world.config, tmp_path, prices.url)
    return {"WETINK_CONFIG": config, "WETINK_RPC_31337": node.url}


@pytest.fixture
async def saver(start_agent, variables):
    return await start_agent(**variables)
