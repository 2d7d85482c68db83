"""`wetink statement`: what moved in a period, as a file for a spreadsheet or a tax tool."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planner.errors import WetinkError
from planner.text import clean
from wetink.commands.terminal import LONGEST_CELL, with_context

if TYPE_CHECKING:
    from planner.context import Context


class Format(StrEnum):
    CSV = "csv"
    KOINLY = "koinly"


def statement(
    since: Annotated[
        str, typer.Option(help='A date in UTC, "2026", "2026-03", "last month" or "30d".')
    ] = "all",
    until: Annotated[str | None, typer.Option(help="The last day to include.")] = None,
    wallet: Annotated[
        str | None, typer.Option(help="A linked wallet's name or address. Default: all.")
    ] = None,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.CSV,
    output: Annotated[Path | None, typer.Option("--output", "-o", dir_okay=False)] = None,
    search_seconds: Annotated[
        float, typer.Option(min=0, help="How long to search the logs. The next run goes on.")
    ] = 30,
) -> None:
    """Write deposits, exits, swaps, payments, claims and gas as CSV, with dollars at the time."""
    from planner.inputs.addresses import parse_address
    from planner.products.earnings import statement as rows
    from planner.products.earnings.account import read_accounts
    from planner.products.earnings.layouts import as_csv
    from planner.store.wallets import find_wallet
    from planner.toolkit.console_words import gap_words

    async def work(context: "Context") -> tuple[str, list[str]]:
        owner = None
        if wallet and context.settings.hosted:
            owner = parse_address(wallet)
        elif wallet:
            owner = find_wallet(await context.linked_wallets(), wallet).address
        with context.acting_for(owner):
            found = await rows.statement(await read_accounts(context, since, until, search_seconds))
        gaps = gap_words(context, found.gaps)
        return as_csv(found, "koinly" if form == Format.KOINLY else "csv", gaps), gaps

    text, gaps = with_context(work)
    if output is None:
        typer.echo(text.encode(), nl=False)
    else:
        try:
            output.write_bytes(text.encode())
        except OSError as error:
            message = f"{output} could not be written: {error.strerror}."
            raise WetinkError("invalid_argument", message, "Choose another --output.") from None
    for words in gaps:
        typer.echo(f"wetink: {clean(words, LONGEST_CELL)}", err=True)
