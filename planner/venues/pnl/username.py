"""Taking a username, for which PNL wants the wallet's signature over its own challenge."""

import httpx
from pydantic import ValidationError

from planner.chains.solana.node import SolanaNode
from planner.core.step import Step
from planner.core.submission import SubmitResult
from planner.values import Record
from planner.venues.pnl.challenges import ChallengeHandler, credentials
from planner.venues.pnl.intents import UsernameIntent
from planner.venues.pnl.messages import not_taken
from planner.venues.pnl.site import Site, Wrapped


class Profile(Record):
    username: str


class UsernameHandler(ChallengeHandler[UsernameIntent]):
    refused = "Your name is unchanged."
    unknown = "The name may or may not be yours now. Asking for it again does no harm."
    privacy = (
        "Anyone can see on PNL that this name belongs to this wallet. It replaces any you have."
    )

    def request(self, intent: UsernameIntent, nonce: str) -> tuple[str, str]:
        text = f"pnl-set-username:{intent.username}:{intent.owner}:{nonce}"
        return text, f"Ask PNL to call this wallet {intent.username}."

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

    def taken(self, intent: UsernameIntent) -> tuple[str, str]:
        return "PNL has given you the name", (
            f"PNL says that this wallet is now called {intent.username}. Only its site keeps "
            "names, so the chain has no record of that."
        )
