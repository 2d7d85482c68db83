"""The time as Polymarket has it. It refuses a request that is stamped by a clock that is off."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

from pydantic import Field, StrictInt

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError

KEPT_SECONDS = 60
PATIENCE_SECONDS = 2
# A stamp may be a little old, but not early, and both clocks are read in whole seconds.
MARGIN_SECONDS = 2

_Seconds = Annotated[StrictInt, Field(gt=10**9, lt=10**10)]


class ServerClock:
    def __init__(self, local: Callable[[], int]) -> None:
        self.local = local
        self._offset = 0
        self._asked_at = 0

    async def now(self, node: Node) -> int:
        if abs(self.local() - self._asked_at) >= KEPT_SECONDS:
            await self.correct(node)
        return self.local() + self._offset - MARGIN_SECONDS

    async def correct(self, node: Node) -> None:
        """With no answer, the last correction stands."""
        with suppress(WetinkError, TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                theirs: int = await node.services.ask("polymarket_clob", _Seconds, path="/time")
            self._offset = theirs - self.local()
        self._asked_at = self.local()
