"""A gap's technical cause, which an agent is told and a page leaves out."""

from planner.errors import WetinkError

MARK = " Cause: "


def with_cause(reason: str, error: WetinkError) -> str:
    return f"{reason}{MARK}{error.message}"


def without_cause(reason: str) -> str:
    return reason.partition(MARK)[0]
