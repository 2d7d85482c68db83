"""What the lifecycle asks of PNL. Every process loads this, so it imports little."""

from collections.abc import Mapping
from typing import Any

from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.core.step import Step
from planner.core.submission import SubmitResult
from planner.interfaces.venues import SubmissionUpdate
from planner.lifecycle.handlers import handler_of
from planner.venues.pnl import SPEC


class IdeaMarkets:
    name = SPEC.name
    errors: Mapping[str, str] = {
        "6000": "voting on this idea had ended",
        "6003": "the market had been resolved",
        "6004": "the wallet has voted for the other side",
        "6005": "a vote is at least 0.01 SOL",
        "6007": "it has been claimed already",
        "6008": "PNL's program does not accept one of its accounts",
        "6009": "the pool was full, or PNL's program could not work out the amounts",
        "6012": "the market has too little left to give",
        "6014": "the market is not resolved",
    }

    def __init__(self, context: Context) -> None:
        self._context = context

    async def post(self, node: Any, plan: Plan, step: Step, signature: str) -> SubmitResult:
        reply: SubmitResult = await _handler(plan).post(node, plan.intent, step, signature)
        return reply

    async def status(self, node: Any, plan: Plan, attempt: Attempt) -> SubmissionUpdate:
        return SubmissionUpdate(await _handler(plan).standing(self._context, plan, attempt))


def _handler(plan: Plan) -> Any:
    """Each kind of signed message is posted by its own."""
    return handler_of(plan.intent)
