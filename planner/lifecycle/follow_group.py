"""What can be done to one plan, done to each member of a group."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from planner.context import Context
from planner.core.group import Group
from planner.core.plan import Plan
from planner.errors import WetinkError, or_error
from planner.lifecycle import attempts
from planner.lifecycle.awaiting import expect_signature
from planner.lifecycle.follow import LONGEST_WAIT_SECONDS, POLL_SECONDS, Followed, Follower
from planner.lifecycle.obstacles import recheck
from planner.store.groups import GroupStore


@dataclass(frozen=True)
class FollowedGroup:
    group: Group
    # By plan id: why the chain could not be asked, and why a plan could not be cancelled.
    problems: dict[str, str] = field(default_factory=dict)
    refusals: dict[str, WetinkError] = field(default_factory=dict)
    # The reported hashes that prove nothing of any member, each with the reason.
    unverified: dict[str, str] = field(default_factory=dict)


class GroupFollower:
    def __init__(self, context: Context, follower: Follower) -> None:
        self._context = context
        self._follower = follower
        self.store = GroupStore(context.database)

    async def refresh(self, group: Group, max_age: float = 0) -> FollowedGroup:
        looks = (self._follower.refresh(plan.id, max_age) for plan in group.plans)
        return await self._after(group, await asyncio.gather(*looks))

    async def status(self, group: Group) -> FollowedGroup:
        await asyncio.gather(*(recheck(self._context, plan) for plan in group.plans))
        return await self.refresh(group)

    async def wait(self, group: Group, seconds: float) -> FollowedGroup:
        """Until no member is pending: one that is rejected or blocked does not end the others."""
        monotonic = asyncio.get_running_loop().time
        until, changes = monotonic() + seconds, self._context.database.changes
        found: dict[str, Followed] = {}

        async def wait_for(plan: Plan) -> None:
            await expect_signature(self._context, plan)
            found[plan.id] = await self._follower.wait(plan.id, until - monotonic())

        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_WAIT_SECONDS):
                while True:
                    await asyncio.gather(*map(wait_for, group.plans))
                    # A member whose wait ended early may have been taken up again since.
                    group = await self.store.get(group.id)
                    if not group.is_pending or changes.ending or monotonic() >= until:
                        break
                    await asyncio.sleep(POLL_SECONDS)
        return await self._after(group, found.values())

    async def report(self, group: Group, hashes: Sequence[str]) -> FollowedGroup:
        # The search finds most of them, which saves holding each hash against each member.
        followed = await self.refresh(group)
        known = {each.hash for plan in followed.group.plans for each in plan.settlements}
        if not (rest := [each for each in hashes if each not in known]):
            return followed
        reports = await asyncio.gather(*(self._follower.report(it.id, rest) for it in group.plans))
        unverified = {}
        for each in rest:
            reasons = [report.unverified.get(each) for report in reports]
            if all(reasons):
                same = reasons[0] if len(set(reasons)) == 1 else None
                unverified[each] = same or "It proves no step of any plan in this group."
        return replace(await self._after(group, reports), unverified=unverified)

    async def offer(self, group: Group) -> Group:
        offers = [await or_error(attempts.offer(self._context, plan.id)) for plan in group.plans]
        if not any(isinstance(each, Plan) for each in offers):
            _raise_store_failure(offers)
            message = f"This group has nothing left to sign: {group.tally}"
            raise WetinkError("plan_finished", message, "plan_status shows each of its plans.")
        return await self.store.get(group.id)

    async def cancel(self, group: Group) -> FollowedGroup:
        """Cancels every member that can be. Those that are done stay done."""
        followed = await self.refresh(group)
        left = [plan for plan in followed.group.plans if plan.status != "confirmed"]
        if followed.group.status == "confirmed":
            message = "Every plan in this group is confirmed, so it cannot be cancelled."
            raise WetinkError("plan_finished", message, "plan_status shows what moved.")
        results = {it.id: await or_error(attempts.cancel(self._context, it.id)) for it in left}
        _raise_store_failure(results.values())
        refusals = {key: it for key, it in results.items() if isinstance(it, WetinkError)}
        return replace(followed, group=await self.store.get(group.id), refusals=refusals)

    async def _after(self, group: Group, looks: Iterable[Followed]) -> FollowedGroup:
        problems = {each.plan.id: each.problem for each in looks if each.problem}
        return FollowedGroup(await self.store.get(group.id), problems)


def _raise_store_failure(results: Iterable[Plan | WetinkError]) -> None:
    for each in results:
        if isinstance(each, WetinkError) and each.code.startswith("store_"):
            raise each
