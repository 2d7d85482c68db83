"""What the signed requests share: a text to sign, one post to PNL, and how that can end."""

import httpx

from planner.core.intent import Intent
from planner.core.step import SignatureRequest, Step
from planner.core.submission import Submission, SubmissionStatus, SubmitResult
from planner.values import ZERO_ADDRESS, Call

# With no reply stored by then, the process that posted has died.
REPLY_SECONDS = 60
NO_ANSWER = "No clear answer from PNL"


def signing(
    intent: Intent, message: SignatureRequest, title: str, decoded: str, deadline: int
) -> Step:
    return Step(
        id=intent.action,
        chain_id=intent.chain_id,
        call=Call(to=ZERO_ADDRESS, data="0x"),
        message=message,
        title=title,
        decoded=(decoded,),
        deadline=deadline,
        effects=(),
    )


def not_taken(reply: httpx.Response) -> SubmitResult:
    """In our words, since PNL's own would reach the agent. A server's error may have come late."""
    if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
        return SubmitResult(taken=False, words="PNL has had too many requests. Try in a minute.")
    words = f"PNL refused it with HTTP {reply.status_code}."
    return SubmitResult(taken=False if reply.is_client_error else None, words=words)


def unaccepted(filing: Submission, now: int, refused: str, unknown: str) -> SubmissionStatus:
    """Of a post that PNL is not known to have taken. Each text says what follows from that."""
    reply = filing.reply
    if reply is None and now <= filing.filed_at + REPLY_SECONDS:
        return SubmissionStatus(headline="Sending it to PNL", note="Wetink is waiting for PNL.")
    if reply and reply.taken is False:
        note = f"{reply.words} {refused}"
        return SubmissionStatus(
            outcome="refused", headline="PNL did not take it", note=note, watched=False, spent=True
        )
    return SubmissionStatus(
        outcome="unverified",
        headline=NO_ANSWER,
        note=f"No clear answer came from PNL. {unknown}",
        watched=False,
        # A process that was only asleep may yet store the reply.
        spent=reply is not None,
    )
