"""`wetink install`: documents go to stdout, and words to stderr."""

import re
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from planner.config.invocation import PATH_VARIABLES, invocation
from planner.errors import WetinkError
from wetink.install.clients import CLIENTS, SERVER_NAME
from wetink.install.places import Computer

if TYPE_CHECKING:
    from planner.tools.instructions import Mode

ALL = "all"
CLIENT_NAMES = ", ".join([*CLIENTS, ALL])
CARRIED = {"WETINK_MODE", *PATH_VARIABLES}
MOVE_OUR_FOLDERS = {"XDG_CONFIG_HOME", "XDG_STATE_HOME"}


class ModeOption(StrEnum):
    READ = "read"
    WRITE = "write"


def install(
    client: Annotated[str, typer.Option(help=f"One of: {CLIENT_NAMES}.")],
    mode: Annotated[
        ModeOption | None,
        typer.Option(case_sensitive=False, help="write lets the agent prepare plans."),
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Merge it into the client's config, with a backup.")
    ] = False,
    server: Annotated[
        str, typer.Option("--name", help="The entry's name, to keep a second one beside the first.")
    ] = SERVER_NAME,
) -> None:
    """Show Wetink's entry for an MCP client, or add it and the agent's skills."""
    name = client_named(client)
    if not re.fullmatch(r"[A-Za-z0-9_-]+", server):
        raise typer.BadParameter("use letters, digits, - and _.", param_hint="--name")
    names, computer = list(CLIENTS) if name == ALL else [name], Computer()
    if write and name == ALL:
        names = _installed(computer)
    chosen: Mode = "write" if (mode or _ask_mode()) == ModeOption.WRITE else "read"
    explain_environment(computer)
    (_write if write else _show)(names, chosen, computer, server)


def client_named(typed: str) -> str:
    """A client's name or its title, however it is spaced; or `all`."""
    word = re.sub(r"[\s_-]", "", typed.lower())
    for name in (*CLIENTS, ALL):
        if word in (name.replace("-", ""), name.removesuffix("-cli")):
            return name
    raise typer.BadParameter(f"choose from {CLIENT_NAMES}.", param_hint="--client")


def _installed(computer: Computer) -> list[str]:
    names = [name for name, client in CLIENTS.items() if client.places(computer).installed]
    if not names:
        hint = f"Run the client once, or name it with --client: {', '.join(CLIENTS)}."
        raise WetinkError("no_client", "No MCP client was found, so nothing was written.", hint)
    if missing := [client.title for name, client in CLIENTS.items() if name not in names]:
        _say(f"Not found, so skipped: {', '.join(missing)}.")
    return names


def _ask_mode() -> ModeOption:
    if not sys.stdin.isatty():
        _say("Using read mode, in which the agent can only look. To prepare plans: --mode write")
        return ModeOption.READ
    _say("In read mode the agent can only look. In write mode it drafts plans for you to sign.")
    while True:
        # Not typer.prompt, which puts a space of its prompt on stdout.
        typer.echo("Mode, read or write [read]: ", err=True, nl=False)
        if not (line := sys.stdin.readline()):
            raise typer.Abort
        if (answer := line.strip().lower() or "read") in tuple(ModeOption):
            return ModeOption(answer)


def explain_environment(computer: Computer) -> None:
    config = computer.path_in("WETINK_CONFIG")
    if config and not config.exists():
        init = f"{invocation(computer.environ)} init"
        _say(f"The server will not start until {config} exists. To write it: {init}")
    if left := sorted(
        name
        for name, value in computer.environ.items()
        if value.strip()
        and name not in CARRIED
        and (name.startswith("WETINK_") or (name in MOVE_OUR_FOLDERS and not config))
    ):
        _say(
            f"Set here but not copied, so they may not be passed on: {', '.join(left)}. "
            "Keep such settings in a config file that WETINK_CONFIG names."
        )


def _show(names: list[str], mode: "Mode", computer: Computer, server: str) -> None:
    from wetink.install.snippets import snippets

    for snippet in snippets(mode, computer, server):
        if snippet.client in names:
            _say(f"{snippet.title}: merge this into {snippet.where}")
            typer.echo(snippet.document, nl=False)
    _say("Nothing was changed. --write merges it for you, and adds the agent's skills.")


def _write(names: list[str], mode: "Mode", computer: Computer, server: str) -> None:
    from wetink.install import installing

    done = []
    for client in (CLIENTS[name] for name in names):
        try:
            for sentence in installing.install(client, mode, computer, server):
                _say(f"{client.title}: {sentence}")
            done.append(client.title)
        except WetinkError as error:
            _say(f"{client.title}: {error.message} {error.hint}")
    if done:
        _say(f"Wetink is set to {mode} mode. To load it, restart {', '.join(done)}.")
    if len(done) < len(names):
        raise typer.Exit(1)


def _say(words: str) -> None:
    typer.echo(words, err=True)
