import pytest

from wetink.install.clients import CLIENTS
from wetink.install.places import Computer

DESKTOP = "claude_desktop_config.json"
CLINE = "settings/cline_mcp_settings.json"
EXTENSION = f"Code/User/globalStorage/saoudrizwan.claude-dev/{CLINE}"
PACKAGED = f"AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/{DESKTOP}"
MOVED_PACKAGE = f"AppData/Local/Claude-Data/claude_pzs8sxrjxfjjc/{DESKTOP}"


@pytest.mark.parametrize(
    ("client", "variable", "config", "skills"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "moved/.claude.json", "moved/skills"),
        ("codex", "CODEX_HOME", "moved/config.toml", ".agents/skills"),
        ("opencode", "XDG_CONFIG_HOME", "moved/opencode/opencode.json", "moved/opencode/skills"),
        ("opencode", "OPENCODE_CONFIG_DIR", "moved/opencode.json", "moved/skills"),
        ("opencode", "OPENCODE_CONFIG", "moved", ".config/opencode/skills"),
        ("cline", "CLINE_DIR", f"moved/data/{CLINE}", "moved/skills"),
        ("cline", "CLINE_DATA_DIR", f"moved/{CLINE}", ".cline/skills"),
        ("cline", "CLINE_MCP_SETTINGS_PATH", "moved", ".cline/skills"),
        ("gemini-cli", "GEMINI_CLI_HOME", "moved/.gemini/settings.json", "moved/.gemini/skills"),
    ],
)
def test_a_clients_own_variable_moves_its_files(home, client, variable, config, skills):
    find = CLIENTS[client].places
    places = find(Computer(home, "linux", {variable: str(home / "moved")}))
    assert (places.config, places.skills) == (home / config, home / skills)
    assert find(Computer(home, "linux", {variable: ""})) == find(Computer(home, "linux", {}))


@pytest.mark.parametrize(
    ("client", "platform", "existing", "config"),
    [
        ("claude-desktop", "darwin", [], f"Library/Application Support/Claude/{DESKTOP}"),
        ("claude-desktop", "linux", [], f".config/Claude/{DESKTOP}"),
        ("claude-desktop", "win32", [], f"Roaming/Claude/{DESKTOP}"),
        ("claude-desktop", "win32", [f"Roaming/Claude/{DESKTOP}", PACKAGED], PACKAGED),
        ("claude-desktop", "win32", [PACKAGED, MOVED_PACKAGE], MOVED_PACKAGE),
        ("vscode", "darwin", [], "Library/Application Support/Code/User/mcp.json"),
        ("vscode", "win32", [], "Roaming/Code/User/mcp.json"),
        ("opencode", "darwin", [], ".config/opencode/opencode.json"),
        ("opencode", "win32", [], ".config/opencode/opencode.json"),
        ("cline", "win32", [f"Roaming/{EXTENSION}"], f"Roaming/{EXTENSION}"),
        (
            "cline",
            "linux",
            [f".config/{EXTENSION}", f".cline/data/{CLINE}"],
            f".cline/data/{CLINE}",
        ),
    ],
)
def test_each_system_has_its_own_path(home, client, platform, existing, config):
    for name in existing:
        (home / name).parent.mkdir(parents=True)
        (home / name).touch()
    computer = Computer(home, platform, {"APPDATA": str(home / "Roaming")})
    assert CLIENTS[client].places(computer).config == home / config
