"""A period as people spell it. Days, weeks and months are UTC's."""

import calendar
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from planner.errors import WetinkError
from planner.text import moment, quoted

HINT = (
    'Give a date ("2026-03-15"), a month ("2026-03"), a year, a time ("2026-03-15T09:00+01:00"), '
    '"today", "this month", "last year", "30d" or "all". Days are in UTC.'
)
UNIT_HOURS = {"h": 1, "d": 24, "w": 7 * 24}
UNIT_MONTHS = {"month": 1, "quarter": 3, "year": 12}
ALIASES = {"today": "this day", "yesterday": "last day", "ytd": "this year", "mtd": "this month"}
AGO = re.compile(
    r"(?:last |past )?(\d{1,5}) ?(h|hours?|d|days?|w|weeks?|mo|months?|y|years?)(?: ago)?"
)
MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}


@dataclass(frozen=True)
class Period:
    since: int
    # The first second after it. None for up to the newest block.
    until: int | None

    def holds(self, at: int) -> bool:
        return self.since <= at and (self.until is None or at < self.until)


@dataclass(frozen=True)
class _Named:
    start: datetime
    end: datetime
    # As `since` alone, "2026-03" is that month, where a date runs up to now.
    whole: bool = False


def parse_period(since: str, until: str | None, now: int) -> Period:
    first = _named("since", since, now)
    last = _named("until", until, now) if until else first if first.whole else None
    start, end = max(0, int(first.start.timestamp())), int(last.end.timestamp()) if last else now
    if start > now:
        message = f"since {quoted(since)} is in the future: it is now {moment(now)}."
        raise WetinkError("invalid_period", message, HINT)
    if end >= now:
        return Period(start, None)
    if end <= start:
        message = f"until {quoted(until or since)} is not after since {quoted(since)}."
        raise WetinkError("invalid_period", message, HINT)
    return Period(start, end)


def _named(argument: str, typed: str, now: int) -> _Named:
    text = " ".join(typed.lower().replace("_", " ").split())
    try:
        return _read(ALIASES.get(text, text), datetime.fromtimestamp(now, UTC))
    except (ValueError, OverflowError):
        message = f"{argument} {quoted(typed)} is not a date or a period that Wetink can read."
        raise WetinkError("invalid_period", message, HINT) from None


def _read(text: str, now: datetime) -> _Named:
    if text in ("now", "all", "all time"):
        return _Named(now if text == "now" else datetime.fromtimestamp(0, UTC), now)
    if found := AGO.fullmatch(text):
        count, unit = int(found[1]), found[2][0]
        if unit in UNIT_HOURS:
            then = now - timedelta(hours=count * UNIT_HOURS[unit])
        else:
            then = _months_on(now, -count * (12 if unit == "y" else 1))
        return _Named(then, then)
    if found := re.fullmatch(r"(this|last) (day|week|month|quarter|year)", text):
        return _calendar(now, found[2], back=found[1] == "last")
    if re.fullmatch(r"\d{4}", text):
        return _months(int(text), 1, 12)
    if found := re.fullmatch(r"(\d{4})[-/](\d\d?)", text):
        return _months(int(found[1]), int(found[2]), 1)
    if found := re.fullmatch(r"(\d{4})[- ]?q([1-4])", text):
        return _months(int(found[1]), 3 * int(found[2]) - 2, 3)
    if (found := re.fullmatch(r"([a-z]+)(?: (\d{4}))?", text)) and found[1] in MONTHS:
        month = MONTHS[found[1]]
        return _months(int(found[2] or now.year - (month > now.month)), month, 1)
    if found := re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", text):
        day = datetime(int(found[1]), int(found[2]), int(found[3]), tzinfo=UTC)
        return _Named(day, day + timedelta(days=1))
    if re.fullmatch(r"\d{9,10}", text):
        instant = datetime.fromtimestamp(int(text), UTC)
    else:
        instant = datetime.fromisoformat(text.upper().removesuffix(" UTC"))
        instant = instant.replace(tzinfo=instant.tzinfo or UTC)
    return _Named(instant, instant)


def _calendar(now: datetime, unit: str, *, back: bool) -> _Named:
    midnight = now.replace(hour=0, minute=0, second=0)
    if count := UNIT_MONTHS.get(unit):
        start = _months_on(midnight.replace(day=1), -((now.month - 1) % count) - count * back)
        return _months(start.year, start.month, count)
    days, into = (7, now.weekday()) if unit == "week" else (1, 0)
    start = midnight - timedelta(days=into + days * back)
    return _Named(start, start + timedelta(days=days), whole=True)


def _months(year: int, month: int, count: int) -> _Named:
    start = datetime(year, month, 1, tzinfo=UTC)
    return _Named(start, _months_on(start, count), whole=True)


def _months_on(start: datetime, count: int) -> datetime:
    year, index = divmod(start.year * 12 + start.month - 1 + count, 12)
    day = min(start.day, calendar.monthrange(year, index + 1)[1])
    return start.replace(year=year, month=index + 1, day=day)
