"""Watches and their notices as chat, the console and the terminal show them."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field

from planner.context import Context
from planner.core.plan import Plan
from planner.core.watch import Watch, WatchNotice
from planner.lifecycle.accounts import linked_names
from planner.products.watches.conditions import conditions_of, turn_of
from planner.products.watches.destinations import destinations
from planner.products.watches.schedules import next_run
from planner.text import moment, timestamp
from planner.toolkit.common import NextAction
from planner.toolkit.report import next_action

# The turns that say that some process is watching, and that one is which outlasts a chat. Each
# is also taken with a destination's key after it, for every destination that the process has.
ALIVE, LASTING = "alive", "lasting"
ALIVE_SECONDS = 60
MOST_WAITING = 10
KEEP_IT_UP = "`wetink service` keeps one running."


def _absent(value: object) -> bool:
    return value is None


class WatchResult(BaseModel):
    watch_id: str
    summary: str
    when: str
    owner: str
    wallet: str | None = Field(default=None, exclude_if=_absent)
    paused: bool
    request: str | None = Field(default=None, exclude_if=_absent)
    arguments: dict[str, Any] | None = Field(default=None, exclude_if=_absent)
    next_run: str | None = Field(default=None, exclude_if=_absent)
    last_checked_at: str | None
    last_fired_at: str | None = Field(default=None, exclude_if=_absent)
    # Why the last check failed.
    problem: str | None = Field(default=None, exclude_if=_absent)


class NoticeResult(BaseModel):
    kind: str
    at: str
    message: str
    owner: str
    plan_id: str | None
    next_action: NextAction | None


async def own_watches(context: Context) -> list[Watch]:
    return [it for it in await context.watches.all() if _is_shown(context, it.owner)]


async def own_notices(context: Context) -> list[WatchNotice]:
    if context.settings.anonymous:
        return []
    return [it for it in await context.watches.notices() if _is_shown(context, it.owner)]


async def describe(context: Context, watches: Sequence[Watch]) -> list[WatchResult]:
    kinds, times = conditions_of(context), await context.watches.times()
    names = await linked_names(context) if context.settings.links_wallets else {}

    def result(watch: Watch) -> WatchResult:
        kind, due = kinds.get(watch.terms.condition), None if watch.paused else next_run(watch)
        checked = times.get(turn_of(kind, watch.terms.chain_id), 0) if kind else 0
        problem = watch.problem.reason if watch.problem else None
        if kind is None or watch.terms.chain_id not in (None, *context.settings.known_chains):
            problem = "This Wetink cannot check it: its venue or its chain is not switched on."
        return WatchResult(
            watch_id=watch.id,
            summary=f"{'Drafts a plan' if watch.request else 'Tells you'} {watch.terms.words}.",
            when=watch.terms.condition,
            owner=watch.owner,
            wallet=names.get(watch.owner),
            paused=watch.paused,
            request=watch.request.tool if watch.request else None,
            arguments=watch.request.arguments if watch.request else None,
            next_run=timestamp(due) if due else None,
            last_checked_at=timestamp(checked)
            if checked >= watch.since and not watch.paused
            else None,
            last_fired_at=timestamp(watch.fired_at) if watch.fired_at else None,
            problem=problem,
        )

    return [result(each) for each in watches]


async def coverage(context: Context, *, is_watching: bool) -> str:
    """Who is watching, and where notices go. `is_watching` is whether this process is."""
    times, now = await context.watches.times(), context.plans.now()
    if context.settings.hosted or _is_recent(times, LASTING, now):
        who = "A Wetink that stays up is watching."
    elif is_watching or _is_recent(times, ALIVE, now):
        who = f"Nothing will be watching once this Wetink ends with its app. {KEEP_IT_UP}"
    else:
        since = f" The last check was on {moment(times[ALIVE])}." if ALIVE in times else ""
        who = f"No Wetink is running, so nothing is being watched.{since} {KEEP_IT_UP}"
    own = destinations(context.settings)
    if _is_recent(times, LASTING, now):
        reached = await reached_by(context, LASTING)
        if lacking := ", ".join(each.name for each in own if each.key not in reached):
            who += f" It cannot reach {lacking}: restart it, with `notify` in the config file."
    if names := [each.name for each in own]:
        return f"{who} Notices go to {', '.join(names)}."
    why = "this server sends none out" if context.settings.oauth else "no destination is set"
    return f"{who} Notices only wait in chat and in the console, as {why}."


async def reached_by(context: Context, presence: str) -> set[str]:
    """The destinations of the processes that are present in that way."""
    times, now = await context.watches.times(), context.plans.now()
    recent = (turn for turn in times if _is_recent(times, turn, now))
    return {turn.partition(":")[2] for turn in recent if turn.startswith(f"{presence}:")}


async def waiting_notices(context: Context, *, mark_read: bool = False) -> list[NoticeResult]:
    """The newest that are unread. One whose plan is still being drafted waits for that."""
    unread = [it for it in await own_notices(context) if not it.read]
    shown = [it for it in unread if not it.awaits_draft or it.failed][:MOST_WAITING]
    results = [_notice(context, each, await plan_of(context, each)) for each in shown]
    if mark_read:
        await context.watches.update_notices([each.id for each in shown], {"read": True})
    return results


async def plan_of(context: Context, notice: WatchNotice) -> Plan | None:
    """Or the one that has taken its place, which pays for the same run."""
    return await _latest(context, notice.plan_id)


async def _latest(context: Context, plan_id: str | None) -> Plan | None:
    if plan_id is None:
        return None
    # A hosted server deletes what nobody signed.
    found = await context.plans.find(plan_id)
    if found is None:
        return None
    return await _latest(context, found.replaced_by) or found


def can_draft_again(notice: WatchNotice, plan: Plan | None) -> bool:
    """Only while nothing of its last plan can have been sent, so that one run is paid once."""
    if notice.request is None or plan is None:
        return notice.request is not None and bool(notice.failed or notice.drafts)
    is_over = plan.status in ("expired", "halted", "cancelled")
    return is_over and not (plan.may_have_moved or plan.moved_money or plan.waiting)


def _notice(context: Context, notice: WatchNotice, plan: Plan | None) -> NoticeResult:
    sentences = [notice.text, notice.detail]
    if plan:
        sentences.append(f"Its plan is {plan.status}: {plan.baseline.summary}")
    if notice.unsent:
        sentences.append(f"It could not be sent to {', '.join(notice.unsent)}.")
    if can_draft_again(notice, plan):
        sentences.append("The user can draft it again in the console.")
    return NoticeResult(
        kind=notice.kind,
        at=timestamp(notice.at),
        message=" ".join(filter(None, sentences)),
        owner=notice.owner,
        plan_id=plan.id if plan else None,
        next_action=next_action(plan) if plan and context.settings.mode == "write" else None,
    )


def _is_shown(context: Context, whose: str) -> bool:
    """One person's store also shows them the watches of wallets linked earlier."""
    settings = context.settings
    return settings.links_wallets or whose == (context.named_owner or settings.owner)


def _is_recent(times: Mapping[str, int], turn: str, now: int) -> bool:
    return abs(now - times.get(turn, 0)) < 2 * ALIVE_SECONDS
