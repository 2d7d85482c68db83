"""What every history has, on any chain: random actions, the agent's own, and restarts."""

import asyncio
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress
from itertools import count
from random import Random
from typing import TypeVar

from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.lifecycle import attempts
from scripts.stress.simulation.world import EPOCH, World

T = TypeVar("T")

ACTIONS = 12
MOST_PLANS = 3
SLEEPS = {20: 4, 300: 4, 1_500: 3, 7_500: 1}
SETTLING_ROUNDS = 40


class BaseHistory(ABC):
    # By the name of the method that does it.
    weights: dict[str, int]

    def __init__(self, world: World, seed: int) -> None:
        self._world, self._random = world, Random(seed)  # noqa: S311
        self._context = world.context
        self._plans: list[str] = []
        self.log: list[str] = []
        self.tally: Counter[str] = Counter()
        self.ends: Counter[str] = Counter()

    async def run(self) -> None:
        await self._open()
        if self._random.random() < 0.4:
            await self.upset_nodes()
        for _ in range(ACTIONS):
            action = self._pick(self.weights)
            self.log.append(f"{self._world.clock() - EPOCH:.0f} s: {action}")
            try:
                await getattr(self, action)()
            except WetinkError as error:
                self.log.append(f"  refused: {error.code}")
            await self._pass(self._pause())
        await self._end()

    @abstractmethod
    async def prepare(self) -> None: ...

    @abstractmethod
    async def upset_nodes(self) -> None: ...

    async def ask_status(self) -> None:
        await self._refresh(self._random.choice(self._plans))

    async def background(self) -> None:
        await self._world.follower.follow_due()

    async def cancel(self) -> None:
        plan = await self._refresh(self._random.choice(self._plans))
        released = [each.release_key for each in plan.unresolved]
        await attempts.cancel(self._context, plan.id, released)

    async def restart(self) -> None:
        """The process is killed during a search, and forgets what it knew of the nodes."""
        await self._killed(self.ask_status(), after=self._random.randint(1, 8))
        self._world.restart()
        self.tally["restarts"] += 1

    async def _open(self) -> None:
        await self.prepare()

    @abstractmethod
    def _pause(self) -> float:
        """Between two actions."""

    @abstractmethod
    async def _pass(self, seconds: float) -> None:
        """Lets time go by, and holds what Wetink says against the truth."""

    @abstractmethod
    async def _end(self) -> None: ...

    async def _refresh(self, plan_id: str) -> Plan:
        return (await self._world.follower.refresh(plan_id)).plan

    async def _stored(self) -> list[Plan]:
        return await self._context.plans.newest(MOST_PLANS)

    async def _killed(self, work: Awaitable[T], after: int) -> None:
        task, requests = asyncio.ensure_future(work), count(1)
        for each in self._world.transports:
            each.on_request = lambda: next(requests) == after and task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        for each in self._world.transports:
            each.on_request = lambda: None

    async def _settled(self) -> list[Plan]:
        """The plans, once the background has had its time."""
        await asyncio.sleep(self._random.choice([1_900, 8_000]))
        for _ in range(SETTLING_ROUNDS):
            await self._stored()
            await self._world.follower.follow_due()
            plans = await self._stored()
            if not any(plan.doubt or plan.status == "unknown" for plan in plans):
                break
            # Without old state, the newest blocks count as searched only two minutes later.
            await asyncio.sleep(3 if any(plan.doubt for plan in plans) else 60)
        return plans

    def _pick(self, weights: dict[T, int]) -> T:
        return self._random.choices(list(weights), list(weights.values()))[0]
