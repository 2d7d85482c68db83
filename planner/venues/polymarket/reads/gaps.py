"""What a reading of the markets lacks, and why."""

from collections.abc import Awaitable
from typing import TypeVar

from planner.errors import WetinkError
from planner.toolkit.common import Gap

T = TypeVar("T")


class Gaps:
    def __init__(self, chain_id: int) -> None:
        self._chain_id = chain_id
        self._reasons: set[str] = set()

    def add(self, reason: str) -> None:
        self._reasons.add(reason)

    def left_out(self, rows: str, count: int) -> None:
        if count:
            self.add(f"{rows} left out because Wetink cannot read them: {count}.")

    async def around(self, part: str, reading: Awaitable[T]) -> T | None:
        try:
            return await reading
        except WetinkError as error:
            self.add(f"{part} could not be read. {error.message}")
            return None

    def listed(self) -> list[Gap]:
        return [Gap(chain_id=self._chain_id, reason=each) for each in sorted(self._reasons)]
