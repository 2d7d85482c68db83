import json
import os
import re

import pytest

from tests.wetink.install.test_install import EXPECTED, SAMPLES, place, read, snapshot
from wetink.install import service
from wetink.install.places import Computer

OURS = 'command = "python", args = ["-P", "-m", "wetink"]'


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder on PATH, so that no test stops a real service."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    return folder


def service_manager(programs, name):
    """A stand-in that writes down its arguments, in the file that this returns."""
    (programs / name).write_text('#!/bin/sh\necho "$@" >> "$0.log"\n')
    (programs / name).chmod(0o755)
    return programs / f"{name}.log"


@pytest.mark.parametrize("windows", [False, True], ids=["lf", "bom-crlf"])
def test_every_config_is_as_it_was_and_a_second_run_changes_nothing(home, wetink, windows):
    before = {}
    for client, sample in SAMPLES.items():
        text = sample.read_bytes()
        text = b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") if windows else text
        before[place(home, client, text)] = text
    for name in ("wetink", "practice"):
        assert wetink(f"install --client all --write --name {name}").exit_code == 0

    result = wetink("uninstall")
    assert result.exit_code == 0, result.output
    assert result.stdout.count("Removed wetink and practice") == len(EXPECTED)
    left = snapshot(home)
    assert {file: it[0] for file, it in left.items() if file.suffix != ".bak"} == before
    assert not list(home.rglob("skills/*"))

    again = wetink("uninstall")
    assert (again.exit_code, again.stdout) == (0, "There was nothing to remove.\n")
    assert snapshot(home) == left


def test_it_keeps_the_plans_and_the_config_and_says_where_the_entrys_are(home, wetink):
    config, store = home / "elsewhere/config.toml", home / "elsewhere/state/wetink.db"
    store.parent.mkdir(parents=True)
    store.write_text("plans")
    config.write_text('state_dir = "state"')
    wetink("install --client opencode --write", WETINK_CONFIG=str(config))
    said = wetink("uninstall").stdout
    assert f"config is still in {config}\n" in said
    assert f"watches are still in {store.parent}\n" in said
    assert (store.read_text(), config.read_text()) == ("plans", 'state_dir = "state"')

    hosted = wetink("uninstall", WETINK_DATABASE_URL="postgresql://me:hush@127.0.0.1/plans").output
    assert ("database_url" in hosted, "hush" in hosted) == (True, False)
    config.write_text("state_dir = ")
    assert "cannot be read" in wetink("uninstall", WETINK_CONFIG=str(config)).stdout


def test_one_entry_or_one_client_leaves_the_rest_and_the_service(home, wetink):
    for flags in ("--client cursor", "--client cursor --name practice", "--client vs_code"):
        wetink(f"install {flags} --write")
    wetink("service --mode read --write")
    wetink("uninstall --name practice")
    wetink("uninstall --client vscode")
    assert list(read("cursor", home / ".cursor/mcp.json")["mcpServers"]) == ["wetink"]
    assert read("vscode", home / EXPECTED["vscode"][0]) == {"servers": {}}
    assert {file.parents[2].name for file in home.rglob("SKILL.md")} == {".cursor"}
    assert service.unit_for(Computer(), "read").path.exists()


def test_only_an_entry_that_install_wrote_goes(home, wetink):
    others = {
        "wetink": {"url": "https://example.com/mcp"},
        "files": {"command": "npx", "args": ["files", "/home/zoe/wetink"]},
        "odd": {"command": None, "args": 3},
        "my-Wetink": {"command": "wetink"},
    }
    wetink("install --client cursor --write")
    servers = others | {"old": {"command": "C:\\gone\\python.exe", "args": ["-P", "-m", "wetink"]}}
    file = place(home, "cursor", json.dumps({"mcpServers": servers}).encode())
    assert "files entry was left" in wetink("uninstall --name files").stdout
    assert re.findall(r"Its (\S+) entry", wetink("uninstall").stdout) == ["wetink", "my-Wetink"]
    assert read("cursor", file) == {"mcpServers": others}
    assert (home / ".cursor/skills/wetink/SKILL.md").exists()


