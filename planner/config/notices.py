"""What the tools, the pages and `check` say of a broken config file, or a restart that is due."""

from collections.abc import Iterable, Iterator
from typing import Literal

from planner.config.settings import Settings
from planner.text import clean
from planner.values import Frozen

Command = Literal["wetink", "open", "serve", "hosted"]
# A team is told no path, and the public only that something is wrong.
Audience = Literal["operator", "team", "public"]

LONGEST_FAULT = 600
STILL_HOLDS = "The last good limits still hold, and withdrawals work."
NAMES: dict[Command, str] = {
    "wetink": "The Wetink that an MCP client started (process {pid})",
    "open": '"wetink open" (process {pid})',
    "serve": '"wetink serve" (process {pid})',
    "hosted": "The hosted node on {host} (process {pid})",
}
RESTARTS: dict[Command, str] = {
    "wetink": "Restart the app that runs that agent.",
    "open": "Stop it with Ctrl-C, and run it again.",
    "serve": "Stop it, and run it again.",
    "hosted": "Restart that node.",
}


class ProcessState(Frozen):
    command: Command
    pid: int
    host: str
    file: str = ""
    fault: str | None = None
    restart_due: tuple[str, ...] = ()


class Notice(Frozen):
    code: Literal["config_broken", "restart_due"]
    message: str
    remedy: str


def tools_audience(settings: Settings) -> Audience:
    return "operator" if not settings.hosted else "team" if settings.api_key else "public"


def notices_of(states: Iterable[ProcessState], audience: Audience) -> list[Notice]:
    """Processes that share a broken file make one notice."""
    notices = (notice for state in states for notice in _notices(state, audience))
    return sorted(dict.fromkeys(notices), key=lambda each: each.code)


def _notices(state: ProcessState, audience: Audience) -> Iterator[Notice]:
    if audience == "public":
        if state.fault:
            message, remedy = "This server's config file is broken.", "Its operator must mend it."
            yield Notice(code="config_broken", message=message, remedy=f"{remedy} {STILL_HOLDS}")
        if state.restart_due:
            message = "Some of this server's settings have changed, and are not yet in force."
            yield Notice(
                code="restart_due", message=message, remedy="Its operator must restart it."
            )
        return
    if fault := state.fault:
        cause = fault if audience == "operator" else fault.replace(state.file, "the file")
        message = f"The config file is broken: {clean(cause, LONGEST_FAULT)}"
        yield Notice(code="config_broken", message=message, remedy=f"Mend the file. {STILL_HOLDS}")
    if state.restart_due:
        name = NAMES[state.command].format(pid=state.pid, host=clean(state.host))
        message = (
            f"{name} needs a restart: it still runs without the config file's change to "
            f"{', '.join(state.restart_due)}."
        )
        yield Notice(code="restart_due", message=message, remedy=RESTARTS[state.command])
