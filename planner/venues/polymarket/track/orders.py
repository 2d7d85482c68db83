"""Where a posted order stands. It ends when the book is done with it and the chain holds every
fill that the book reports; accepted is not filled, and matched is not settled."""

from dataclasses import dataclass

from pydantic import BaseModel

from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.core.submission import Submission, SubmissionStatus
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.interfaces.venues import SubmissionUpdate
from planner.text import quoted
from planner.venues.polymarket.api.clob import ENDED, Clob, Order, Trade
from planner.venues.polymarket.api.credentials import CredentialStore
from planner.venues.polymarket.api.gamma import find_market
from planner.venues.polymarket.build.amounts import LOT
from planner.venues.polymarket.build.ordering import price_words, too_small_to_sell
from planner.venues.polymarket.intents import OrderIntent
from planner.venues.polymarket.track.fills import FillFinder, Fills
from planner.venues.polymarket.track.placing import EXPIRY_MARGIN_SECONDS

# How long an order must be missing from the book before that is believed: one that was accepted,
# and one whose posting got no answer and may still be on its way.
MISSING_SECONDS = 10
UNANSWERED_SECONDS = 90
# A trade that failed can still be confirmed. After this it is looked for only when asked about.
AFTERWATCH_SECONDS = 60 * 60
UNKNOWN_ORDER = (400, 404)
NOTHING_SPENT = "The chain shows no fill, and nothing was spent."
MAY_YET_SETTLE = (
    "The chain shows no fill so far, but Polymarket can still settle a trade that failed. A new "
    "order could then fill as well as this one."
)

OUT_OF_SIGHT = (
    "The credentials that placed this order were revoked, and Polymarket does not show it to new "
    "ones. It may still be open: look on Polymarket's site."
)


class Notes(BaseModel):
    searched_block: int = 0
    missing_since: int | None = None
    ended_at: int | None = None
    # Whether the book has ever shown it.
    seen: bool = False
    # Whether it was cancelled for safety.
    recalled: bool = False


@dataclass(frozen=True)
class Report:
    """What the operator says."""

    order: Order | None
    trades: list[Trade]


async def trace_order(
    credential_store: CredentialStore, plan: Plan, attempt: Attempt
) -> SubmissionUpdate:
    return await _Tracer(credential_store, plan, attempt).look()


