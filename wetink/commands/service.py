"""`wetink service`: the document goes to stdout, and words to stderr."""

from typing import TYPE_CHECKING, Annotated

import typer

from planner.errors import WetinkError
from wetink.commands.install import ModeOption, explain_environment
from wetink.commands.terminal import with_context
from wetink.install.places import Computer

if TYPE_CHECKING:
    from planner.context import Context


def service(
    mode: Annotated[
        ModeOption | None,
        typer.Option(case_sensitive=False, help="write lets watches draft their plans."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Write the file, with a backup.")] = False,
) -> None:
    """Show or write a systemd or launchd unit that keeps your watches running."""
    from wetink.install.files import replace
    from wetink.install.service import unit_for

    computer = Computer()
    chosen = mode.value if mode else with_context(_mode_needed)
    unit = unit_for(computer, chosen)
    explain_environment(computer)
    if not write:
        typer.echo(unit.document, nl=False)
        typer.echo(f"Nothing was changed. --write saves this as {unit.path}", err=True)
        return
    try:
        replace(unit.path, unit.document.encode())
    except OSError as error:
        message = f"{unit.path} cannot be written: {error.strerror}."
        raise WetinkError("no_service", message, "Run this without --write, and save it.") from None
    drafts = "" if chosen == "write" else " Watches can then notify, but not draft: see --mode."
    typer.echo(
        f"Wrote {unit.path}, in {chosen} mode.{drafts} To start it:\n\n  {unit.start}", err=True
    )


async def _mode_needed(context: "Context") -> str:
    """The mode is often set only in the MCP client, and a watch's request shows that it was."""
    drafts = any(each.request for each in await context.watches.all())
    return "write" if drafts else context.settings.mode
