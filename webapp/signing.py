"""The signing page's callback. Every request carries the link's token in its body."""

import asyncio
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from pydantic import Field

from planner.chains.evm.abi.codec import to_bytes
from planner.context import Context
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.inputs.hashes import hashes_in
from planner.lifecycle import attempts
from planner.lifecycle.accounts import name_among_several
from planner.lifecycle.follow import POLL_SECONDS, Follower
from planner.lifecycle.obstacles import obstacle_in, try_rebuild
from planner.lifecycle.rebuild import Rebuild
from planner.lifecycle.submit import submit
from planner.policy.receivers import SavedReceiver
from planner.products.saved_receivers import parse_receiver
from planner.products.signed_receivers import ask_to_save
from planner.products.trial_payments import draft_trial
from planner.products.vaults.reads.valuation import Prices, Valuer
from planner.values import Frozen
from webapp.bounds_signer import BoundsSigner
from webapp.link_accounts import in_links_account
from webapp.receiver_offers import save_offers
from webapp.receiver_requests import (
    ReceiverOutcome,
    ReceiverRequest,
    Signature,
    Ticket,
    Typed,
    hand_in_signature,
    request_view,
)
from webapp.vault_risk import RiskView, VaultRisks
from webapp.view import plan_view
from webapp.view_models import Json, PlanView
from webapp.wallet_request import Handover, handover

Word = Annotated[str, Field(max_length=128, pattern=r"^[ -~]*$")]
Sealed = Annotated[str, Field(max_length=2048, pattern=r"^[ -~]*$")]
SigningHours = Literal[1, 24, 72, 168]


class Linked(Frozen):
    token: Word


class Looking(Linked):
    accepted: Sealed | None = None
    signing_hours: SigningHours | None = None
    released: tuple[Word, ...] = ()


class Opening(Linked):
    step: Word
    terms: Sealed
    form: Literal["step", "batch", "safe_file"] = "step"
    signing_hours: SigningHours | None = None
    ticked: tuple[Word, ...] = ()
    released: tuple[Word, ...] = ()


class Cancelling(Linked):
    released: tuple[Word, ...] = ()


class Answering(Linked):
    attempt: Word
    secret: Word


class Reporting(Answering):
    hash: str


class Signed(Answering):
    signature: Annotated[str, Field(pattern=r"^0x([0-9a-fA-F]{2}){0,1000}$")]


class Closing(Answering):
    state: Literal["rejected", "withdrawn"]


class AboutPayee(Linked):
    address: Word


class Labelling(AboutPayee):
    label: Typed


class ReceiverSigned(Linked):
    ticket: Ticket
    signature: Signature


class TrialLink(Frozen):
    token: str


class Earnings(Frozen):
    earnings: str | None


class Noted(Frozen):
    """Says nothing: the next view shows what came of the request."""


def _news(plan: Plan) -> Json:
    """All of a plan but how far it has been searched for, and what its rebuild came to."""
    return plan.model_dump(exclude={"cursor", "cursors", "doubt", "obstacle"})


