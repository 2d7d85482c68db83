"""The file that has systemd or launchd keep `wetink serve` running."""

import plistlib
from dataclasses import dataclass
from pathlib import Path

from planner.config.invocation import SERVER_COMMAND, path_variables
from planner.errors import WetinkError
from wetink.install.places import Computer

LABEL = "local.wetink.serve"
RESTART_SECONDS = 30


@dataclass(frozen=True)
class Unit:
    path: Path
    document: str
    # The command that starts it, now and at each login.
    start: str


def unit_for(computer: Computer, mode: str) -> Unit:
    # Without these two, the service could look for its settings and its store somewhere else.
    folders = {it: computer.environ.get(it, "") for it in ("XDG_CONFIG_HOME", "XDG_STATE_HOME")}
    variables = {name: value for name, value in folders.items() if value}
    variables |= path_variables(computer.environ) | {"WETINK_MODE": mode}
    command = [*SERVER_COMMAND, "serve"]
    if computer.platform == "darwin":
        return _launchd(computer, command, variables)
    if computer.platform == "linux":
        return _systemd(computer, command, variables)
    message = "Wetink can write a service only for systemd and launchd."
    raise WetinkError("no_service", message, "Have your system run `wetink serve` at login.")


def _systemd(computer: Computer, command: list[str], variables: dict[str, str]) -> Unit:
    lines = [
        "[Unit]",
        "Description=Wetink: signing pages and watches",
        "",
        "[Service]",
        f"ExecStart={' '.join(_quoted(word.replace('$', '$$')) for word in command)}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()),
        "Restart=on-failure",
        f"RestartSec={RESTART_SECONDS}",
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    folder = computer.xdg_config
    start = "systemctl --user daemon-reload && systemctl --user enable --now wetink"
    return Unit(folder / "systemd" / "user" / "wetink.service", "\n".join(lines) + "\n", start)


def _launchd(computer: Computer, command: list[str], variables: dict[str, str]) -> Unit:
    job = {
        "Label": LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": variables,
        "RunAtLoad": True,
        "KeepAlive": True,
        "ThrottleInterval": RESTART_SECONDS,
    }
    path = computer.home / "Library" / "LaunchAgents" / f"{LABEL}.plist"
    start = f"launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/{path.name}"
    return Unit(path, plistlib.dumps(job).decode(), start)


def _quoted(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"}
    return f'"{word.translate(str.maketrans(escapes))}"'
