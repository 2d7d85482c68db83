"""The connect page's callback."""

from dataclasses import asdict

from fastapi import APIRouter

from planner.context import Context
from planner.inputs.addresses import parse_any_address
from planner.lifecycle.accounts import linked_names
from planner.lifecycle.linking import family_wanted, require_wallet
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
        replaced = request.replaces if request.outcome == "pending" else ()
        return {
            "outcome": request.outcome,
            "address": request.address,
            "name": request.name,
            "family": family_wanted(context, request.name),
            "replaces": [asdict(it) for it in replaced if it.family in context.settings.families],
        }

    @router.post("/share")
    async def share(body: Sharing) -> Json:
        address = parse_any_address(body.address)
        require_wallet(context, address, (await context.connections.get(body.nonce)).name)
        was_called = (await linked_names(context)).get(address)
        await context.connections.claim(body.nonce, address)
        renamed = was_called != (await linked_names(context)).get(address)
        return await view(body) | {"renamed_from": was_called if renamed else None}

    return router
