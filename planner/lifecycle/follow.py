"""Keeping plans in step with the chain: on request, while someone waits, and in the background."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from planner.context import Context
from planner.core.attempt import digest
from planner.core.plan import UNFINISHED, Plan
from planner.errors import WetinkError
from planner.inputs.hashes import hashes_in
from planner.interfaces.chains import Examined
from planner.lifecycle.obstacles import recheck
from planner.lifecycle.relays import follow_relays
from planner.lifecycle.search import Search, check_finality
from planner.lifecycle.submissions import follow_submissions
from planner.store.poll_leases import LONGEST_PAUSE_SECONDS, TURN_SECONDS, PollLease

logger = logging.getLogger(__name__)

# MCP clients end a tool call at about 60 s.
LONGEST_WAIT_SECONDS = 43
# A fingerprint this often and a full search now and then come to under two requests a second.
POLL_SECONDS = 0.65
SEARCH_SECONDS = 15.0
BACKGROUND_SECONDS = 2.0
# With no wallet request open there is little to find.
QUIET_SECONDS = 5.0
SETTLING_SECONDS = 3.0
SLOWEST_SECONDS = 60.0
TURN_POLL_SECONDS = 0.05
# With more plans awaited than this, those with no wallet request open are asked about less often.
CROWD = 20
BACKGROUND_PLANS = 8
# More waits than this use what was last found, so that they leave room for other work.
WAITS_SEARCHING = 8
# An envelope that nobody has sent is looked for no more often than this.
UNASKED_SECONDS = 15.0
NO_FINALITY = "The node will not say which blocks are final."


@dataclass(frozen=True)
class Followed:
    plan: Plan
    # Why the chain could not be asked, in which case the plan may be behind it.
    problem: str | None = None
    # The reported hashes that prove nothing, each with the reason.
    unverified: dict[str, str] = field(default_factory=dict)


class Follower:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._search = Search(context)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._searching = 0

    async def refresh(self, plan_id: str, max_age: float = 0) -> Followed:
        """Asks the chain, unless some process did within `max_age` and no wallet has news."""
        return (await self._refresh(plan_id, max_age))[0]

    async def report(self, plan_id: str, hashes: Sequence[str]) -> Followed:
        stored = await self._context.plans.get(plan_id)
        plan, _, failed = await check_finality(self._context, stored)
        for error in failed.values():
            raise error
        unverified = {}
        for tx_hash in hashes:
            examined = await self._examine(plan, tx_hash)
            plan = examined.plan
            if examined.unverified:
                unverified[tx_hash] = examined.unverified
        problem = None
        if plan.awaited:
            plan, problem = await follow_relays(self._context, plan, list(unverified))
        if plan.exposures:
            followed = await self.refresh(plan.id)
            plan, problem = followed.plan, problem or followed.problem
        arrived = {each.hash for each in plan.successes if each.step.relayed}
        return Followed(
            plan, problem, {h: why for h, why in unverified.items() if h not in arrived}
        )

    async def _examine(self, plan: Plan, tx_hash: str) -> Examined:
        """It is looked for on each chain that the plan is signed on."""
        clients = [self._context.client(chain_id) for chain_id in plan.chain_ids]
        for client in (it for it in clients if hashes_in(tx_hash, it.chain.family)):
            if examined := await client.examine(plan, tx_hash):
                return examined
        name = " or ".join(client.chain.name for client in clients)
        reason = f"{name} does not show this transaction. If it was only just sent, wait."
        return Examined(plan, reason)

    async def wait(self, plan_id: str, seconds: float) -> Followed:
        """Its time includes a second look at whatever stopped the page."""
        followed = Followed(await self._context.plans.get(plan_id))
        monotonic, changes = asyncio.get_running_loop().time, self._context.database.changes
        until = monotonic() + seconds
        with suppress(TimeoutError), changes.watching(followed.plan.id) as nap:
            async with asyncio.timeout(LONGEST_WAIT_SECONDS):
                await recheck(self._context, followed.plan)
                while True:
                    followed, fresh_for = await self._refresh(plan_id, POLL_SECONDS, waits=True)
                    if not followed.plan.is_pending or followed.plan.status == "prepared":
                        break
                    if changes.ending or (left := until - monotonic()) <= 0:
                        break
                    await nap(min(left, fresh_for))
        return followed

    async def run(self) -> None:
        """Follows every plan in flight, including those that another process left."""
        failing = False
        while True:
            backlog = False
            try:
                backlog = await self.follow_due()
                failing = False
            except Exception:
                if not failing:
                    logger.exception("Following the plans in flight failed; it goes on trying")
                failing = True
            await asyncio.sleep(POLL_SECONDS / 2 if backlog else BACKGROUND_SECONDS)

    async def follow_due(self) -> bool:
        """One round of the background. Returns whether more plans may be due."""
        due = await self._context.leases.due(BACKGROUND_PLANS)
        async with asyncio.TaskGroup() as group:
            for plan_id, scope in due.items():
                with self._context.as_account(scope):
                    group.create_task(self.refresh(plan_id, BACKGROUND_SECONDS))
        return len(due) == BACKGROUND_PLANS

    async def _refresh(
        self, plan_id: str, max_age: float, *, waits: bool = False
    ) -> tuple[Followed, float]:
        """The plan, and how long it will count as fresh."""
        plans, leases = self._context.plans, self._context.leases
        plan, last = await plans.with_look(plan_id)
        if not plan.may_change:
            return Followed(plan), QUIET_SECONDS
        queue = self._turns.setdefault(plan.id, asyncio.Lock())
        queued = queue.locked()
        async with queue:
            if queued:
                plan, last = await plans.with_look(plan.id)
            while True:
                patience, began = self._patience(plan, max_age), leases.clock()
                if last.is_busy(began):
                    await asyncio.sleep(TURN_POLL_SECONDS)
                elif last.age(began) < patience and last.answers == _answers(plan):
                    return Followed(plan, last.problem), patience - last.age(began)
                elif waits and self._searching >= WAITS_SEARCHING:
                    return Followed(plan, last.problem), patience
                elif await leases.take_turn(plan.id, last):
                    problem = await self._take_turn(plan, last, thorough=not max_age)
                    followed = Followed(await plans.get(plan.id), problem)
                    return followed, patience - (leases.clock() - began)
                plan, last = await plans.with_look(plan.id)

    def _patience(self, plan: Plan, max_age: float) -> float:
        settling = plan.status == "settling"
        if not max_age or plan.doubt or (plan.unresolved and not plan.with_venue):
            return max_age
        quiet = max(max_age, SETTLING_SECONDS if settling else QUIET_SECONDS)
        crowding = max(1.0, len(self._context.database.changes) / CROWD)
        return min(SLOWEST_SECONDS, quiet * crowding)

    async def _take_turn(self, plan: Plan, last: PollLease, *, thorough: bool) -> str | None:
        """Returns what could not be found out."""
        leases, problem = self._context.leases, None
        # What is stored if the caller is cancelled: the next to ask starts afresh.
        found: dict[str, float | str | None] = {"answers": "", "glance": ""}
        answers = _answers(plan)

        def pause_for(stored: Plan) -> float:
            return self._pace(stored) if _answers(stored) == answers else 0

        keeping = asyncio.create_task(self._keep_turn(plan.id))
        self._searching += 1
        try:
            try:
                async with asyncio.timeout(LONGEST_WAIT_SECONDS):
                    seen = None
                    if not thorough and last.answers == answers and _only_waits_for_wallet(plan):
                        with suppress(WetinkError):
                            seen = await self._context.client(plan.signing_chain_id).fingerprint(
                                plan
                            )
                        recent = abs(leases.clock() - last.searched_at) < SEARCH_SECONDS
                        if seen and recent and seen.fingerprint == last.glance:
                            found = {}
                            return None
                    problem, searched = await self._look(plan)
                    # Only once the search has got as far is an equal fingerprint no news.
                    if seen and searched >= seen.block and not problem:
                        found["glance"] = seen.fingerprint
            except TimeoutError:
                problem = "The search for the transaction is taking long, and will go on."
                await self._search.note_failure(plan.id, problem)
            found |= {"answers": answers, "searched_at": leases.clock(), "problem": problem}
            return problem
        finally:
            self._searching -= 1
            keeping.cancel()
            await leases.end_turn(plan.id, pause_for, **found)

    async def _keep_turn(self, plan_id: str) -> None:
        with suppress(WetinkError):
            while True:
                await asyncio.sleep(TURN_SECONDS / 3)
                await self._context.leases.keep_turn(plan_id)

    def _pace(self, plan: Plan) -> float:
        """The longer a request has waited, the less often the chain is asked about it."""
        if plan.doubt and plan.doubt.kind == "behind":
            return 0
        asked = plan.attempts[-1].opened_at if plan.attempts else plan.created_at
        age = self._context.plans.now() - asked
        if plan.unresolved or plan.awaited:
            return min(SLOWEST_SECONDS, max(BACKGROUND_SECONDS, age / 100))
        if plan.watched:
            return SLOWEST_SECONDS
        pause = min(LONGEST_PAUSE_SECONDS, max(UNASKED_SECONDS, age / 20))
        # So that a plan which nobody sent is soon known to have expired.
        left = plan.expires_at - self._context.plans.now()
        return min(pause, max(left, UNASKED_SECONDS)) if left > -SLOWEST_SECONDS else pause

    async def _look(self, plan: Plan) -> tuple[str | None, int]:
        """What could not be found out, and the head that the signing chain was searched to."""
        searched = 0
        try:
            # First, since a reorg opens attempts again.
            plan, knows_finality, failed = await check_finality(self._context, plan)
            plan, searched = await self._search.advance(plan, failed)
            problem = None if knows_finality or plan.status in UNFINISHED else NO_FINALITY
            if plan.doubt and plan.doubt.kind == "behind":
                problem = plan.doubt.message
        except WetinkError as error:
            # Money that has left may be landing on another chain, whose node is up.
            plan, problem = await self._context.plans.get(plan.id), error.message
        try:
            plan, abroad = await follow_relays(self._context, plan)
            _, at_venue = await follow_submissions(self._context, plan)
        except WetinkError as error:
            return problem or error.message, searched
        return problem or abroad or at_venue, searched


def _answers(plan: Plan) -> str:
    """Changes when a wallet is asked, and when it answers."""
    said = [(each.id, each.hints, each.filing and each.filing.reply) for each in plan.attempts]
    return digest(str(said))


def _only_waits_for_wallet(plan: Plan) -> bool:
    asked, here = plan.unresolved, plan.signing_chain_id
    return bool(asked) and all(each.is_transaction and each.chain_id == here for each in asked)
