"""`wetink uninstall`: undoes `wetink install` and `wetink service`, and keeps the user's data."""

from collections.abc import Iterator
from typing import Annotated

import typer

from planner.errors import WetinkError
from wetink.commands.install import ALL, CLIENT_NAMES, client_named
from wetink.install.clients import CLIENTS, Table
from wetink.install.places import Computer


def uninstall(
    client: Annotated[
        str | None, typer.Option(help=f"Only from this client: {CLIENT_NAMES}.")
    ] = None,
    server: Annotated[
        str | None, typer.Option("--name", help="Only the entry of this name.")
    ] = None,
) -> None:
    """Remove Wetink from your MCP clients, and its service. Your plans and config stay."""
    from wetink.install import service, uninstalling

    name, computer = ALL if client is None else client_named(client), Computer()
    removed: list[Table] = []
    jobs = {
        each.title: uninstalling.uninstall(each, computer, server, removed)
        for each in (CLIENTS.values() if name == ALL else [CLIENTS[name]])
    }
    if client is None and server is None:
        jobs["Service"] = service.remove(computer)

    said = failed = False
    for title, job in jobs.items():
        try:
            for sentence in job:
                typer.echo(f"{title}: {sentence}")
                said = True
        except WetinkError as error:
            typer.echo(f"{title}: {error.message} {error.hint}", err=True)
            failed = True
    if removed:
        typer.echo("A client that is running keeps its Wetink until you restart it.")
    elif not (said or failed):
        typer.echo("There was nothing to remove.")
    for sentence in dict.fromkeys(_kept(computer, removed)):
        typer.echo(sentence)
    raise typer.Exit(failed)


def _kept(computer: Computer, removed: list[Table]) -> Iterator[str]:
    """An entry's own variables can name another config and store than this terminal's do."""
    from planner.config.settings import examine

    tables = [entry.get("env") or entry.get("environment") for entry in removed]
    own = [
        {name: str(it) for name, it in each.items()} for each in tables if isinstance(each, dict)
    ]
    for variables in (computer.environ, *own):
        settings, sources = examine(variables)
        if sources.path and sources.path.exists():
            yield f"Your config is still in {sources.path}"
        if any(sources.faults_under(key) for key in ("config", "state_dir", "database_url")):
            yield "Some settings cannot be read, so there may be plans in a place not named here."
        elif settings.database_url:
            yield "Your plans, wallets and watches are still in the database of `database_url`."
        elif settings.state_dir.is_dir():
            yield f"Your plans, wallets and watches are still in {settings.state_dir}"
