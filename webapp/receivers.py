"""The console's receivers: the list, and saving or removing one by a wallet's signature."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, Request
from pydantic import StrictInt

from planner.context import Context
from planner.inputs.addresses import family_of
from planner.lifecycle.accounts import linked_names
from planner.policy.receivers import SavedReceiver, overriding
from planner.products.saved_receivers import parse_receiver
from planner.products.signed_receivers import ask_to_remove, ask_to_save
from webapp.console import Keyed
from webapp.console_access import API, Access
from webapp.receiver_offers import save_offers
from webapp.receiver_requests import (
    ReceiverOutcome,
    ReceiverRequest,
    Signature,
    Ticket,
    Typed,
    hand_in_signature,
    request_view,
    require_among,
)
from webapp.signing import Word
from webapp.view_models import Json

# Of the newest halted plans, so many are looked through, and so many shown.
HALTED_READ, HALTED_SHOWN = 20, 3


class Changing(Keyed):
    wallet: Word
    label: Typed
    # The chain that the wallet is on, and so where a contract wallet's word is checked.
    wallet_chain_id: StrictInt


class Saving(Changing):
    address: Typed
    chain_id: StrictInt
    only_token: Typed | None = None
    least: Typed | None = None


class Removing(Changing):
    signed_on: StrictInt | None = None


class HandingIn(Keyed):
    ticket: Ticket
    signature: Signature


def receivers_router(context: Context, access: Access) -> APIRouter:
    router = APIRouter(prefix=f"{API}/receivers")

    @asynccontextmanager
    async def admitted(request: Request, body: Keyed) -> AsyncIterator[dict[str, str]]:
        async with access.admitted(request, body.key):
            yield await linked_names(context)

    @router.post("")
    async def listed(body: Keyed, request: Request) -> Json:
        async with admitted(request, body) as wallets:
            return await _listing(context, wallets)

    @router.post("/ask-to-save")
    async def to_save(body: Saving, request: Request) -> ReceiverRequest:
        async with admitted(request, body) as wallets:
            require_among(body.wallet, wallets)
            terms = (body.only_token or None, body.least or None)
            new = await parse_receiver(context, body.label, body.address, body.chain_id, *terms)
            on = context.chain(body.wallet_chain_id)
            return request_view(context, await ask_to_save(context, body.wallet, new, on))

    @router.post("/ask-to-remove")
    async def to_remove(body: Removing, request: Request) -> ReceiverRequest:
        async with admitted(request, body) as wallets:
            require_among(body.wallet, wallets)
            on = context.chain(body.wallet_chain_id)
            asked = await ask_to_remove(context, body.wallet, body.label, body.signed_on, on)
            return request_view(context, asked)

    @router.post("/signed")
    async def signed(body: HandingIn, request: Request) -> ReceiverOutcome:
        async with admitted(request, body) as wallets:
            return await hand_in_signature(context, wallets, body.ticket, body.signature)

    return router


async def _listing(context: Context, wallets: dict[str, str]) -> Json:
    settings, terminal = context.settings, await context.receivers.for_wallet(None)
    return {
        "terminal": [_row(context, each, terminal) for each in terminal],
        "wallets": [
            {
                "name": name,
                "address": address,
                "family": family_of(address),
                "receivers": [
                    _row(context, each, terminal)
                    for each in await context.receivers.all(address)
                    if each.wallet
                ],
            }
            for address, name in wallets.items()
        ],
        "chains": [{"id": each.id, "name": each.name} for each in settings.enabled_chains],
        "terminal_only": settings.policy.saved_receivers_only and not settings.links_wallets,
        "stopped": await _stopped(context, wallets),
    }


def _row(context: Context, saved: SavedReceiver, terminal: tuple[SavedReceiver, ...]) -> Json:
    def named(chain_id: int) -> str:
        chain = context.settings.known_chains.get(chain_id)
        return chain.name if chain else f"chain {chain_id}"

    other = overriding(saved, terminal)
    return {
        "label": saved.label,
        "address": saved.address,
        "chain": named(saved.chain_id),
        "takes": saved.terms,
        "is_new": saved.is_new(context.plans.now()),
        "signed_on": saved.signed_on,
        "paid_from": named(saved.signed_on) if saved.signed_on else None,
        "gives_way_to": other.label if other else None,
    }


async def _stopped(context: Context, wallets: dict[str, str]) -> list[Json]:
    """A halted plan gets no link in chat, so this is the way to its page."""
    found: list[Json] = []
    for plan in await context.owners_plans(HALTED_READ, ["halted"]):
        intent, codes = plan.intent, {each.code for each in plan.baseline.warnings}
        recent = context.plans.now() < plan.expires_at
        if recent and intent.owner in wallets and "receiver_not_saved" in codes:
            saved = await context.receivers.for_wallet(intent.owner, intent.chain_id)
            if any(not it.saved_as for it in save_offers(plan, None, saved, context.settings)):
                found.append({"summary": plan.baseline.summary, "url": f"/sign#{plan.link_token}"})
    return found[:HALTED_SHOWN]
