import pytest


@pytest.fixture
def with_policy(bridge_world, start_bridge_agent, tmp_path):
    """Starts an agent whose config has these lines as its policy."""

    def start(lines, **variables):
        config = tmp_path / "policy.toml"
        config.write_text(f"{bridge_world.config.read_text('utf-8')}\n[policy]\n{lines}\n", "utf-8")
        return start_bridge_agent(WETINK_CONFIG=str(config), **variables)

    return start