class _Tracer:
    def __init__(self, credential_store: CredentialStore, plan: Plan, attempt: Attempt) -> None:
        message, intent, filing = attempt.steps[0].message, plan.intent, attempt.filing
        assert isinstance(intent, OrderIntent)
        assert message is not None
        assert filing is not None
        self._credential_store, self._plan, self._attempt = credential_store, plan, attempt
        self._intent, self._id = intent, message.reference
        self._filing: Submission = filing
        self._notes = Notes.model_validate(filing.standing.notes)

    async def look(self) -> SubmissionUpdate:
        filing, notes, report, problem = self._filing, self._notes, None, None
        refused = filing.reply is not None and filing.reply.taken is False
        # The book first, so that the chain is at least as new as what it says.
        is_open = filing.standing.outcome == "open"
        # An order that was ended for being missing may yet turn up.
        if not refused and (is_open or (filing.standing.watched and notes.missing_since)):
            try:
                report = await self._ask_book()
            except WetinkError as error:
                problem = error.message if is_open else None
        hints = [trade.transaction_hash or "" for trade in report.trades] if report else []
        known = [each for each in self._plan.successes if each.attempt_id == self._attempt.id]
        finder = FillFinder(self._credential_store.node, self._intent, self._attempt)
        fills = await finder.find(known, hints, notes.searched_block)
        notes.searched_block = fills.searched_block

        if not fills.all_found:
            standing = SubmissionStatus(
                note="The exchange shows a fill, and Wetink is looking for it."
            )
        elif fills.complete:
            standing = self._ended(fills, report)
        elif report:
            standing = await self._judge(report, fills)
        elif refused or not is_open:
            standing = self._ended(fills, None)
        else:
            standing = SubmissionStatus(
                note="It was signed, and Polymarket cannot be asked about it now."
            )
        if standing.outcome == "open":
            notes.ended_at = None
        standing = standing.model_copy(update={"notes": notes.model_dump()})
        return SubmissionUpdate(standing, fills.new, None if fills.complete else problem)

    async def _ask_book(self) -> Report:
        credential_store = self._credential_store
        clob, age = await Clob.of(credential_store), credential_store.now - self._filing.filed_at
        since = await credential_store.clock.now(credential_store.node) - age
        # The order first: its trades then hold every match that came before it ended.
        order = await clob.order(self._id) or await self._under_another_key(clob)
        trades = await clob.trades(self._intent.market.condition_id, since, [self._id])
        return Report(order, [trade for trade in trades if trade.shares_of(self._id)])

    async def _under_another_key(self, clob: Clob) -> Order | None:
        """An order outlives the credentials that posted it, and new ones cannot read it by id."""
        intent, reply = self._intent, self._filing.reply
        if not intent.rests or (reply and reply.data.get("key") == clob.key_name):
            return None
        listing = await clob.open_orders(intent.wallet)
        if found := next((each for each in listing.orders if each.id == self._id), None):
            return found
        is_hidden = reply and "key" in reply.data and not listing.wallet_wide
        if is_hidden and await self._may_still_rest():
            raise WetinkError("signed_out", OUT_OF_SIGHT)
        return None

    async def _may_still_rest(self) -> bool:
        minutes, age = self._intent.minutes, self._credential_store.now - self._filing.filed_at
        if minutes and age > minutes * 60 + EXPIRY_MARGIN_SECONDS:
            return False
        return not (await find_market(self._credential_store.node, self._intent.market.id)).closed

    async def _judge(self, report: Report, fills: Fills) -> SubmissionStatus:
        order, notes, now = report.order, self._notes, self._credential_store.now
        said = self._filing.reply.data if self._filing.reply else {}
        notes.seen = notes.seen or bool(order or report.trades or said)
        notes.missing_since = None if order else notes.missing_since or now

        matched = sum(trade.shares_of(self._id) for trade in report.trades)
        matched = max(matched, order.size_matched if order else 0, int(str(said.get("matched", 0))))
        failed = sum(it.shares_of(self._id) for it in report.trades if it.status == "FAILED")
        if (unproven := matched - failed - fills.shares) >= LOT:
            return _unproven(unproven, report)
        if order and order.is_open and (self._intent.rests or order.status != "UNMATCHED"):
            other = "seller" if self._intent.action == "buy" else "buyer"
            waits = f"is on the book, waiting for a {other}"
            return SubmissionStatus(
                note=f"The order {waits if self._intent.rests else 'is being matched'}."
            )
        # A limit order is answered with "matched" though only a part has, and the rest rests.
        may_rest = self._intent.rests and said.get("status") == "MATCHED"
        if order is None and (may_rest or said.get("status") not in ENDED):
            patience = MISSING_SECONDS if notes.seen else UNANSWERED_SECONDS
            if now - (notes.missing_since or now) < patience:
                return SubmissionStatus(
                    note="Polymarket does not list the order. Wetink keeps asking."
                )
            if not (notes.seen or notes.recalled):
                await self._recall()
                # It may have matched just before that.
                return await self._judge(await self._ask_book(), fills)
        return self._ended(fills, report)

    async def _recall(self) -> None:
        """Should it be in some queue after all, this takes it out."""
        clob = await Clob.of(self._credential_store)
        reply = await clob.send("DELETE", "/order", {"orderID": self._id})
        if reply.status_code not in UNKNOWN_ORDER:
            clob.parse(object, reply)
        self._notes.recalled = True

    def _ended(self, fills: Fills, report: Report | None) -> SubmissionStatus:
        notes, now, before = self._notes, self._credential_store.now, self._filing.standing
        notes.ended_at = notes.ended_at or now
        watched = not fills.complete and now - notes.ended_at < AFTERWATCH_SECONDS
        if fills.shares:
            return SubmissionStatus(
                outcome="done",
                note="The order is filled." if fills.whole else "The order filled in part.",
                watched=watched,
                spent=fills.complete,
                warnings=tuple(self._remarks(fills)),
            )
        if before.outcome != "open":
            return before.model_copy(update={"watched": watched})
        cause, nothing = self._why_unfilled(report), NOTHING_SPENT
        if report and report.trades:
            nothing = MAY_YET_SETTLE
        if cause is None:
            note = f"The order was cancelled, or expired. {nothing}"
            return SubmissionStatus(outcome="cancelled", note=note, watched=watched)
        return SubmissionStatus(outcome="refused", note=f"{cause} {nothing}", watched=watched)

    def _why_unfilled(self, report: Report | None) -> str | None:
        reply = self._filing.reply
        if reply and reply.taken is False:
            return f"Polymarket refused the order, saying {quoted(reply.words.rstrip('.'), 160)}."
        if not self._notes.seen:
            return "Posting the order got no answer, and Polymarket has no record of it."
        if report and report.trades:
            return "The order was matched, and Polymarket says that its trade failed."
        return None if self._intent.rests else "The order found nothing at its price."

    def _remarks(self, fills: Fills) -> list[PlanWarning]:
        if fills.whole:
            return []
        intent, trade = self._intent, self._plan.baseline.trade
        of = "" if intent.in_cash else f" of {price_words(intent.size)}"
        message = f"Only {price_words(fills.shares)}{of} shares filled. The rest is off the book."
        left = fills.shares if intent.action == "buy" else intent.size - fills.shares
        least = trade.least_shares if trade else 0
        return [warning("partial_fill", "warn", message), *too_small_to_sell(left, least)]


def _unproven(shares: int, report: Report) -> SubmissionStatus:
    note = f"Polymarket has matched {price_words(shares)} shares that the chain does not show yet."
    if all(trade.status != "CONFIRMED" for trade in report.trades):
        return SubmissionStatus(note=note)
    message = "Polymarket calls a fill confirmed that is not on the chain. It is not counted."
    return SubmissionStatus(note=note, warnings=(warning("fill_unproven", "warn", message),))
