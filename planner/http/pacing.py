"""Keeping under a service's rate limits, and leaving it alone once it has said "too many"."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Mapping

from planner.errors import BusyError

LONGEST_WAIT_SECONDS = 20.0


class Pacer:
    def __init__(self) -> None:
        self._turns: defaultdict[str, deque[float]] = defaultdict(deque)
        self._held_until: dict[str, float] = {}

    async def turn(self, limits: Mapping[str, int], seconds: float) -> None:
        """Waits until one more request keeps each named count within its limit in any `seconds`."""
        at = now = time.monotonic()
        for name, most in limits.items():
            turns = self._turns[name]
            while turns and turns[0] <= now - seconds:
                turns.popleft()
            if len(turns) >= most:
                at = max(at, sorted(turns)[-most] + seconds)
        if at - now > LONGEST_WAIT_SECONDS:
            raise BusyError
        for name in limits:
            self._turns[name].append(at)
        await asyncio.sleep(at - now)

    def hold(self, name: str, seconds: float) -> None:
        self._held_until[name] = time.monotonic() + seconds

    def held_for(self, name: str) -> float:
        return max(0.0, self._held_until.get(name, 0.0) - time.monotonic())
