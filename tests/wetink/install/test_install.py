import json
import os
import pty
import stat
import subprocess
import tomllib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from planner.config.invocation import SERVER_COMMAND
from planner.errors import WetinkError
from tests.support.network_guard import guard_environment
from tests.wetink.command import PATIENCE_SECONDS, WETINK
from wetink.install import json_config
from wetink.install.places import Computer
from wetink.install.skill_files import skill_files

SAMPLES = {file.stem: file for file in (Path(__file__).parent / "configs").iterdir()}
APPS = Computer(home=Path(), environ={}).app_data
DESKTOP = APPS / "Claude/claude_desktop_config.json"
# The config, the key of its servers, and the skills folder.
EXPECTED = {
    "claude-code": (".claude.json", "mcpServers", ".claude/skills"),
    "claude-desktop": (DESKTOP, "mcpServers", None),
    "cursor": (".cursor/mcp.json", "mcpServers", ".cursor/skills"),
    "codex": (".codex/config.toml", "mcp_servers", ".agents/skills"),
    "opencode": (".config/opencode/opencode.jsonc", "mcp", ".config/opencode/skills"),
    "windsurf": (".codeium/windsurf/mcp_config.json", "mcpServers", ".codeium/windsurf/skills"),
    "cline": (".cline/data/settings/cline_mcp_settings.json", "mcpServers", ".cline/skills"),
    "gemini-cli": (".gemini/settings.json", "mcpServers", ".gemini/skills"),
    "vscode": (APPS / "Code/User/mcp.json", "servers", ".copilot/skills"),
}


def place(home, client, content=None):
    file = home / EXPECTED[client][0]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(SAMPLES[client].read_bytes() if content is None else content)
    return file


def parsed(client, text):
    """Strictly, where the sample was strict."""
    lenient = client in ("cursor", "opencode", "gemini-cli", "vscode")
    return (tomllib.loads if client == "codex" else json_config.parse if lenient else json.loads)(
        text
    )


def read(client, file):
    return parsed(client, file.read_text("utf-8-sig"))


def launch(client, document):
    entry = document[EXPECTED[client][1]]["wetink"]
    if client == "opencode":
        assert entry["type"] == "local"
        return entry["command"], entry["environment"]
    return [entry["command"], *entry["args"]], entry["env"]


def snapshot(home):
    files = (file for file in home.rglob("*") if file.is_file())
    return {file: (file.read_bytes(), file.stat().st_ino) for file in files}


def only_adds(before, after):
    rest = iter(after)
    return all(byte in rest for byte in before)


@pytest.mark.parametrize("windows", [False, True], ids=["lf", "bom-crlf"])
@pytest.mark.parametrize("client", EXPECTED)
def test_a_real_config_keeps_everything_and_a_second_run_changes_nothing(
    home, wetink, client, windows
):
    before = SAMPLES[client].read_bytes()
    before = b"\xef\xbb\xbf" + before.replace(b"\n", b"\r\n") if windows else before
    file = place(home, client, before)
    file.chmod(0o640)
    original = read(client, file)

    result = wetink(f"install --client {client} --mode write --write")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "another-server" not in result.stderr
    document, after = read(client, file), file.read_bytes()
    assert launch(client, document) == (SERVER_COMMAND, {"WETINK_MODE": "write"})
    del document[EXPECTED[client][1]]["wetink"]
    assert document == original
    assert only_adds(before, after)
    assert after[:3] == before[:3]
    assert after.count(b"\r\n") == (after.count(b"\n") if windows else 0)
    assert stat.S_IMODE(file.stat().st_mode) == 0o640

    backup = file.with_name(f"{file.name}.wetink-1.bak")
    assert (backup.read_bytes(), stat.S_IMODE(backup.stat().st_mode)) == (before, 0o600)
    skills = skill_files(home / folder) if (folder := EXPECTED[client][2]) else {}
    assert {each: each.read_text("utf-8") for each in skills} == skills
    first = snapshot(home)
    assert set(first) == {file, backup, *skills}

    assert "up to date" in wetink(f"install --client {client} --mode write --write").stderr
    assert snapshot(home) == first

    assert wetink(f"install --client {client} --mode read --write").exit_code == 0
    assert file.read_bytes() == after.replace(b'"write"', b'"read"')
    assert backup.read_bytes() == before
    assert file.with_name(f"{file.name}.wetink-2.bak").read_bytes() == after


