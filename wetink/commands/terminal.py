"""What the commands share: a context to work in, and output in which text stays text."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

import typer

from planner.errors import WetinkError
from planner.text import clean

if TYPE_CHECKING:
    from planner.context import Context

T = TypeVar("T")

LONGEST_CELL = 2_000
# The address that --account gave.
ACCOUNTS_WALLET: ContextVar[str | None] = ContextVar("accounts_wallet", default=None)


def with_context(work: Callable[["Context"], Awaitable[T]]) -> T:
    from planner.config.settings import load_settings
    from planner.context import Context

    async def run() -> T:
        async with aclosing(Context(load_settings())) as context:
            await context.config.refresh()
            for notice in context.config.own_notices("operator"):
                typer.echo(f"wetink: {notice.message} {notice.remedy}", err=True)
            with context.as_account(await _account(context)):
                return await work(context)

    try:
        return asyncio.run(run())
    except WetinkError as error:
        if error.code != "no_account":
            raise
        message = "With `oauth` on, each person has their own records, so this needs an account."
        hint = "Name one by any of its wallets, as in `wetink --account 0x… plans`."
        raise WetinkError(error.code, message, hint) from None


async def _account(context: "Context") -> str | None:
    from planner.inputs.addresses import parse_any_address

    if (typed := ACCOUNTS_WALLET.get()) is None:
        return None
    if not context.settings.oauth:
        message = "--account is for a server with `oauth` on, and it is off here."
        raise WetinkError("invalid_argument", message, "Run this with the nodes' settings.")
    return await context.accounts.of_wallet(parse_any_address(typed))


def print_columns(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    """Never wrapped or fitted to the terminal: ids and addresses must be whole to be copied."""
    cells = [[clean(str(cell), LONGEST_CELL) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        typer.echo((indent + "  ".join(map(str.ljust, row, widths))).rstrip())
