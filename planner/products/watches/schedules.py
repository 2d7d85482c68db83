"""A watch that fires by the clock."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import TypeAdapter, ValidationError

from planner.config.policy_values import Zone
from planner.context import Context
from planner.core.watch import Terms, Watch
from planner.errors import WetinkError
from planner.products.watches.interface import Asked, Verdict
from planner.text import moment, quoted

SPELLING = 'Give "daily", "weekly", "monthly", or cron\'s five fields, as in "0 9 * * MON".'
# Every month has this day.
LAST_SAFE_DAY = 28
CRON_FIELDS = 5
MOST_COUNTED = 1_000
# A clock that is put back by less is no news.
SETBACK_SECONDS = 24 * 60 * 60


class Schedules:
    name = "schedule"
    conditions: Collection[str] = ("schedule",)
    seconds = 0

    def __init__(self, context: Context) -> None:
        self._context = context

    async def terms(self, asked: Asked) -> Terms:
        asked.takes("schedule", "time_zone")
        zone = _zone(asked.time_zone or self._context.settings.policy.time_zone)
        now = datetime.fromtimestamp(self._context.plans.now(), ZoneInfo(zone))
        word = (asked.schedule or "").strip().lower().removeprefix("@")
        period = _periods(now).get(word)
        cron = _cron(period or asked.schedule or "", now)
        said = CronSim(cron, now).explain()
        return Terms(
            condition=asked.condition,
            schedule=cron,
            period=word if period else None,
            time_zone=zone,
            words=f"{said[0].lower()}{said[1:]}, {zone} time",
        )

    async def check(self, watches: Sequence[Watch]) -> Mapping[str, Verdict]:
        now = self._context.plans.now()
        return {each.id: _judge(each, now) for each in watches}

    async def aclose(self) -> None:
        pass


def next_run(watch: Watch) -> int | None:
    return next(_runs(watch), None) if watch.terms.schedule else None


def _judge(watch: Watch, now: int) -> Verdict:
    if (after := _after(watch)) > now + SETBACK_SECONDS:
        return Verdict(
            problem=f"The clock has gone back, and no run comes before {moment(after)}. "
            "Pause and resume the watch to start it from now."
        )
    due = list(islice(takewhile(lambda at: at <= now, _runs(watch)), MOST_COUNTED))
    if not due:
        return Verdict()
    news = f"It is time for what you scheduled {watch.terms.words}."
    if len(due) > 1:
        news += f" {len(due)} runs fell due while nothing was watching, and they count as one."
    return Verdict(memory={"after": now}, news=news)


def _after(watch: Watch) -> int:
    return int(watch.memory.get("after", watch.since))


def _runs(watch: Watch) -> Iterator[int]:
    """Those still to come. A clock that is put back brings none of them round again."""
    after, zone = _after(watch), ZoneInfo(watch.terms.time_zone or "UTC")
    runs = CronSim(watch.terms.schedule or "", datetime.fromtimestamp(after, zone))
    # In the hour that autumn repeats, a later time of day can be an earlier moment.
    return (at for each in runs if (at := int(each.timestamp())) > after)


def _zone(typed: str) -> str:
    try:
        return TypeAdapter[str](Zone).validate_python(typed)
    except ValidationError:
        message = f"There is no time zone {quoted(typed)}."
        raise WetinkError("invalid_argument", message, 'Name one, as in "Europe/Berlin".') from None


def _periods(now: datetime) -> dict[str, str]:
    """A word stands for this time of day, so its first run is one whole period away."""
    time, day = f"{now.minute} {now.hour}", now.day if now.day <= LAST_SAFE_DAY else "L"
    return {
        "daily": f"{time} * * *",
        "weekly": f"{time} * * {now.isoweekday()}",
        "monthly": f"{time} {day} * *",
    }


def _cron(typed: str, now: datetime) -> str:
    cron = " ".join(typed.upper().split())
    try:
        runs = CronSim(cron, now) if len(cron.split()) == CRON_FIELDS else None
    except (CronSimError, ValueError) as error:
        cause = str(error).lower()
    else:
        if runs is None:
            cause = "it does not have five fields"
        elif len(runs.minutes) > 1:
            cause = "a watch runs at most once an hour"
        elif next(runs, None) is None:
            cause = "that day never comes"
        else:
            return cron
    message = f"The schedule {quoted(typed)} is refused: {cause}."
    raise WetinkError("invalid_argument", message, SPELLING)