@pytest.mark.parametrize(
    ("client", "before", "after"),
    [
        (
            "codex",
            '[mcp_servers."wetink"]\nargs = ["-P", "-m", "wetink"]\n\n'
            "# About the look.\n[tui]\nx = 1\n\n"
            '[mcp_servers.wetink.env]\nA = "b"\n',
            "\n# About the look.\n[tui]\nx = 1\n",
        ),
        (
            "codex",
            f"[mcp_servers]\nwetink = {{ {OURS} }}\na = {{ x = 1 }} # keep\n",
            "[mcp_servers]\na = { x = 1 } # keep\n",
        ),
        (
            "opencode",
            '{"mcp": {"servers": {"wetink": {"command": ["python", "-P", "-m", "wetink"]}}}}',
            '{"mcp": {"servers": {}}}',
        ),
        (
            "vscode",
            '{"servers": {"wetink": {}, "a": {}, // keep\n'
            '"wetink": {"args": ["-P", "-m", "wetink"]}}}',
            '{"servers": { "a": {} // keep\n}}',
        ),
    ],
)
def test_an_entry_that_was_laid_out_by_hand_goes_and_the_comments_stay(
    home, wetink, client, before, after
):
    file = place(home, client, before.encode())
    assert wetink("uninstall").exit_code == 0
    assert file.read_text() == after


def test_a_broken_config_is_left_and_the_others_are_done(home, wetink):
    wetink("install --client vscode --write")
    broken = place(home, "cursor", b"{")
    result = wetink("uninstall")
    assert (result.exit_code, broken.read_bytes()) == (1, b"{")
    assert f"{broken} was left as it is" in result.stderr
    assert "VS Code: Removed wetink" in result.stdout


def test_a_skill_that_was_edited_is_kept_as_a_backup(home, wetink):
    wetink("install --client cursor --write")
    (home / ".cursor/skills/wetink-paying/SKILL.md").write_text("mine")
    wetink("uninstall")
    left = {file.name: file.read_text() for file in home.glob(".cursor/skills/*/*")}
    assert left == {"SKILL.md.wetink-1.bak": "mine"}


def test_the_users_links_stay(home, wetink):
    links = {
        home / ".gemini/settings.json": home / "settings.json",
        home / ".gemini/skills/wetink/SKILL.md": home / "skill.md",
    }
    for link, target in links.items():
        link.parent.mkdir(parents=True)
        link.symlink_to(target)
    wetink("install --client gemini --write")
    assert "it is a link" in wetink("uninstall").stdout
    assert {link: link.readlink() for link in links} == links
    assert read("gemini-cli", home / "settings.json") == {"mcpServers": {}}


def test_skills_that_two_clients_share_go_with_the_second(home, wetink):
    wetink("install --client cursor --write")
    (home / ".copilot").mkdir()
    (home / ".copilot/skills").symlink_to(home / ".cursor/skills")
    wetink("install --client vscode --write")
    wetink("uninstall --client cursor")
    assert (home / ".copilot/skills/wetink/SKILL.md").exists()
    wetink("uninstall --client vscode")
    assert list((home / ".cursor/skills").iterdir()) == []


def test_an_empty_client_or_an_unknown_name_removes_nothing(home, wetink):
    for client in ("cursor", "vscode"):
        wetink(f"install --client {client} --write")
    (home / ".cursor/mcp.json").unlink()
    before = snapshot(home)
    assert wetink("uninstall --client=").exit_code == 2
    assert wetink("uninstall --name wetnik").stdout == "There was nothing to remove.\n"
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("platform", "manager", "arguments"),
    [
        ("linux", "systemctl", "--user stop wetink"),
        ("darwin", "launchctl", f"bootout gui/{os.getuid()}/local.wetink.serve"),
    ],
)
def test_the_service_is_stopped_once_and_removed(home, programs, platform, manager, arguments):
    computer, log = Computer(home, platform, {}), service_manager(programs, manager)
    unit = service.unit_for(computer, "write")
    unit.path.parent.mkdir(parents=True)
    unit.path.write_text("Somebody else's")
    assert "was left" in "".join(service.remove(computer))

    unit.path.write_text(unit.document)
    if unit.link:
        unit.link.parent.mkdir()
        unit.link.symlink_to(unit.path)
    assert "It is stopped" in "".join(service.remove(computer))
    assert list(service.remove(computer)) == []
    assert log.read_text() == f"{arguments}\n"
    assert not list(home.rglob(unit.path.name))


def test_a_service_that_cannot_be_stopped_is_not_called_stopped(wetink):
    wetink("service --mode read --write")
    assert "could not be stopped. If it is running: " in wetink("uninstall").stdout
    assert not service.unit_for(Computer(), "read").path.exists()
