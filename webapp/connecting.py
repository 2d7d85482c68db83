"""The connect page's callback."""

from fastapi import APIRouter

from planner.context import Context
from planner.inputs.addresses import parse_address
from planner.lifecycle.accounts import linked_names
from planner.values import Frozen
from webapp.signing import Word
from webapp.view_models import Json


class Asking(Frozen):
    nonce: Word


class Sharing(Asking):
    address: Word


def connecting_router(context: Context) -> APIRouter:
    router = APIRouter(prefix="/api/connect")

    @router.post("/view")
    async def view(body: Asking) -> Json:
        request = await context.connections.get(body.nonce)
        replaced = request.wallet if request.outcome == "pending" else None
        return {
            "outcome": request.outcome,
            "address": request.address,
            "name": request.name,
            "replaces": replaced and {"name": replaced.name, "address": replaced.address},
        }

    @router.post("/share")
    async def share(body: Sharing) -> Json:
        address = parse_address(body.address)
        was_called = (await linked_names(context)).get(address)
        await context.connections.claim(body.nonce, address)
        renamed = was_called != (await linked_names(context)).get(address)
        return await view(body) | {"renamed_from": was_called if renamed else None}

    return router
