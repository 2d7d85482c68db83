"""From a wallet's signature over a message to one post to the venue, and never a second."""

import asyncio

from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.core.submission import Submission, SubmitResult
from planner.errors import WetinkError
from planner.interfaces.venues import SignatureChecker, SignatureSubmitter, WrongSignatureError
from planner.lifecycle.attempts import LOOK_AGAIN, own_attempt
from planner.store.plans import StoreTransaction


async def submit(
    context: Context, plan: Plan, attempt_id: str, secret: str, signature: bytes
) -> None:
    """The signature is checked, posted and forgotten. Handing it in again changes nothing."""
    attempt = own_attempt(plan, attempt_id, secret)
    if (message := attempt.steps[0].message) is None:
        raise WrongSignatureError(plan.intent.owner)
    if (checked := await _checked(context, plan, attempt, signature)) is None:
        return

    def claim(current: Plan, store: StoreTransaction) -> bool:
        mine = own_attempt(current, attempt_id, secret)
        if mine.filing:
            return False
        if mine.state != "open" or store.now >= mine.lapses_at:
            words = "This request was given up, or ran out of time, before it was signed."
            raise WetinkError("plan_moved", words, LOOK_AGAIN)
        mine.filing = Submission(filed_at=store.now)
        current.record("message_signed", f"{mine.id}: {message.reference}")
        return True

    async def claim_and_post() -> None:
        if (await context.plans.update(plan.id, claim))[1]:
            await _post(context, plan, attempt, f"0x{checked.hex()}")

    # A browser that hangs up must not cut the post short.
    await asyncio.shield(claim_and_post())


async def _checked(
    context: Context, plan: Plan, attempt: Attempt, signature: bytes
) -> bytes | None:
    """None if a venue's own check comes too late, since the attempt has been posted."""
    step = attempt.steps[0]
    assert step.message is not None
    leg = plan.intent.leg_of(step)
    if not isinstance(venue := context.venues.get(leg.settled_by), SignatureChecker):
        checked = await context.client(step.chain_id).checked(leg.owner, step.message, signature)
        if checked is None:
            raise WrongSignatureError(leg.owner)
        return checked
    try:
        return await venue.checked(context.rpc(leg.chain_id), plan.as_leg(leg), step, signature)
    except WetinkError:
        # A signature that has been used fails the check, and "nothing was posted" would be false.
        current = (await context.plans.get(plan.id)).attempt(attempt.id)
        if current and current.filing:
            return None
        raise


async def _post(context: Context, plan: Plan, attempt: Attempt, signature: str) -> None:
    intent = plan.intent.leg_of(attempt.steps[0])
    try:
        submitter: SignatureSubmitter = context.venue(intent.settled_by)
        reply = await submitter.post(
            context.rpc(intent.chain_id), plan.as_leg(intent), attempt.steps[0], signature
        )
    except WetinkError as error:
        reply = SubmitResult(taken=None, words=error.message)

    def record(current: Plan, _store: StoreTransaction) -> None:
        mine = current.attempt(attempt.id)
        assert mine is not None
        assert mine.filing is not None
        mine.filing.reply = reply
        said = {True: "taken", False: "refused", None: "no clear answer"}[reply.taken]
        current.record("message_posted", f"{attempt.id}: {said}")

    await context.plans.update(plan.id, record)
