"""The policy's clock: working hours, the budget's day and the breaker's window."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from planner.config.policy import Policy
from planner.config.policy_values import DAY_MINUTES, DAYS

DAY_SECONDS = DAY_MINUTES * 60


def day_start(now: int) -> int:
    return now - now % DAY_SECONDS


def is_working_time(policy: Policy, now: int) -> bool:
    local = datetime.fromtimestamp(now, ZoneInfo(policy.time_zone))
    minute, day = local.hour * 60 + local.minute, local.weekday()
    opens, closes = policy.hours or (0, DAY_MINUTES)
    if closes < opens and minute < closes:
        # The small hours belong to the day on which their window opened.
        minute, day = minute + DAY_MINUTES, day - 1
    if closes < opens:
        closes += DAY_MINUTES
    return opens <= minute < closes and DAYS[day] in (policy.days or DAYS)


def working_hours(policy: Policy) -> str | None:
    if policy.hours is None and policy.days is None:
        return None
    times = "-".join(f"{each // 60:02}:{each % 60:02}" for each in policy.hours or ())
    days = ", ".join(day.capitalize() for day in DAYS if day in (policy.days or ()))
    return f"{times or 'all day'} {policy.time_zone}, {days or 'every day'}"


def is_breaker_open(policy: Policy, failures: Sequence[int]) -> bool:
    """`failures` are the times since the last reset, in order. Time alone never closes it."""
    most = policy.breaker_failures
    return most is not None and any(
        last - first < DAY_SECONDS
        for first, last in zip(failures, failures[most - 1 :], strict=False)
    )
