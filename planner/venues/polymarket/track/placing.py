"""Posting a signed order, once."""

from contextlib import suppress

from pydantic import BaseModel, Field

from planner.core.step import SignatureRequest
from planner.core.submission import SubmitResult
from planner.errors import WetinkError
from planner.venues.polymarket.api.clob import Clob, Id, Status, refusal_in
from planner.venues.polymarket.api.replies import Millionths
from planner.venues.polymarket.build import messages
from planner.venues.polymarket.intents import OrderIntent

# The operator ends an order this long before its expiration.
EXPIRY_MARGIN_SECONDS = 60


class _Posted(BaseModel):
    success: bool
    error: str | None = Field(default=None, alias="errorMsg")
    order_id: Id | None = Field(default=None, alias="orderID")
    status: Status | None = None
    making: Millionths | None = Field(default=None, alias="makingAmount")
    taking: Millionths | None = Field(default=None, alias="takingAmount")


async def post_order(
    clob: Clob, intent: OrderIntent, message: SignatureRequest, signature: str
) -> SubmitResult:
    await _refresh_balance(clob, intent, message)
    now, seconds = (
        await clob.credential_store.clock.now(clob.credential_store.node),
        (intent.minutes or 0) * 60,
    )
    expiration = now + seconds + EXPIRY_MARGIN_SECONDS if seconds else 0
    body = {
        "order": messages.posted_order(message.typed_data, signature, expiration),
        "owner": clob.credentials.clob.key,
        "orderType": intent.order_type,
        "deferExec": False,
    }
    reply = await clob.send(
        "POST", "/order", body | ({"postOnly": True} if intent.post_only else {})
    )
    if (refusal := refusal_in(reply)) is not None:
        return SubmitResult(taken=False, words=clob.said(refusal))
    posted: _Posted = clob.parse(_Posted, reply)
    matched = (posted.taking if intent.action == "buy" else posted.making) or 0
    if (posted.error or not posted.success) and not matched:
        return SubmitResult(taken=False, words=clob.said(posted.error or "it gave no reason"))
    if posted.order_id != message.reference:
        return SubmitResult(taken=None, words="Polymarket answered with the id of another order.")
    return SubmitResult(
        taken=True, data={"status": posted.status, "matched": matched, "key": clob.key_name}
    )


async def _refresh_balance(clob: Clob, intent: OrderIntent, message: SignatureRequest) -> None:
    """The operator caches balances. If this fails, the order's own answer says what is wrong."""
    signed = messages.order_fields(message.typed_data)
    query = {"asset_type": "COLLATERAL", "signature_type": str(signed["signatureType"])}
    if intent.action == "sell":
        kind = "CONDITIONAL-V2" if intent.market.system == "v2" else "CONDITIONAL"
        query |= {"asset_type": kind, "token_id": signed["tokenId"]}
    with suppress(WetinkError):
        await clob.send("GET", "/balance-allowance/update", query=query)
