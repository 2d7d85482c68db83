"""Taking orders off the book. No chain records it, so it is done on the operator's word."""

from contextlib import suppress

from pydantic import BaseModel

from planner.chains.evm.abi.codec import to_hex
from planner.core.build import Build
from planner.core.step import SignatureRequest, Step
from planner.core.submission import Submission, SubmissionStatus, SubmitResult
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.text import quoted
from planner.values import ZERO_ADDRESS, Call
from planner.venues.polymarket.account import Account
from planner.venues.polymarket.api.clob import Clob, Id, OpenOrders, SignedOutError, refusal_in
from planner.venues.polymarket.api.credentials import CredentialStore
from planner.venues.polymarket.build import messages
from planner.venues.polymarket.build.steps import StepBuilder
from planner.venues.polymarket.build.tally import HEADINGS, Entry, Fate, Tally, take_tally
from planner.venues.polymarket.intents import CancelIntent
from planner.venues.polymarket.markets import RestingOrder
from planner.venues.polymarket.track.batches import over

# How long a request that got no answer is given to show in the list of open orders.
DOUBT_SECONDS = 30
UNTIL_IT_ACTS = "An order can still fill until Polymarket has taken it off the book."
ON_ITS_WORD = "This is Polymarket's word: no chain records a cancellation."
OTHER_KEYS = (
    "Polymarket shows Wetink only the orders that were placed with the same credentials. One from "
    "another app may stay open: look on Polymarket's site."
)
UNREADABLE = "Polymarket also lists an order that Wetink cannot read: look on Polymarket's site."


class _Cancelled(BaseModel):
    canceled: list[Id] | None = None
    not_canceled: dict[str, str] | None = None


class _Record(BaseModel):
    """What is kept of the one request."""

    # The orders that were open just before it. None if the book would not say.
    before: list[RestingOrder] | None = None
    cancelled: list[str] = []


def targets(listing: OpenOrders, order_ids: tuple[str, ...]) -> list[RestingOrder]:
    """The open orders among these, or all of them when none is named."""
    return [it.as_resting() for it in listing.orders if not order_ids or it.id in order_ids]


async def read_standing(
    credential_store: CredentialStore, account: Account, intent: CancelIntent
) -> Tally:
    """Each order as it stands now, with those that have left the book since the draft."""
    if not account.signed_in or account.listing is None:
        return Tally([])
    now = targets(account.listing, intent.orders)
    ids = [*intent.orders, *(each.id for each in (*intent.listed, *now))]
    seen = [*intent.listed, *now]
    fates: dict[str, Fate] = dict.fromkeys((each.id for each in now), "open")
    try:
        return await take_tally(await Clob.of(credential_store), ids, seen, fates)
    except WetinkError:
        # Not knowing how one order ended must not keep the others on the book.
        known = {each.id: each for each in seen}
        return Tally([Entry(it, fates.get(it, "gone"), known.get(it)) for it in dict.fromkeys(ids)])


def build_cancel(builder: StepBuilder, intent: CancelIntent, tally: Tally, request: str) -> Build:
    account, left = builder.account, tally.sentences("filled", "gone")
    listing = account.listing or OpenOrders([])
    caveats = _caveats(listing)
    if account.signed_in and not (tally.of("open") or listing.unreadable):
        said = ["There is no open order to cancel.", *left, *(each.message for each in caveats)]
        halt = warning("nothing_to_cancel", "halt", " ".join(said))
        return Build(summary=f"{intent.title} on Polymarket.", warnings=(halt,))
    data = messages.cancellation(intent.chain_id, intent.wallet, intent.orders, request)
    which = ", ".join(intent.orders) or "every open order"
    step = Step(
        id="cancel",
        chain_id=intent.chain_id,
        call=Call(to=ZERO_ADDRESS, data="0x"),
        message=SignatureRequest(data=data, reference=to_hex(data.digest)),
        title="Cancel",
        decoded=(f"Tell Wetink to cancel {which}. This signature is not sent on.",),
        deadline=builder.terms.deadline,
        effects=(),
    )
    listed = tally.lines("open")
    ask = f"{intent.title} on Polymarket{': ' if listed else ''}{'; '.join(listed)}."
    rows: dict[Fate, str] = {
        "open": "Order",
        "filled": HEADINGS["filled"],
        "gone": HEADINGS["gone"],
    }
    return Build(
        summary=" ".join([ask, *left]),
        steps=(*([] if account.signed_in else [builder.sign_in()]), step),
        warnings=(
            *_too_late(tally),
            *(caveats if _is_hidden(listing, tally) or not intent.orders else []),
            *([warning("rests_on_operator", "info", UNTIL_IT_ACTS)] if listed else []),
        ),
        facts=tuple(
            (name, line[0].upper() + line[1:])
            for fate, name in rows.items()
            for line in tally.lines(fate)
        ),
    )