async def test_the_written_command_starts_the_server_from_any_folder(
    home, wetink, environment, tmp_path, monkeypatch
):
    files = {client: place(home, client) for client in EXPECTED}
    config = Path(environment["WETINK_CONFIG"])
    monkeypatch.chdir(config.parent)
    result = wetink("install --client all --mode write --write", WETINK_CONFIG=config.name)
    assert result.exit_code == 0
    (command, variables), *others = (launch(name, read(name, f)) for name, f in files.items())
    assert others == [(command, variables)] * (len(EXPECTED) - 1)

    project = tmp_path / "a project"
    for package in ("wetink", "planner"):
        (project / package).mkdir(parents=True)
        (project / package / "__init__.py").write_text("raise SystemExit('shadowed')")
    apart = {"PATH": "", "WETINK_STATE_DIR": str(tmp_path / "state"), "WETINK_PORT": "0"}
    server = StdioServerParameters(
        command=command[0],
        args=command[1:],
        env=guard_environment() | apart | variables,
        cwd=project,
    )
    async with Client(server) as client:
        assert "prepare_deposit" in {tool.name for tool in (await client.list_tools()).tools}
        vaults = await client.call_tool("list_vaults", {})
        assert "sbUSD" in json.dumps(vaults.structured_content)


@pytest.mark.parametrize("client", EXPECTED)
def test_the_snippet_alone_is_on_stdout_and_is_what_a_new_config_holds(home, wetink, client):
    secrets = {"WETINK_RPC_1": "http://127.0.0.1/hush", "WETINK_API_KEY": "hush"}
    result = wetink(f"install --client {client.upper()}", **secrets)
    assert launch(client, parsed(client, result.stdout))[1] == {"WETINK_MODE": "read"}
    assert "Using read mode" in result.stderr
    assert "WETINK_API_KEY, WETINK_RPC_1" in result.stderr
    assert "hush" not in result.stdout + result.stderr
    assert not list(home.iterdir())

    wetink(f"install --client {client} --write", **secrets)
    file = home / str(EXPECTED[client][0]).replace(".jsonc", ".json")
    assert file.read_text("utf-8") == result.stdout


@pytest.mark.parametrize(
    ("client", "text"),
    [
        (
            "cursor",
            '{"mcpServers": {"wetink": {"command": "old", "disabled": true,\n'
            '  "env": {"WETINK_RPC_1": "mine", // keep\n "WETINK_MODE": "read"}}}}',
        ),
        (
            "codex",
            '[mcp_servers.wetink]\ncommand = "old" # keep\nenabled = false\n\n[tui]\nx = 1\n\n'
            '[mcp_servers.wetink.env]\nWETINK_RPC_1 = "mine"\n',
        ),
        (
            "codex",
            '[mcp_servers.wetink]\ncommand = "old"\nenabled = false\n\n'
            '[mcp_servers.wetink.env]\nWETINK_RPC_1 = "mine" # keep\n',
        ),
        (
            "codex",
            '[mcp_servers]\nwetink = { enabled = false, env = { WETINK_RPC_1 = "mine" } } # keep',
        ),
        (
            "codex",
            '[mcp_servers.wetink]\nenabled = false # keep\nenv.WETINK_RPC_1 = "mine"\n',
        ),
    ],
)
def test_an_existing_entry_keeps_the_users_own_settings(home, wetink, client, text):
    file = place(home, client, text.encode())
    result = wetink(f"install --client {client} --mode write --write")
    assert result.exit_code == 0, result.stderr
    variables = {"WETINK_RPC_1": "mine", "WETINK_MODE": "write"}
    assert launch(client, read(client, file)) == (SERVER_COMMAND, variables)
    assert " keep" in file.read_text("utf-8")
    assert "still switched off" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\nmodel = "m"',
        '[mcp_servers]\nother = { command = "x" }\r\n# mixed line ends\n',
    ],
)
def test_other_ways_to_write_toml_servers_are_merged_into(home, wetink, text):
    file = place(home, "codex", text.encode())
    assert wetink("install --client codex --write").exit_code == 0
    assert launch("codex", read("codex", file))[0] == SERVER_COMMAND
    assert read("codex", file)["mcp_servers"]["other"] == {"command": "x"}


