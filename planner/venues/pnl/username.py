"""Taking a username, for which PNL wants the wallet's signature over its own challenge."""

from collections.abc import Sequence

import httpx
from pydantic import ValidationError

from planner.chains.solana.node import SolanaNode
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.build import Build
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.step import SignatureRequest, Step
from planner.core.submission import SubmissionStatus, SubmitResult
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.values import Record
from planner.venues.pnl.intents import UsernameIntent
from planner.venues.pnl.messages import (
    SIGNING_SECONDS,
    credentials,
    new_nonce,
    not_taken,
    signing,
    unaccepted,
)
from planner.venues.pnl.site import Site, Wrapped

PUBLIC = "Anyone can see on PNL that this name belongs to this wallet. It replaces any you have."


class Profile(Record):
    username: str


def challenge(username: str, wallet: str, nonce: str) -> str:
    return f"pnl-set-username:{username}:{wallet}:{nonce}"


class UsernameHandler(IntentHandler[UsernameIntent]):
    async def snapshot(
        self, context: Context, intent: UsernameIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        head = await context.client(intent.chain_id).head(intent.owner)
        nonce = new_nonce(head)
        message = SignatureRequest(
            data=challenge(intent.username, intent.owner, nonce), reference=nonce, secret=True
        )
        decoded = f"Ask PNL to call this wallet {intent.username}. It moves no money."
        ends = head.timestamp + SIGNING_SECONDS
        build = Build(
            summary=f"{intent.title}. It is a signed message, and costs nothing. {PUBLIC}",
            steps=(signing(intent, message, "Sign the request", decoded, ends),),
            facts=(("Privacy", PUBLIC),),
        )
        return Snapshot(head, lambda _terms: build)

    async def post(
        self, node: SolanaNode, intent: UsernameIntent, step: Step, signature: str
    ) -> SubmitResult:
        body = credentials(intent, step, signature) | {"username": intent.username}
        reply = await Site(node).post("/api/mcp/profile", body)
        if reply.status_code == httpx.codes.CONFLICT:
            return SubmitResult(taken=False, words="Another wallet has that username.")
        if not reply.is_success:
            return not_taken(reply)
        try:
            given = Wrapped[Profile].model_validate_json(reply.content).data.username
        except ValidationError:
            return SubmitResult(taken=None)
        return SubmitResult(taken=given == intent.username or None)

    async def standing(self, context: Context, plan: Plan, attempt: Attempt) -> SubmissionStatus:
        filing, intent = attempt.filing, plan.intent
        assert filing is not None
        assert isinstance(intent, UsernameIntent)
        if not (filing.reply and filing.reply.taken):
            unknown = "The name may or may not be yours now. Asking for it again does no harm."
            return unaccepted(filing, context.plans.now(), "Your name is unchanged.", unknown)
        return SubmissionStatus(
            outcome="done",
            headline="PNL has given you the name",
            note=f"PNL says that this wallet is now called {intent.username}. Only its site keeps "
            "names, so the chain has no record of that.",
            watched=False,
            spent=True,
        )
