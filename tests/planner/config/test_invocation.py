"""A printed command names the program in full, and carries the paths and nothing secret."""

import shlex
from pathlib import Path

from planner.config import invocation as module
from planner.config.invocation import SERVER_COMMAND, invocation


def test_paths_are_made_absolute_and_other_variables_are_left_out():
    given = {"WETINK_CONFIG": " zoë's $x.toml ", "WETINK_STATE_DIR": "~/s", "WETINK_RPC_1": "key"}
    config, state, program = shlex.split(invocation(given))
    assert config == f"WETINK_CONFIG={Path.cwd()}/zoë's $x.toml"
    assert state == f"WETINK_STATE_DIR={Path.home()}/s"
    assert (Path(program).is_absolute(), Path(program).name) == (True, "wetink")
    assert invocation({"WETINK_CONFIG": " "}) == shlex.quote(program)


def test_with_no_script_it_is_the_interpreter_and_on_windows_it_is_for_powershell(monkeypatch):
    monkeypatch.setattr(module, "which", lambda *_, **__: None)
    assert shlex.split(invocation({})) == SERVER_COMMAND
    start = f"$env:WETINK_CONFIG='/it''s'; & '{SERVER_COMMAND[0]}' '-P'"
    assert invocation({"WETINK_CONFIG": "/it's"}, "win32").startswith(start)
