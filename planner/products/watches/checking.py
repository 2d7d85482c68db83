"""One round of checks: from each condition's verdict to what is stored and told."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from planner.context import Context
from planner.core.watch import Problem, Watch, WatchNotice
from planner.errors import WetinkError
from planner.products.watches.conditions import turn_of
from planner.products.watches.interface import Conditions, Verdict
from planner.text import clean, duration

logger = logging.getLogger(__name__)

# A node that drops one request is no news.
PATIENCE_SECONDS = 10 * 60
CHECK_SECONDS = 60


async def check_due(
    context: Context, kinds: Mapping[str, Conditions], watches: Sequence[Watch]
) -> None:
    """A watch whose venue or chain this process lacks is left to one that has it."""
    groups: dict[tuple[Conditions, int | None], list[Watch]] = defaultdict(list)
    for watch in watches:
        kind, chain_id = kinds.get(watch.terms.condition), watch.terms.chain_id
        if kind and not watch.paused and chain_id in (None, *context.settings.known_chains):
            groups[kind, chain_id].append(watch)
    for idle in set(kinds.values()) - {kind for kind, _ in groups}:
        await idle.aclose()
    await asyncio.gather(*(_check(context, *key, group) for key, group in groups.items()))


async def _check(
    context: Context, kind: Conditions, chain_id: int | None, watches: Sequence[Watch]
) -> None:
    newest, turn = max(each.since for each in watches), turn_of(kind, chain_id)
    # The turn of what is checked in every round only records that it is being checked.
    is_ours = await context.watches.take_turn(turn, kind.seconds or CHECK_SECONDS, newest)
    if kind.seconds and not is_ours:
        return
    verdicts, now = await _verdicts(kind, watches), context.plans.now()
    changed = {it.id: new for it in watches if (new := _after(it, verdicts[it.id], now)) != it}
    if changed:
        before = {each.id: each for each in watches}
        told = partial(_notices, before, changed, verdicts, now)
        await context.watches.record(list(changed.values()), lambda stored: list(told(stored)))


async def _verdicts(kind: Conditions, watches: Sequence[Watch]) -> Mapping[str, Verdict]:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            return await kind.check(watches)
    except WetinkError as error:
        reason = error.message
    except TimeoutError:
        reason = "The check took too long."
    except Exception:
        logger.exception("Checking the watches of %s failed", kind.name)
        reason = "It hit a fault in Wetink. The server's log has the details."
    return {each.id: Verdict(problem=reason) for each in watches}


def _after(watch: Watch, verdict: Verdict, now: int) -> Watch:
    changes = {
        "memory": watch.memory if verdict.memory is None else verdict.memory,
        "fired_at": now if verdict.news else watch.fired_at,
        "paused": verdict.ends,
        "problem": _problem(watch.problem, verdict, now),
    }
    return watch.model_copy(update=changes)


def _problem(was: Problem | None, verdict: Verdict, now: int) -> Problem | None:
    if not verdict.problem:
        return None
    reason, parts = clean(verdict.problem, 400), verdict.unchecked
    since = was.since if was else now
    if was and was.told and was.parts and not (parts and set(parts) <= set(was.parts)):
        since = was.wider_since or now
        if now - since < PATIENCE_SECONDS:
            return was.model_copy(update={"reason": reason, "wider_since": since})
    told = bool(was and was.told) or now - since >= PATIENCE_SECONDS
    return Problem(reason=reason, since=since, told=told, parts=parts)


def _notices(
    before: Mapping[str, Watch],
    after: Mapping[str, Watch],
    verdicts: Mapping[str, Verdict],
    now: int,
    stored: set[str],
) -> Iterator[WatchNotice]:
    # One outage is one notice for each wallet, however many of its watches that stops.
    turned: dict[tuple[str, bool], list[Watch]] = defaultdict(list)
    for watch in (each for each in after.values() if each.id in stored):
        if (verdict := verdicts[watch.id]).news:
            yield _fired(watch, verdict, now)
        if (since := _told_since(watch)) != _told_since(before[watch.id]):
            turned[watch.owner, since is not None].append(watch)
    for (owner, failing), watches in turned.items():
        first, more = watches[0], len(watches) - 1
        which = f"your watch ({first.terms.words})" + (f", and {more} more" if more else "")
        text = f"Wetink can check {which} again."
        if first.problem and failing:
            text = (
                f"For {duration(now - first.problem.since)}, Wetink has not been able to check "
                f"{which}. Until it can, silence does not mean that all is well."
            )
        yield WatchNotice(
            kind="unchecked" if failing else "checked_again",
            watch_ids=tuple(each.id for each in watches),
            owner=owner,
            at=now,
            text=text,
            detail=first.problem.reason if first.problem else None,
        )


def _told_since(watch: Watch) -> int | None:
    return watch.problem.since if watch.problem and watch.problem.told else None


def _fired(watch: Watch, verdict: Verdict, now: int) -> WatchNotice:
    request = watch.request if verdict.drafts else None
    if request:
        filled = {name: it for name, it in verdict.arguments.items() if name in request.fills}
        request = request.model_copy(update={"arguments": filled | request.arguments})
    return WatchNotice(
        kind="fired",
        watch_ids=(watch.id,),
        owner=watch.owner,
        at=now,
        text=verdict.news or "",
        request=request,
        urgent=verdict.urgent,
        plan_id=verdict.plan_id,
    )
