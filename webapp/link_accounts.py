"""Where people sign in, a page's link alone says whose account it is for."""

from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from fastapi import Request

from planner.context import Context
from planner.errors import WetinkError


def in_links_account(context: Context, field: str) -> Callable[[Request], AsyncIterator[None]]:
    """A dependency for the routes whose body has the link's secret in `field`."""

    async def dependency(request: Request) -> AsyncIterator[None]:
        account = None
        if context.settings.oauth:
            with suppress(ValueError, KeyError, TypeError):
                account = await context.accounts.of_link((await request.json())[field])
            if account is None:
                raise WetinkError(
                    "unknown_link",
                    "This link is damaged, or another Wetink made it.",
                    "Copy the whole link again, or ask your agent for it.",
                )
        with context.as_account(account):
            yield

    return dependency
