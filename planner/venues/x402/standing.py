"""Where a purchase stands. Paid and delivered are two facts, and every sentence gives both."""

from typing import Literal

from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.core.submission import SubmissionStatus
from planner.core.warnings import PlanWarning, warning
from planner.values import Frozen
from planner.venues.x402.delivery import Received, delivery_of, received_of
from planner.venues.x402.proof import Finding
from planner.venues.x402.results import Delivery, Payment

UNPAID: tuple[Finding, ...] = ("expired", "cancelled", "displaced")
PAYMENT_WORDS: dict[Finding, str] = {
    "open": "The chain shows no payment so far. The seller can still collect {price} until ten "
    "minutes after you clicked, so that much of the budget stays set aside.",
    "unread": "The payment of {price} was collected or cancelled, and Wetink is finding out which.",
    "paid": "You paid {price}, and the chain confirms it.",
    "expired": "Nothing was paid, and the time in which the seller could collect is over.",
    "cancelled": "Nothing was paid: the payment was cancelled on the chain.",
    "displaced": "This payment can never be collected: another transfer that your wallet signed "
    "ran in its place. Look at your wallet's history.",
}
DELIVERY_WORDS: dict[Delivery, str] = {
    "pending": "Wetink is waiting for the seller's answer.",
    "delivered": "The answer has arrived, and your agent can read it.",
    "failed": "The seller replied, but gave no answer.",
    "lost": "The seller's reply did not reach Wetink whole, and Wetink does not ask twice.",
}
# By payment, then for a delivery that is pending, made, and missed.
HEADLINES: dict[Payment, tuple[str, str, str]] = {
    "pending": ("Waiting for the answer", "Delivered, not yet paid", "No answer, and may be paid"),
    "paid": ("Paid, waiting for the answer", "Paid and delivered", "Paid, but not delivered"),
    "not_paid": ("Not paid, waiting", "Delivered, and not paid", "Not paid, and not delivered"),
}


class Progress(Frozen):
    """What is kept between two looks at the chain."""

    finding: Finding = "open"
    block: int = 0
    # No reply is stored, and the time for one is over.
    overdue: bool = False


class Outcome(Frozen):
    payment: Payment = "unsigned"
    delivery: Delivery = "not_requested"
    received: Received | None = None
    attempt: Attempt | None = None


def outcome_of(plan: Plan) -> Outcome:
    """From the store alone. A reply shows at once, even while no node answers."""
    if not plan.filed:
        return Outcome()
    attempt, standing = plan.filed[-1]
    assert attempt.filing is not None
    progress = Progress.model_validate(standing.notes)
    unpaid: Payment = "not_paid" if progress.finding in UNPAID else "pending"
    return Outcome(
        payment="paid" if plan.successes else unpaid,
        delivery=delivery_of(attempt.filing, overdue=progress.overdue),
        received=received_of(attempt.filing),
        attempt=attempt,
    )


def standing_of(
    price: str, progress: Progress, delivery: Delivery, *, final: bool, replied: bool
) -> SubmissionStatus:
    """`final` is whether no reorganisation can undo a finding that nothing was paid."""
    finding, missed = progress.finding, delivery in ("failed", "lost")
    payment: Payment = "not_paid" if finding in UNPAID else "pending"
    if finding == "paid":
        payment = "paid"
    outcome: Literal["open", "done", "refused", "cancelled"] = "done"
    if "pending" in (payment, delivery):
        outcome = "open"
    elif payment == "not_paid" and missed:
        outcome = "cancelled" if finding == "cancelled" else "refused"
    settled = outcome != "open" and (payment == "paid" or final)
    return SubmissionStatus(
        outcome=outcome,
        headline=HEADLINES[payment][2 if missed else int(delivery == "delivered")],
        note=f"{DELIVERY_WORDS[delivery]} {PAYMENT_WORDS[finding].format(price=price)}",
        watched=not settled,
        # A process that was only asleep may yet store the reply.
        spent=settled and replied,
        warnings=_warnings(payment) if missed else (),
        notes=progress.model_dump(),
    )


def _warnings(payment: Payment) -> tuple[PlanWarning, ...]:
    if payment == "paid":
        message = "Only the seller can give the money back. Buying again would pay again."
        return (warning("paid_not_delivered", "warn", message),)
    if payment == "pending":
        message = "If you buy this again before that time is over, you may pay twice."
        return (warning("payment_outstanding", "warn", message),)
    return ()
