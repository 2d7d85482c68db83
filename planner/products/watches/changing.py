"""Pausing, changing and deleting a watch. Each gives a notice, since the agent can do them all."""

from planner.context import Context
from planner.core.watch import Request, Terms, Watch, WatchNotice


async def pause(context: Context, watch_id: str, *, paused: bool) -> Watch:
    def edit(watch: Watch) -> WatchNotice | None:
        if watch.paused == paused:
            return None
        watch.paused = paused
        # What fell due meanwhile is not made up for.
        _restart(context, watch)
        return _notice(context, watch, f"has been {'paused' if paused else 'resumed'}")

    return await context.watches.change(watch_id, edit)


async def rewrite(context: Context, watch_id: str, terms: Terms, request: Request | None) -> Watch:
    def edit(watch: Watch) -> WatchNotice | None:
        if (watch.terms, watch.request) == (terms, request):
            return None
        news = [f"It now fires {terms.words}."] * (terms != watch.terms)
        if request != watch.request:
            news.append("What it drafts has changed." if request else "It now drafts nothing.")
        notice = _notice(context, watch, "has been changed", *news)
        if terms != watch.terms:
            _restart(context, watch)
        watch.terms, watch.request = terms, request
        return notice

    return await context.watches.change(watch_id, edit)


async def delete(context: Context, watch_id: str) -> Watch:
    return await context.watches.change(
        watch_id, lambda watch: _notice(context, watch, "has been deleted"), delete=True
    )


def _restart(context: Context, watch: Watch) -> None:
    watch.since, watch.memory, watch.problem = context.plans.now(), {}, None


def _notice(context: Context, watch: Watch, what: str, *more: str) -> WatchNotice:
    sentences = [f"Your watch ({watch.terms.words}) {what}.", *more]
    return WatchNotice(
        kind="changed",
        watch_ids=(watch.id,),
        owner=watch.owner,
        at=context.plans.now(),
        text=" ".join([*sentences, "If you did not ask for that, look in your console."]),
    )