async def post_cancel(clob: Clob, intent: CancelIntent) -> SubmitResult:
    record = _Record()
    # The answer holds only ids, and an order cannot be read once it is off the book.
    with suppress(WetinkError):
        record.before = targets(await clob.open_orders(intent.wallet), intent.orders)
    try:
        reply = await clob.cancel(intent.wallet, intent.orders)
        if (refusal := refusal_in(reply)) is not None:
            return SubmitResult(taken=False, words=clob.said(refusal))
        result: _Cancelled = clob.parse(_Cancelled, reply)
    except WetinkError as error:
        return SubmitResult(taken=None, words=error.message, data=record.model_dump())
    record.cancelled = result.canceled or []
    reason = clob.said(next(iter((result.not_canceled or {}).values()), ""))
    words = f"Polymarket said {quoted(reason, 160)}." if reason else ""
    return SubmitResult(taken=True, words=words, data=record.model_dump())


async def trace_cancel(
    credential_store: CredentialStore, intent: CancelIntent, filing: Submission
) -> SubmissionStatus:
    """An order counts as off the book only once the list lacks it, whatever the answer was."""
    reply, patient = filing.reply, credential_store.now - filing.filed_at < DOUBT_SECONDS
    if reply and reply.taken is False:
        return over(f"Polymarket cancelled nothing: {reply.words.rstrip('.')}.")
    if reply is None and patient:
        return SubmissionStatus()
    record = _Record.model_validate(reply.data if reply else {})
    try:
        clob = await Clob.of(credential_store)
        listing = await clob.open_orders(intent.wallet)
    except SignedOutError as error:
        return over(f"It is not known whether that was cancelled. {error.message} Cancel again.")
    now = targets(listing, intent.orders)
    # An order that was placed since is none of this plan's.
    asked = [*intent.listed, *(now if record.before is None else record.before)]
    ids = [*intent.orders, *(each.id for each in asked), *record.cancelled]
    fates: dict[str, Fate] = dict.fromkeys(record.cancelled, "cancelled")
    fates |= dict.fromkeys((each.id for each in now), "open")
    tally = await take_tally(clob, ids, [*asked, *now], fates)

    # An entry that cannot be read may be any order that is not known to have ended.
    unsure = listing.unreadable and (tally.of("gone") or not intent.orders)
    still_open = bool(tally.of("open") or unsure)
    if still_open and patient:
        return SubmissionStatus(
            note="Polymarket has been asked to cancel, and still lists an open order."
        )
    said, hidden = [tally.outcome()], _is_hidden(listing, tally)
    if unsure or hidden:
        said.append(UNREADABLE if unsure else OTHER_KEYS)
    elif still_open:
        said += [reply.words if reply else "", "Try again, or cancel on Polymarket's site."]
    elif tally.of("cancelled"):
        said.append(ON_ITS_WORD)
    in_vain = tally.of("filled") and not (tally.of("cancelled") or tally.of("gone"))
    standing = over(" ".join(filter(None, said)), done=not (still_open or hidden or in_vain))
    caveats = [] if intent.orders or unsure else _caveats(listing)
    return standing.model_copy(update={"warnings": (*_too_late(tally), *caveats)})


def _is_hidden(listing: OpenOrders, tally: Tally) -> bool:
    """Whether a named order may be open under other credentials, which is why it was never seen."""
    return not listing.wallet_wide and any(each.order is None for each in tally.of("gone"))


def _too_late(tally: Tally) -> list[PlanWarning]:
    if not (count := len(tally.of("filled"))):
        return []
    message = "An order filled before it could be cancelled. That trade stands."
    if count > 1:
        message = f"{count} orders filled before they could be cancelled. Those trades stand."
    return [warning("order_filled", "warn", message)]


def _caveats(listing: OpenOrders) -> list[PlanWarning]:
    if listing.unreadable:
        return [warning("orders_unlisted", "warn", UNREADABLE)]
    return [] if listing.wallet_wide else [warning("orders_unlisted", "info", OTHER_KEYS)]
