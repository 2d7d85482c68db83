import os

import pytest
from typer.testing import CliRunner

from wetink.cli import app

MOVES_A_CLIENT = ("CLAUDE_", "CLINE_", "CODEX_", "GEMINI_", "OPENCODE_")
MOVES_A_CLIENT += ("XDG_", "APPDATA", "LOCALAPPDATA")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Nothing in this folder's tests can find the real home, or a real client's config."""
    folder = tmp_path / "zoë's home"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith(MOVES_A_CLIENT)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture
def wetink():
    def run(line, **variables):
        return CliRunner().invoke(app, line.split(), env=variables, catch_exceptions=False)

    return run
