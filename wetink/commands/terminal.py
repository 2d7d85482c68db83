"""What the commands share: a context to work in, and output in which text stays text."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, TypeVar

import typer

from planner.text import clean

if TYPE_CHECKING:
    from planner.context import Context

T = TypeVar("T")

LONGEST_CELL = 2_000


def with_context(work: Callable[["Context"], Awaitable[T]]) -> T:
    from planner.config.settings import load_settings
    from planner.context import Context

    async def run() -> T:
        async with aclosing(Context(load_settings())) as context:
            await context.config.refresh()
            for notice in context.config.own_notices("operator"):
                typer.echo(f"wetink: {notice.message} {notice.remedy}", err=True)
            return await work(context)

    return asyncio.run(run())


def print_columns(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    """Never wrapped or fitted to the terminal: ids and addresses must be whole to be copied."""
    cells = [[clean(str(cell), LONGEST_CELL) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        typer.echo((indent + "  ".join(map(str.ljust, row, widths))).rstrip())
