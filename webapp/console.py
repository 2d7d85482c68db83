"""The console's callback. Each section has its own route, so a slow source holds up only that."""

from fastapi import APIRouter, Request, Response
from pydantic import StrictInt

from planner.context import Context
from planner.errors import WetinkError
from planner.flow.following import Follower
from planner.flow.market_access import has_markets
from planner.plans.plan import UNFINISHED
from planner.store.console_link import claimed_owner
from planner.values import Frozen
from webapp import console_holdings, console_markets, console_plans
from webapp.console_access import API, Access
from webapp.signing import Linked, Word
from webapp.view import Json


class Keyed(Frozen):
    key: Word


class Charting(Keyed):
    chain_id: StrictInt
    vault: Word


def console_router(context: Context, follower: Follower, access: Access) -> APIRouter:
    router = APIRouter(prefix=API)

    @router.post("/enter")
    async def enter(body: Linked, response: Response) -> Json:
        plan = await context.plans.by_link(body.token)
        # An old link, left in a chat log, must not open the console for ever.
        live = plan and plan.status in UNFINISHED and plan.status != "unknown"
        recent = live or (plan and context.plans.now() < plan.expires_at)
        if recent or access.is_console_link(body.token):
            owner = plan.intent.owner if plan else claimed_owner(body.token)
            return {"key": access.grant(response, owner)}
        raise WetinkError(
            "unknown_link",
            "This link is damaged, or another Wetink made it.",
            "Copy the whole link again, or ask your agent for it.",
        )

    @router.post("/waiting")
    async def waiting(body: Keyed, request: Request) -> Json:
        with context.acting_for(access.require(request, body.key)):
            return await console_plans.waiting(context) | {"markets": has_markets(context)}

    @router.post("/signed")
    async def signed(body: Keyed, request: Request) -> Json:
        with context.acting_for(access.require(request, body.key)):
            return await console_plans.signed(context, follower)

    @router.post("/positions")
    async def positions(body: Keyed, request: Request) -> Json:
        with context.acting_for(access.require(request, body.key)):
            return await console_holdings.holdings(context)

    @router.post("/vault")
    async def vault(body: Charting, request: Request) -> Json:
        with context.acting_for(access.require(request, body.key)):
            return await console_holdings.vault_charts(context, body.chain_id, body.vault)

    @router.post("/history")
    async def history(body: Keyed, request: Request) -> Json:
        with context.acting_for(access.require(request, body.key)):
            return await console_holdings.past(context)

    @router.post("/markets")
    async def markets(body: Keyed, request: Request) -> Json:
        with context.acting_for(access.require(request, body.key)):
            return await console_markets.account(context)

    @router.post("/revoke-credentials")
    async def revoke_credentials(body: Keyed, request: Request) -> Json:
        with context.acting_for(access.require(request, body.key)):
            return await console_markets.revoke(context)

    return router
