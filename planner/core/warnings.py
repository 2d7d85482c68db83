"""What is said about a plan, from a note to a halt."""

from typing import Literal

from pydantic import Field

from planner.values import Frozen, Token

Level = Literal["info", "warn", "review", "halt"]


class Ceiling(Frozen):
    """The most that a halt would let through."""

    token: Token
    amount: int


class PlanWarning(Frozen):
    code: str
    level: Level
    message: str
    # What the agent is told besides, and the page leaves out.
    advice: str = ""
    # It serves while a plan is prepared, and is neither stored nor shown.
    ceiling: Ceiling | None = Field(default=None, exclude=True)
    # The payee that it is about, in a plan that has several.
    about: str | None = Field(default=None, exclude_if=lambda about: about is None)

    @property
    def tick(self) -> str:
        """What a person ticks to accept it. A tick for one payee is none for another."""
        return f"{self.code}:{self.about}" if self.about else self.code


def warning(
    code: str, level: Level, message: str, ceiling: Ceiling | None = None, advice: str = ""
) -> PlanWarning:
    return PlanWarning(code=code, level=level, message=message, ceiling=ceiling, advice=advice)
