"""Answers kept for a short while, so that callers who ask the same thing share one request."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from planner.errors import WetinkError, or_error

T = TypeVar("T")

# A failure is kept too, or each caller in turn would wait for a service that is down.
FAILURE_SECONDS = 15
MOST_KEPT = 256


@dataclass
class _Entry:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    answer: Any = None
    asked_at: float | None = None


class BriefCache:
    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._entries: dict[Hashable, _Entry] = {}

    async def get(self, key: Hashable, now: float, ask: Callable[[], Awaitable[T]]) -> T:
        entry = self._entries[key] = self._entries.pop(key, _Entry())
        if len(self._entries) > MOST_KEPT:
            del self._entries[next(iter(self._entries))]
        async with entry.turn:
            lasts = FAILURE_SECONDS if isinstance(entry.answer, WetinkError) else self._seconds
            if entry.asked_at is None or abs(now - entry.asked_at) >= lasts:
                entry.answer, entry.asked_at = await or_error(ask()), now
        if isinstance(entry.answer, WetinkError):
            raise entry.answer.with_traceback(None)
        return cast("T", entry.answer)
