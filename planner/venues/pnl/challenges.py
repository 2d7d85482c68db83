"""Requests for which PNL's site wants the wallet's signature over a challenge of its own."""

import secrets
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, TypeVar, cast

from pydantic import JsonValue
from solders.signature import Signature

from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.build import Build
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.step import SignatureRequest, Step
from planner.core.submission import SubmissionStatus
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.venues.pnl.intents import ChallengeIntent
from planner.venues.pnl.messages import signing, unaccepted

Asked = TypeVar("Asked", bound=ChallengeIntent)

# PNL takes a nonce for five minutes, and the post needs some of that.
SIGNING_SECONDS = 4 * 60 + 30


class ChallengeHandler(IntentHandler[Asked]):
    # What follows if PNL refuses it, and if no clear answer comes.
    refused: ClassVar[str]
    unknown: ClassVar[str]
    # What it makes public.
    privacy: ClassVar[str | None] = None

    @abstractmethod
    def request(self, intent: Asked, nonce: str) -> tuple[str, str]:
        """The challenge, and what it asks in words."""

    @abstractmethod
    def taken(self, intent: Asked) -> tuple[str, str]:
        """The headline and the note, once PNL has taken it."""

    async def snapshot(
        self, context: Context, intent: Asked, settled: Sequence[Settlement]
    ) -> Snapshot:
        head = await context.client(intent.chain_id).head(intent.owner)
        # A plan is built again at the click, so this is as fresh as the prompt.
        nonce = f"{head.timestamp * 1000}-{secrets.token_hex(8)}"
        text, words = self.request(intent, nonce)
        message = SignatureRequest(data=text, reference=nonce, secret=True)
        decoded, ends = f"{words} It moves no money.", head.timestamp + SIGNING_SECONDS
        summary = f"{intent.title}. It is a signed message, and costs nothing."
        build = Build(
            summary=f"{summary} {self.privacy}" if self.privacy else summary,
            steps=(signing(intent, message, "Sign the request", decoded, ends),),
            facts=(("Privacy", self.privacy),) if self.privacy else (),
        )
        return Snapshot(head, lambda _terms: build)

    async def standing(self, context: Context, plan: Plan, attempt: Attempt) -> SubmissionStatus:
        filing = attempt.filing
        assert filing is not None
        if not (filing.reply and filing.reply.taken):
            return unaccepted(filing, context.plans.now(), self.refused, self.unknown)
        headline, note = self.taken(cast(Asked, plan.intent))
        return SubmissionStatus(
            outcome="done", headline=headline, note=note, watched=False, spent=True
        )


def credentials(intent: ChallengeIntent, step: Step, signature: str) -> dict[str, JsonValue]:
    """For the body of a request whose challenge was signed. Its nonce is the `reference`."""
    assert step.message is not None
    return {
        "walletAddress": intent.owner,
        "nonce": step.message.reference,
        "signature": str(Signature(bytes.fromhex(signature.removeprefix("0x")))),
    }
