"""The connect page's callback."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import Field, StrictInt

from planner.chains.evm.abi.codec import to_bytes
from planner.context import Context
from planner.inputs.addresses import parse_any_address
from planner.lifecycle.accounts import linked_names
from planner.lifecycle.linking import family_wanted, require_wallet
from planner.products.joining import Joining, Signing, only_chain
from planner.registry import EVM
from planner.values import Frozen
from webapp.link_accounts import in_links_account
from webapp.receiver_requests import Signature
from webapp.signing import Word
from webapp.view import chain_view
from webapp.view_models import Json


class Asking(Frozen):
    nonce: Word


class Sharing(Asking):
    address: Word


class WalletSigning(Frozen):
    address: Word
    chain_id: Annotated[StrictInt, Field(ge=1, lt=2**53)]
    signature: Signature = "0x"

    def parsed(self) -> Signing:
        return Signing(parse_any_address(self.address), self.chain_id, to_bytes(self.signature))


class Wanting(Asking):
    new: WalletSigning
    # A wallet that is in the account, once the new one has signed.
    member: WalletSigning | None = None


class Approved(Wanting):
    member: WalletSigning


def connecting_router(context: Context) -> APIRouter:
    router = APIRouter(
        prefix="/api/connect", dependencies=[Depends(in_links_account(context, "nonce"))]
    )

    @router.post("/view")
    async def view(body: Asking) -> Json:
        request = await context.connections.get(body.nonce)
        replaced = request.replaces if request.outcome == "pending" else ()
        shown: Json = {
            "outcome": request.outcome,
            "address": request.address,
            "name": request.name,
            "family": family_wanted(context, request.name),
            "replaces": [asdict(it) for it in replaced if it.family in context.settings.families],
        }
        if context.settings.oauth and request.outcome == "pending":
            shown["members"] = [it.address for it in await context.linked_wallets(EVM)]
        return shown

    @router.post("/share")
    async def share(body: Sharing) -> Json:
        address = parse_any_address(body.address)
        require_wallet(context, address, (await context.connections.get(body.nonce)).name)
        was_called = (await linked_names(context)).get(address)
        await context.connections.claim(body.nonce, address)
        renamed = was_called != (await linked_names(context)).get(address)
        return await view(body) | {"renamed_from": was_called if renamed else None}

    if not context.settings.oauth:
        return router

    async def joining(body: Asking, request: Request) -> Joining:
        origin = context.settings.public_url or str(request.base_url).rstrip("/")
        return Joining(context, origin, await context.connections.get(body.nonce))

    @router.post("/message")
    async def message(body: Wanting, request: Request) -> Json:
        asked, new = await joining(body, request), body.new.parsed()
        if body.member is None:
            text = await asked.text_for_new(new)
        else:
            text = await asked.text_for_approval(new, body.member.parsed())
        only = None if body.member else only_chain(context, new.address)
        return {"text": text, "chain": only and chain_view(only)}

    @router.post("/join")
    async def join(body: Approved, request: Request) -> Json:
        await (await joining(body, request)).join(body.new.parsed(), body.member.parsed())
        return await view(body)

    return router
