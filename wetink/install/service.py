"""The file that has systemd or launchd keep `wetink serve` running."""

import os
import plistlib
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from planner.config.invocation import SERVER_COMMAND, path_variables
from planner.errors import WetinkError
from wetink.install import files
from wetink.install.places import Computer

LABEL = "local.wetink.serve"
DESCRIPTION = "Wetink: signing pages and watches"
RESTART_SECONDS = 30
STOP_SECONDS = 30


@dataclass(frozen=True)
class Unit:
    path: Path
    document: str
    # The command that starts it, now and at each login.
    start: str
    stop: tuple[str, ...]
    # The link that `start` makes, if it makes one.
    link: Path | None = None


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


def remove(computer: Computer) -> Iterator[str]:
    """Stops the service and deletes its file. Yields a sentence for each thing as it is done."""
    if computer.platform not in ("darwin", "linux"):
        return
    unit = unit_for(computer, "read")
    try:
        if not (document := files.read(unit.path).decode(errors="replace")):
            return
        if DESCRIPTION not in document and LABEL not in document:
            yield f"{unit.path} was left: `wetink service` did not write it."
            return
        stopped = _succeeds(unit.stop)
        backup = files.back_up(unit.path)
        if unit.link:
            unit.link.unlink(missing_ok=True)
        unit.path.unlink()
    except OSError as error:
        message = f"{unit.path} cannot be removed: {error.strerror}."
        raise WetinkError("no_service", message, "Stop it and delete it yourself.") from None
    yield f"Removed {unit.path}; a copy is {backup.name}."
    if stopped:
        yield "It is stopped, and no longer checks your watches."
    else:
        yield f"It could not be stopped. If it is running: {shlex.join(unit.stop)}"


def _succeeds(command: tuple[str, ...]) -> bool:
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(command, capture_output=True, timeout=STOP_SECONDS, check=True)
        return True
    return False


def _systemd(computer: Computer, command: list[str], variables: dict[str, str]) -> Unit:
    lines = [
        "[Unit]",
        f"Description={DESCRIPTION}",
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
    folder, name = computer.xdg_config / "systemd" / "user", "wetink.service"
    start = "systemctl --user daemon-reload && systemctl --user enable --now wetink"
    stop, link = ("systemctl", "--user", "stop", "wetink"), folder / "default.target.wants" / name
    return Unit(folder / name, "\n".join(lines) + "\n", start, stop, link)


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
    stop = ("launchctl", "bootout", f"gui/{os.getuid()}/{LABEL}")
    return Unit(path, plistlib.dumps(job).decode(), start, stop)


def _quoted(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"}
    return f'"{word.translate(str.maketrans(escapes))}"'
