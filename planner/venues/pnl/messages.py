"""What the signed requests share: a text to sign, one post to PNL, and how that can end."""

import secrets

import httpx
from pydantic import JsonValue
from solders.signature import Signature

from planner.core.head import Head
from planner.core.intent import Intent
from planner.core.step import SignatureRequest, Step
from planner.core.submission import Submission, SubmissionStatus, SubmitResult
from planner.values import ZERO_ADDRESS, Call

# With no reply stored by then, the process that posted has died.
REPLY_SECONDS = 60
# PNL takes a nonce for five minutes, and the post needs some of that.
SIGNING_SECONDS = 4 * 60 + 30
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


def new_nonce(head: Head) -> str:
    """A plan is built again at the click, so this is as fresh as the prompt."""
    return f"{head.timestamp * 1000}-{secrets.token_hex(8)}"


def credentials(intent: Intent, step: Step, signature: str) -> dict[str, JsonValue]:
    """For the body of a request whose challenge was signed. Its nonce is the `reference`."""
    assert step.message is not None
    return {
        "walletAddress": intent.owner,
        "nonce": step.message.reference,
        "signature": str(Signature(bytes.fromhex(signature.removeprefix("0x")))),
    }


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
