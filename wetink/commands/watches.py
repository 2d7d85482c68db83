"""`wetink watches`: what is watched, and whether anything is running to watch it."""

from typing import TYPE_CHECKING, Annotated

import typer

from planner.errors import WetinkError
from wetink.commands.terminal import print_columns, with_context

if TYPE_CHECKING:
    from planner.context import Context

app = typer.Typer()

WatchId = Annotated[str, typer.Argument(metavar="ID")]


@app.callback(invoke_without_command=True)
def watches(command: typer.Context) -> None:
    """List the watches, pause or delete one, or send a test notice."""
    from planner.products.watches.overview import coverage, describe

    async def work(context: "Context") -> None:
        rows = [
            (
                it.watch_id,
                it.wallet or it.owner,
                "paused" if it.paused else "on",
                it.summary,
                it.problem or "",
            )
            for it in await describe(context, await context.watches.all())
        ]
        if rows:
            print_columns([("Watch", "Wallet", "State", "What", ""), *rows])
        else:
            typer.echo("There are no watches. Ask your agent for one.")
        typer.echo(await coverage(context, is_watching=False))

    if command.invoked_subcommand is None:
        with_context(work)


@app.command()
def pause(watch_id: WatchId) -> None:
    """Stop checking a watch, and keep it."""
    from planner.products.watches import changing

    with_context(lambda context: changing.pause(context, watch_id, paused=True))
    typer.echo("It is paused.")


@app.command()
def resume(watch_id: WatchId) -> None:
    """Check a paused watch again, from now on."""
    from planner.products.watches import changing

    with_context(lambda context: changing.pause(context, watch_id, paused=False))
    typer.echo("It is on.")


@app.command()
def delete(watch_id: WatchId) -> None:
    """Delete a watch."""
    from planner.products.watches import changing

    with_context(lambda context: changing.delete(context, watch_id))
    typer.echo("It is deleted.")


@app.command()
def test() -> None:
    """Send a notice to each destination, and say which took it."""
    from planner.products.watches.destinations import destinations

    async def work(context: "Context") -> list[tuple[str, bool]]:
        if context.settings.oauth:
            message = "With `oauth` on, no notice is sent out."
            raise WetinkError("no_destination", message, "Each waits in its person's console.")
        text = "This is a test. Your watches' notices will arrive here."
        return [(each.name, await each.send(text)) for each in destinations(context.settings)]

    if not (results := with_context(work)):
        message = "There is nowhere to send a notice."
        raise WetinkError("no_destination", message, "Set `notify`, as docs/watches.md shows.")
    failed = "failed: check its URL in `notify`, and that the service can be reached"
    print_columns([(name, "sent" if sent else failed) for name, sent in results])
    raise typer.Exit(0 if all(sent for _, sent in results) else 1)
