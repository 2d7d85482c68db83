"""Errors that a person or an agent is meant to read.

WetinkError         a stable code, a sentence and what to do next
├── BusyError       this process has too much in hand, and no node is to blame
└── NodeError       no RPC node gave an answer (planner.chains.rpc.failover)
"""

from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


class WetinkError(Exception):
    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint

    def as_dict(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "hint": self.hint}


class BusyError(WetinkError):
    def __init__(self) -> None:
        message = "Wetink has more work in hand than it can do just now."
        super().__init__("busy", message, "Nothing was sent. Try again in a moment.")


async def or_error(reading: Awaitable[T]) -> T | WetinkError:
    try:
        return await reading
    except WetinkError as error:
        return error
