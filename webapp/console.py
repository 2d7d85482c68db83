"""The console's callback. Each section has its own route, so a slow source holds up only that."""

from fastapi import APIRouter, Request, Response
from pydantic import StrictInt

from planner.context import Context
from planner.values import Frozen
from planner.venues.polymarket.access import has_markets
from webapp import console_holdings, console_markets, console_plans
from webapp.console_access import API, Access
from webapp.signing import Linked, Word
from webapp.view import Json


class Keyed(Frozen):
    key: Word


class Paging(Keyed):
    before: Word | None = None


class Charting(Keyed):
    chain_id: StrictInt
    vault: Word


def console_router(context: Context, access: Access) -> APIRouter:
    router = APIRouter(prefix=API)

    @router.post("/enter")
    async def enter(body: Linked, response: Response) -> Json:
        plan = await context.plans.by_link(body.token)
        return {"key": await access.enter(response, body.token, plan)}

    @router.post("/waiting")
    async def waiting(body: Paging, request: Request) -> Json:
        with context.acting_for(await access.admit(request, body.key)):
            listed = await console_plans.waiting(context, body.before)
            return listed | {"markets": has_markets(context)}

    @router.post("/signed")
    async def signed(body: Paging, request: Request) -> Json:
        with context.acting_for(await access.admit(request, body.key)):
            return await console_plans.signed(context, body.before)

    @router.post("/positions")
    async def positions(body: Keyed, request: Request) -> Json:
        with context.acting_for(await access.admit(request, body.key)):
            return await console_holdings.holdings(context)

    @router.post("/vault")
    async def vault(body: Charting, request: Request) -> Json:
        with context.acting_for(await access.admit(request, body.key)):
            return await console_holdings.vault_charts(context, body.chain_id, body.vault)

    @router.post("/history")
    async def history(body: Keyed, request: Request) -> Json:
        with context.acting_for(await access.admit(request, body.key)):
            return await console_holdings.past(context)

    @router.post("/markets")
    async def markets(body: Keyed, request: Request) -> Json:
        with context.acting_for(await access.admit(request, body.key)):
            return await console_markets.account(context)

    @router.post("/revoke-credentials")
    async def revoke_credentials(body: Keyed, request: Request) -> Json:
        with context.acting_for(await access.admit(request, body.key)):
            return await console_markets.revoke(context)

    @router.post("/connect")
    async def connect(body: Keyed, request: Request) -> Json:
        """Only for a first wallet: a link to look at the console must not replace its owner."""
        with context.acting_for(await access.admit(request, body.key)):
            if owner := await context.owner():
                return {"nonce": None, "owner": owner}
            return {"nonce": (await context.connections.open_or_reuse()).nonce, "owner": None}

    @router.post("/revoke-access")
    async def revoke_access(body: Keyed, request: Request) -> Json:
        await access.revoke(await access.admit(request, body.key))
        return {}

    return router
