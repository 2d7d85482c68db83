"""Marking a reward as claimed on PNL's site, by the wallet's signature over the request."""

import hashlib
import json
from collections.abc import Mapping

from pydantic import JsonValue, ValidationError

from planner.chains.solana.node import SolanaNode
from planner.context import Context
from planner.core.step import Step
from planner.core.submission import SubmitResult
from planner.errors import WetinkError
from planner.values import Record
from planner.venues.pnl.challenges import ChallengeHandler, credentials
from planner.venues.pnl.intents import ClaimNoticeIntent, IdeaClaimIntent
from planner.venues.pnl.messages import not_taken
from planner.venues.pnl.site import Site, Wrapped

ROUTE = "complete-claim"
SEARCHED_PLANS = 500


class Marked(Record):
    participant_matched: bool


def challenge(route: str, body: Mapping[str, JsonValue], nonce: str) -> str:
    """PNL hashes the body as JavaScript writes it, with its keys sorted."""
    written = json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = hashlib.sha256(written.encode()).hexdigest()[:16]
    return f"pnl-mcp:{route}:{body['txSignature']}:{digest}:{nonce}"


def in_sol(lamports: int) -> int | float:
    """Only the site shows it. JavaScript and Python write a number alike if it is an int when it
    is whole, and is never below 0.0001."""
    steps = lamports // 10**5
    return steps / 10**4 if steps % 10**4 else steps // 10**4


async def notice_of(
    context: Context, node: SolanaNode, claim: IdeaClaimIntent
) -> ClaimNoticeIntent:
    """For the owner's newest confirmed claim from that market."""
    signed = await context.plans.look(lambda store: store.signed(claim.owner, SEARCHED_PLANS))
    made = (
        each
        for plan in signed
        if isinstance(plan.intent, IdeaClaimIntent) and plan.intent.market == claim.market
        for each in plan.successes
    )
    if (found := next(made, None)) is None or found.hash is None:
        message = "Wetink has seen no claim of this wallet's from that idea."
        raise WetinkError("invalid_argument", message, "Claim first, without mark_claimed.")
    if (listing := await Site(node).listing(claim.market)) is None:
        message = "PNL's site does not list that idea, so it has nothing to mark."
        raise WetinkError("unknown_market", message, "The claim itself stands.")
    paid = (it for it in found.observations if it.effect.token.is_native and it.effect.bounded)
    return ClaimNoticeIntent(
        **claim.model_dump(exclude={"action"}),
        listing=listing.id,
        transaction=found.hash,
        lamports=sum(each.amount or 0 for each in paid),
    )


class ClaimNoticeHandler(ChallengeHandler[ClaimNoticeIntent]):
    refused = "The claim itself stands."
    unknown = f"{refused} Asking again does no harm."

    def request(self, intent: ClaimNoticeIntent, nonce: str) -> tuple[str, str]:
        text = challenge(ROUTE, _body(intent), nonce)
        return text, "Ask PNL's site to show this reward as claimed."

    async def post(
        self, node: SolanaNode, intent: ClaimNoticeIntent, step: Step, signature: str
    ) -> SubmitResult:
        body = _body(intent) | credentials(intent, step, signature)
        reply = await Site(node).post(f"/api/mcp/markets/{ROUTE}", body)
        if not reply.is_success:
            return not_taken(reply)
        try:
            marked = Wrapped[Marked].model_validate_json(reply.content).data.participant_matched
        except ValidationError:
            return SubmitResult(taken=None)
        return SubmitResult(taken=marked, words="" if marked else "It has no record of your vote.")

    def taken(self, intent: ClaimNoticeIntent) -> tuple[str, str]:
        return "PNL has noted your claim", "PNL says that its site now shows the reward as claimed."


def _body(intent: ClaimNoticeIntent) -> dict[str, JsonValue]:
    return {
        "txSignature": intent.transaction,
        "marketId": intent.listing,
        "claimAmount": in_sol(intent.lamports),
    }
