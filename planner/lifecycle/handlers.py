"""What the lifecycle asks about an intent, where the answer takes a chain, a venue or the store."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from planner.config.catalog import Chain
from planner.context import Context
from planner.core.build import Build
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.core.step import Step
from planner.core.trade import OrderProgress
from planner.core.warnings import PlanWarning, warning
from planner.interfaces.venues import Snapshot, VenueMissingError
from planner.policy.inputs import Holdings, OwnRules
from planner.store.plans import StoreTransaction
from planner.values import Call, Token

Handled = TypeVar("Handled", bound=Intent)


class IntentHandler(ABC, Generic[Handled]):
    """It keeps no state. Each intent names its own."""

    @abstractmethod
    async def snapshot(
        self, context: Context, intent: Handled, settled: Sequence[Settlement]
    ) -> Snapshot:
        """Reads the chain for what is left to do, given the steps that have succeeded."""

    async def read_unsized(
        self, context: Context, intent: Handled
    ) -> Callable[[Handled], Snapshot] | None:
        """Its snapshot at any size, if no read depends on that. A route then reads it early."""
        return None

    async def in_dollars(
        self, context: Context, intent: Handled, token: Token, units: int
    ) -> int | None:
        return await context.client(intent.chain_id).in_dollars(token, units)

    async def holdings(self, context: Context, intent: Handled) -> Holdings:
        """What the owner has in vaults, as far as the limits on exposure need it."""
        return Holdings()

    async def shortage(
        self, context: Context, intent: Handled, step: Step, before: Sequence[Call], block: int
    ) -> PlanWarning | None:
        """A halt with its ceiling, if a dry run's step reverts for its size alone."""
        return None

    def rules(
        self, store: StoreTransaction, intent: Handled, build: Build, asking: str | None
    ) -> OwnRules | None:
        """The venue's part of the policy, for the plan whose id is `asking`.

        It is not async, since it runs again in the transaction that opens an attempt.
        """
        return None

    def listing_warnings(self, chain: Chain, intent: Handled) -> list[PlanWarning]:
        """What is against it in the lists of another process's config."""
        return []

    def order_progress(self, plan: Plan) -> OrderProgress | None:
        return None

    def report_fields(self, plan: Plan) -> dict[str, Any]:
        """The values of the fields that its venue adds to `PlanReport`."""
        return {}


class MissingVenue(IntentHandler[Intent]):
    async def snapshot(
        self, context: Context, intent: Intent, settled: Sequence[Settlement]
    ) -> Snapshot:
        names = [name for name in intent.venue_names if name not in context.venues]
        error = VenueMissingError(next(iter(names), intent.settled_by))
        halt = warning(error.code, "halt", error.message, advice=error.hint)
        halted = Build(summary=f"{intent.title}.", warnings=(halt,))
        head = await context.client(intent.chain_id).head(intent.owner)
        return Snapshot(head, lambda _terms: halted)


def handler_of(intent: Intent) -> IntentHandler[Any]:
    return _handler(intent.handler)


async def take_snapshot(
    context: Context, intent: Intent, settled: Sequence[Settlement] = ()
) -> Snapshot:
    return await _reader(context, intent).snapshot(context, intent, settled)


async def read_unsized(context: Context, intent: Intent) -> Callable[[Intent], Snapshot] | None:
    return await _reader(context, intent).read_unsized(context, intent)


def _reader(context: Context, intent: Intent) -> IntentHandler[Any]:
    installed = all(name in context.venues for name in intent.venue_names)
    return handler_of(intent) if installed else MissingVenue()


@cache
def _handler(path: str) -> IntentHandler[Any]:
    handler: IntentHandler[Any] = resolve_name(path)()
    return handler
