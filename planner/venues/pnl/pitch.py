"""A pitch: signed as text, and then posted to PNL as a draft that the person publishes there."""

import asyncio
import json
import secrets
from collections.abc import Sequence
from typing import Any

from pydantic import AwareDatetime, JsonValue, ValidationError

from planner.chains.solana.node import SolanaNode
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.build import Build, Terms
from planner.core.payments import exactly
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.step import SignatureRequest, Step
from planner.core.submission import SubmissionStatus, SubmitResult
from planner.core.warnings import warning
from planner.interfaces.venues import Snapshot
from planner.lifecycle.handlers import IntentHandler
from planner.text import decimal
from planner.values import Record
from planner.venues.pnl.accounts import DAY, MARKET_BYTES
from planner.venues.pnl.chain import node_of, read_founded
from planner.venues.pnl.intents import Pitch, PitchIntent
from planner.venues.pnl.messages import not_taken, signing
from planner.venues.pnl.payouts import SOL
from planner.venues.pnl.publishing import Before, Draft, pitch_report, standing_of
from planner.venues.pnl.site import Site

CREATION_FEE = 15_000_000
# Whatever PNL says of a draft's life, the chain is not watched for longer.
LONGEST_DRAFT_SECONDS = 7 * DAY
PUBLIC = (
    "Signing here only sends a draft. Publishing it on PNL's site makes it public for good, under "
    "your wallet's address, and PNL announces it on X."
)
ELSEWHERE = "PNL answered with a link that is not on its own site, so Wetink does not show it."


class DraftReply(Record):
    deep_link: str
    expires_at: AwareDatetime | None = None


def fields_of(pitch: Pitch) -> list[tuple[str, str]]:
    """All that is sent. The description comes last, so that no line of it can pass for a field."""
    return [
        ("Name", f"“{pitch.name}”"),
        ("Token symbol", pitch.symbol),
        ("Category", pitch.category),
        ("Kind", pitch.kind),
        ("Stage", pitch.stage),
        ("Team size", str(pitch.team_size)),
        ("Target pool", exactly(SOL, pitch.target)),
        ("Days of voting", str(pitch.days)),
        ("Description", f"“{pitch.description}”"),
    ]


def payload_of(pitch: Pitch) -> dict[str, JsonValue]:
    return {
        "name": pitch.name,
        "description": pitch.description,
        "tokenSymbol": pitch.symbol,
        "category": pitch.category,
        "projectType": pitch.kind,
        "projectStage": pitch.stage,
        "teamSize": pitch.team_size,
        "targetPoolSol": json.loads(decimal(pitch.target, SOL.decimals)),
        "durationDays": pitch.days,
    }


class PitchHandler(IntentHandler[PitchIntent]):
    async def snapshot(
        self, context: Context, intent: PitchIntent, settled: Sequence[Settlement]
    ) -> Snapshot:
        node = node_of(context)
        head = (await node.accounts([], intent.owner)).head
        founded, market_rent, vault_rent = await asyncio.gather(
            read_founded(node, intent.owner, head.number), node.rent(MARKET_BYTES), node.rent(0)
        )
        before = Before(markets=tuple(founded), time=head.timestamp)
        rent, held = market_rent + vault_rent, head.native_balance
        return Snapshot(head, lambda terms: _build(intent, before, rent, held, terms))

    async def post(
        self, node: SolanaNode, intent: PitchIntent, step: Step, signature: str
    ) -> SubmitResult:
        """PNL asks for no signature. It is the person's yes to Wetink, and goes no further."""
        site, body = Site(node), payload_of(intent.pitch)
        reply = await site.post("/api/markets/drafts", {"payload": body, "source": "mcp"})
        if not reply.is_success:
            return not_taken(reply)
        try:
            made = DraftReply.model_validate_json(reply.content)
        except ValidationError:
            return SubmitResult(taken=None)
        if not site.is_own(made.deep_link):
            return SubmitResult(taken=False, words=ELSEWHERE)
        now = node.now()
        ends = int(made.expires_at.timestamp()) if made.expires_at else now + DAY
        draft = Draft(link=made.deep_link, expires=max(now, min(ends, now + LONGEST_DRAFT_SECONDS)))
        return SubmitResult(taken=True, data=draft.model_dump())

    async def standing(self, context: Context, plan: Plan, attempt: Attempt) -> SubmissionStatus:
        return await standing_of(context, plan, attempt)

    def report_fields(self, plan: Plan) -> dict[str, Any]:
        return {"pitch": pitch_report(plan)}


def _build(intent: PitchIntent, before: Before, rent: int, held: int, terms: Terms) -> Build:
    fields, reference = fields_of(intent.pitch), secrets.token_hex(8)
    lines = [f"{name}: {value}" for name, value in (("Request", reference), *fields)]
    message = SignatureRequest(
        data="\n".join(["Wetink may send this pitch to PNL as a draft.", "", *lines]),
        reference=reference,
        secret=True,
        notes=before.model_dump(mode="json"),
    )
    total = CREATION_FEE + rent
    cost = (
        f"Nothing here. Publishing on PNL's site costs about {SOL.show(total, up=True)} and a "
        f"network fee: {exactly(SOL, CREATION_FEE)} for PNL, and the rest as rent."
    )
    short = f"The wallet holds {SOL.show(held)}, which is too little to publish the draft."
    decoded = "Let Wetink send this text to PNL as a draft, once. It moves no money."
    return Build(
        summary=f"Send “{intent.pitch.name}” to PNL as a draft, for a pool of "
        f"{exactly(SOL, intent.pitch.target)}. PNL sees nothing until it is signed.",
        steps=(
            signing(
                intent, message, "Send the draft, then publish it on PNL", decoded, terms.deadline
            ),
        ),
        warnings=(warning("low_gas", "warn", short),) if held <= total else (),
        facts=(*fields, ("Cost", cost), ("Privacy", PUBLIC)),
    )
