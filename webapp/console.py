"""The console's callback. Each section has its own route, so a slow source holds up only that."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pkgutil import resolve_name

from fastapi import APIRouter, Request, Response
from pydantic import StrictInt

from planner import registry
from planner.context import Context
from planner.products.earnings.layouts import Layout
from planner.store.wallets import find_wallet
from planner.values import Frozen
from webapp import console_earnings, console_holdings, console_plans, console_wallets
from webapp.console_access import API, Access
from webapp.signing import Linked, Word
from webapp.view_models import Json


class Keyed(Frozen):
    key: Word
    # The linked wallet that the console shows, if not the default.
    wallet: Word | None = None


class Naming(Keyed):
    name: Word | None = None


class Paging(Keyed):
    before: Word | None = None


class Charting(Keyed):
    chain_id: StrictInt
    vault: Word


class Reporting(Keyed):
    since: Word = "30d"
    layout: Layout = "csv"


def console_router(context: Context, access: Access) -> APIRouter:
    router = APIRouter(prefix=API)
    sections = {}

    @asynccontextmanager
    async def viewing(body: Keyed, request: Request) -> AsyncIterator[None]:
        async with access.admitted(request, body.key):
            owner = context.named_owner
            if body.wallet:
                owner = find_wallet(await context.linked_wallets(), body.wallet).address
            with context.acting_for(owner):
                yield

    def add_venue_route(path: str, function: str) -> None:
        @router.post(f"/{path}")
        async def route(body: Keyed, request: Request) -> Json:
            async with viewing(body, request):
                answer: Callable[[Context], Awaitable[Json]] = resolve_name(function)
                return await answer(context)

    for spec in registry.built_in():
        if spec.console:
            section, routes = spec.console
            sections[section] = spec.name
            for path, function in routes.items():
                add_venue_route(path, function)

    @router.post("/enter")
    async def enter(body: Linked, response: Response) -> Json:
        return {"key": await access.enter(response, body.token)}

    @router.post("/waiting")
    async def waiting(body: Paging, request: Request) -> Json:
        async with access.admitted(request, body.key):
            listed = await console_plans.waiting(context, body.before)
            return listed | {name: context.settings.is_on(it) for name, it in sections.items()}

    @router.post("/signed")
    async def signed(body: Paging, request: Request) -> Json:
        async with access.admitted(request, body.key):
            return await console_plans.signed(context, body.before)

    @router.post("/positions")
    async def positions(body: Keyed, request: Request) -> Json:
        async with viewing(body, request):
            return await console_holdings.holdings(context)

    @router.post("/vault")
    async def vault(body: Charting, request: Request) -> Json:
        async with access.admitted(request, body.key):
            return await console_holdings.vault_charts(context, body.chain_id, body.vault)

    @router.post("/history")
    async def history(body: Keyed, request: Request) -> Json:
        async with viewing(body, request):
            return await console_holdings.past(context)

    @router.post("/earnings")
    async def earnings(body: Reporting, request: Request) -> Json:
        async with viewing(body, request):
            return await console_earnings.earned(context, body.since)

    @router.post("/statement")
    async def statement(body: Reporting, request: Request) -> Json:
        async with viewing(body, request):
            return await console_earnings.statement_file(context, body.since, body.layout)

    @router.post("/connect")
    async def connect(body: Naming, request: Request) -> Json:
        async with access.admitted(request, body.key):
            return await console_wallets.connect_link(context, body.name)

    @router.post("/default-wallet")
    async def default_wallet(body: Keyed, request: Request) -> Json:
        async with access.admitted(request, body.key):
            console_wallets.require_changeable(context)
            await context.wallets.make_default(body.wallet or "")
        return {}

    @router.post("/remove-wallet")
    async def remove_wallet(body: Keyed, request: Request, response: Response) -> Json:
        async with access.admitted(request, body.key):
            console_wallets.require_changeable(context)
            await context.wallets.remove(body.wallet or "")
            if context.settings.oauth:
                return {"key": await access.renew(request, response)}
        return {}

    @router.post("/revoke-access")
    async def revoke_access(body: Keyed, request: Request) -> Json:
        async with access.admitted(request, body.key):
            await access.revoke()
        return {}

    return router