def test_an_entry_in_opencode_2s_own_layout_is_updated_where_it_is(home, wetink):
    old = {"type": "local", "command": ["old"], "environment": {"WETINK_MODE": "write"}}
    file = place(home, "opencode", json.dumps({"mcp": {"servers": {"wetink": old}}}).encode())
    wetink("install --client opencode --mode read --write")
    new = old | {"command": SERVER_COMMAND, "environment": {"WETINK_MODE": "read"}}
    assert read("opencode", file) == {"mcp": {"servers": {"wetink": new}}}


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("cursor", b'{\n/* a\nb */ "mcpServers": {"a": {} "b": {}}}', "line 3"),
        ("cursor", b'{"mcpServers": {,}}', "line 1"),
        ("cursor", b'{"mcpServers": {}} /* never closed', "line 1"),
        ("cursor", b"[]", "top level should be a table"),
        ("cursor", b'{"mcpServers": []}', "mcpServers should be a table"),
        ("cursor", b'{"mcpServers": {"wetink": {"url": "https://example.com"}}}', "has a URL"),
        ("gemini-cli", b'{"mcpServers": {"wetink": {"httpUrl": "https://a.test"}}}', "has a URL"),
        ("cursor", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", b"[mcp_servers.a]\ncommand = npx\n", "line 2"),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused_untouched(
    home, wetink, client, content, cause
):
    file = place(home, client, content)
    before = snapshot(home)
    result = wetink(f"install --client {client} --write")
    assert result.exit_code == 1
    assert f"{file} was left as it is" in result.stderr
    assert cause in result.stderr
    assert snapshot(home) == before


def test_all_writes_only_to_installed_clients_and_goes_on_past_a_broken_one(home, wetink):
    with pytest.raises(WetinkError, match="No MCP client was found"):
        wetink("install --client all --write")
    assert not list(home.iterdir())

    place(home, "cursor", b"{")
    (home / ".codex").mkdir()
    result = wetink("install --client all --write")
    assert result.exit_code == 1
    assert "skipped: Claude Code, Claude Desktop, OpenCode, Windsurf, Cline" in result.stderr
    assert {each.name for each in home.iterdir()} == {".cursor", ".codex", ".agents"}
    assert launch("codex", read("codex", home / ".codex/config.toml"))[0] == SERVER_COMMAND


def test_a_link_stays_a_link_and_its_backup_stays_out_of_the_dotfiles(home, wetink):
    target = home / "dotfiles/claude.json"
    target.parent.mkdir()
    target.write_text("{}")
    (home / ".claude.json").symlink_to("dotfiles/claude.json")
    wetink("install --client claude-code --write")
    assert (home / ".claude.json").readlink() == Path("dotfiles/claude.json")
    assert launch("claude-code", read("claude-code", target))[0] == SERVER_COMMAND
    assert list(target.parent.iterdir()) == [target]
    assert (home / ".claude.json.wetink-1.bak").read_text() == "{}"


def test_a_full_disk_leaves_the_config_whole(home, wetink, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    place(home, "cursor")
    before = snapshot(home)
    monkeypatch.setattr(os, "fsync", full)
    result = wetink("install --client cursor --write")
    assert (result.exit_code, snapshot(home)) == (1, before)
    assert "No space left" in result.stderr


def test_an_unknown_client_gets_the_choices(wetink):
    result = wetink("install --client vim")
    assert result.exit_code == 2
    assert "windsurf" in result.stderr


def test_a_terminal_is_asked_for_the_mode_until_it_answers():
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"maybe\n Write\n")
    try:
        done = subprocess.run(
            [*WETINK, "install", "--client", "cursor"],
            stdin=terminal,
            capture_output=True,
            text=True,
            check=True,
            timeout=PATIENCE_SECONDS,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert launch("cursor", json.loads(done.stdout))[1] == {"WETINK_MODE": "write"}
    assert done.stderr.count("read or write") == 2


def test_a_second_entry_leaves_the_first_and_carries_its_state_folder(home, wetink):
    line, state = "install --client claude-code --mode write --write", str(home / "state")
    wetink(line)
    result = wetink(f"{line} --name practice", WETINK_STATE_DIR=state)
    assert (result.exit_code, "not copied" in result.stderr) == (0, False)
    entries = json.loads((home / ".claude.json").read_bytes())["mcpServers"]
    assert {name: entry["env"] for name, entry in entries.items()} == {
        "wetink": {"WETINK_MODE": "write"},
        "practice": {"WETINK_MODE": "write", "WETINK_STATE_DIR": state},
    }
    assert wetink(f"{line} --name a.b").exit_code == 2
