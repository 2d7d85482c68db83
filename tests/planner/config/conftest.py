import pytest

from tests.planner.config.editing import ConfigFile


@pytest.fixture
def config(world, tmp_path):
    return ConfigFile(world, tmp_path / "shared.toml").write()


@pytest.fixture
def other_config(world, tmp_path):
    return ConfigFile(world, tmp_path / "other.toml").write()


@pytest.fixture
def default_config(world, tmp_path, monkeypatch):
    """At the path that is used without WETINK_CONFIG. It is not yet written."""
    path = tmp_path / "home" / "wetink" / "config.toml"
    monkeypatch.setattr("planner.config.sources.default_config_file", lambda: path)
    return ConfigFile(world, path)
