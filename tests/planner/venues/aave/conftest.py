import pytest

from sandbox.aave import Aave
from tests.support.worlds import restored


@pytest.fixture(scope="module")
def aave(world):
    """Deployed once for a module, and gone again before another module's tests."""
    with restored(world.chains[0]) as chain:
        yield Aave(chain)


@pytest.fixture
def environment(aave, environment, world, tmp_path):
    config = tmp_path / "aave.toml"
    config.write_text(aave.listed_in(world.config.read_text("utf-8")), "utf-8")
    return environment | {"WETINK_CONFIG": str(config)}