def signing_router(context: Context, follower: Follower, bounds_signer: BoundsSigner) -> APIRouter:
    router = APIRouter(
        prefix="/api/sign", dependencies=[Depends(in_links_account(context, "token"))]
    )
    valuer, risks = Valuer(context), VaultRisks(context)

    async def linked(body: Linked) -> Plan:
        if plan := await context.plans.by_link(body.token):
            return plan
        raise WetinkError(
            "unknown_link",
            "This link is damaged, or another Wetink made it.",
            "Copy the whole link again, or ask your agent for it.",
        )

    def needs_quote(plan: Plan, body: Looking) -> bool:
        signable = attempts.is_signable(plan, context.plans.now())
        return signable and not attempts.blocking(plan, body.released)

    async def priced(plan: Plan, body: Looking) -> Prices:
        return await valuer.prices(plan, quoting=needs_quote(plan, body))

    async def rebuilt(plan: Plan, body: Looking) -> Rebuild | WetinkError | None:
        if not needs_quote(plan, body):
            return None
        if plan.replaces:
            await follower.refresh(plan.replaces, POLL_SECONDS)
        accepted = [bounds_signer.open(plan, body.accepted)] if body.accepted else []
        return await try_rebuild(context, plan, accepted, body.signing_hours)

    async def saved_for(plan: Plan) -> tuple[SavedReceiver, ...]:
        intent = plan.intent
        if intent.payees == {intent.owner: None}:
            return ()
        return await context.receivers.for_wallet(intent.owner, intent.chain_id)

    @router.post("/view")
    async def view(body: Looking) -> PlanView:
        stored = await linked(body)
        # The search seldom finds anything, so the rebuild does not wait for it.
        followed, fresh, prices = await asyncio.gather(
            follower.refresh(stored.id, POLL_SECONDS),
            rebuilt(stored, body),
            priced(stored, body),
        )
        plan, now = followed.plan, context.plans.now()
        if _news(plan) != _news(stored):
            fresh, prices = await asyncio.gather(rebuilt(plan, body), priced(plan, body))
        if not attempts.is_signable(plan, now):
            fresh = None
        if fresh is not None:
            # Every sentence must agree with what this rebuild found.
            found = {"obstacle": obstacle_in(fresh)}
            followed = replace(followed, plan=plan.model_copy(update=found))
        if isinstance(fresh, WetinkError):
            followed, fresh = replace(followed, problem=fresh.message), None
        skew = context.rpc(plan.signing_chain_id).skew
        shown = plan_view(
            followed,
            fresh,
            context.chain_of,
            bounds_signer,
            now,
            skew,
            prices,
            await saved_for(plan),
            context.settings,
        )
        return shown.model_copy(
            update={"owner_name": await name_among_several(context, shown.owner)}
        )

    @router.post("/earnings")
    async def earnings(body: Linked) -> Earnings:
        """Apart from the view, which must not wait for a vault's statistics."""
        return Earnings(earnings=await valuer.earnings((await linked(body)).intent))

    @router.post("/risk")
    async def risk(body: Linked) -> RiskView:
        return await risks.view((await linked(body)).intent)

    @router.post("/open", response_model_exclude_none=True)
    async def open_attempt(body: Opening) -> Handover:
        plan = await linked(body)
        bounds = bounds_signer.open(plan, body.terms)
        consent = attempts.Consent(
            body.step, bounds, body.ticked, body.released, body.form, body.signing_hours
        )
        if plan.replaces:
            await follower.refresh(plan.replaces)
        opened = await attempts.open_attempt(
            context, (await follower.refresh(plan.id)).plan, consent
        )
        return handover(opened, consent, context.chain_of(opened.attempt.chain_id))

    @router.post("/report")
    async def report(body: Reporting) -> Noted:
        plan = await linked(body)
        asked = attempts.own_attempt(plan, body.attempt, body.secret)
        found = hashes_in(body.hash, context.chain_of(asked.chain_id).family)
        if len(found) != 1 or not body.hash.strip().isalnum():
            raise WetinkError("invalid_hash", "That is not a hash.", "Nothing was changed.")
        await attempts.note_answer(context, plan, body.attempt, body.secret, found[0])
        return Noted()

    @router.post("/submit")
    async def hand_in(body: Signed) -> Noted:
        plan = await linked(body)
        await submit(context, plan, body.attempt, body.secret, to_bytes(body.signature))
        return Noted()

    @router.post("/close")
    async def close(body: Closing) -> Noted:
        plan = await linked(body)
        await attempts.close_unsent(context, plan, body.attempt, body.secret, body.state)
        return Noted()

    @router.post("/cancel")
    async def cancel(body: Cancelling) -> Noted:
        followed = await follower.refresh((await linked(body)).id)
        await attempts.cancel(context, followed.plan.id, body.released)
        return Noted()

    @router.post("/ask-to-save")
    async def to_save(body: Labelling) -> ReceiverRequest:
        """Only a payee that the page offers, and only for the wallet that pays it."""
        plan = await linked(body)
        fresh = await rebuilt(plan, Looking(token=body.token))
        draft = fresh.draft if isinstance(fresh, Rebuild) else None
        offers = save_offers(plan, draft, (), context.settings)
        if (offer := next((it for it in offers if it.address == body.address), None)) is None:
            message = "This page does not offer to save that address."
            raise WetinkError("unknown_receiver", message, "The console can save any other.")
        new = await parse_receiver(context, body.label, offer.address, offer.chain_id)
        on = context.chain_of(plan.intent.chain_id)
        return request_view(context, await ask_to_save(context, plan.intent.owner, new, on))

    @router.post("/receiver-signed")
    async def receiver_signed(body: ReceiverSigned) -> ReceiverOutcome:
        owner = (await linked(body)).intent.owner
        return await hand_in_signature(context, [owner], body.ticket, body.signature)

    @router.post("/test-payment")
    async def trial_payment(body: AboutPayee) -> TrialLink:
        trial = await draft_trial(context, await linked(body), body.address)
        return TrialLink(token=trial.link_token)

    return router
