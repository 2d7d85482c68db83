"""The console's list of connected apps, each of which is one grant."""

from fastapi import APIRouter, Request, Response

from planner.errors import WetinkError
from planner.store.grants import Grant, Grants
from planner.text import timestamp
from webapp.console import Keyed
from webapp.console_access import API, Access
from webapp.oauth.clients import client_view
from webapp.signing import Word
from webapp.view_models import Json


class Disconnecting(Keyed):
    id: Word


def apps_router(grants: Grants, access: Access) -> APIRouter:
    router = APIRouter(prefix=f"{API}/apps")

    @router.post("")
    async def listed(body: Keyed, request: Request) -> Json:
        async with access.admitted(request, body.key):
            return {"apps": [_app(each) for each in await grants.of_account()]}

    @router.post("/disconnect")
    async def disconnect(body: Disconnecting, request: Request, response: Response) -> Json:
        async with access.admitted(request, body.key):
            grant = next((it for it in await grants.of_account() if it.id == body.id), None)
            if grant is None:
                raise WetinkError("unknown_app", "That app is not connected.", "Reload the page.")
            await grants.revoke(grant)
            return {"key": await access.renew(request, response)}

    return router


def _app(grant: Grant) -> Json:
    return client_view(grant.authorization) | {
        "id": grant.id,
        "wallet": grant.address,
        "connected_at": timestamp(grant.created_at),
        "ends_at": timestamp(grant.ends_by),
    }
