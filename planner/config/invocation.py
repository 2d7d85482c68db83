"""Commands that a person can paste: `wetink` need not be on their PATH, and their terminal has
none of the variables that an MCP client gave this process."""

import shlex
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from shutil import which

# -P keeps a folder named `planner` or `webapp` where the client starts us from shadowing ours.
SERVER_COMMAND = [sys.executable, "-P", "-m", "wetink"]
# They choose the settings and the store, and are paths. Any other variable may hold a key.
PATH_VARIABLES = ("WETINK_CONFIG", "WETINK_STATE_DIR")


def path_variables(environ: Mapping[str, str]) -> dict[str, str]:
    """Those that are set, made absolute."""
    given = {name: environ.get(name, "").strip() for name in PATH_VARIABLES}
    return {name: str(Path(it).expanduser().absolute()) for name, it in given.items() if it}


def invocation(environ: Mapping[str, str], platform: str = sys.platform) -> str:
    """What stands for `wetink` in a command, from any folder and with the same settings."""
    script = which("wetink", path=sysconfig.get_path("scripts"))
    program, variables = [script] if script else SERVER_COMMAND, path_variables(environ)
    if platform == "win32":
        settings = [f"$env:{name}={_for_powershell(it)};" for name, it in variables.items()]
        return " ".join([*settings, "&", *map(_for_powershell, program)])
    settings = [f"{name}={shlex.quote(it)}" for name, it in variables.items()]
    return " ".join([*settings, shlex.join(program)])


def _for_powershell(word: str) -> str:
    return "'" + word.replace("'", "''") + "'"
