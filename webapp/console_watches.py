"""The console's watches and notices, and what it may do to them."""

from fastapi import APIRouter, Request
from pydantic import StrictBool

from planner.context import Context
from planner.core.watch import Watch, WatchNotice
from planner.errors import WetinkError
from planner.lifecycle.follow import Follower
from planner.products.watches import changing, overview
from planner.text import clean, timestamp
from planner.tools.drafting import draft
from webapp.console import Keyed
from webapp.console_access import API, Access
from webapp.signing import Word
from webapp.view_models import Json

MOST_NOTICES = 30


class OfOne(Keyed):
    id: Word


class Pausing(OfOne):
    paused: StrictBool


class OfSeveral(Keyed):
    ids: list[Word]


def watches_router(context: Context, follower: Follower, access: Access) -> APIRouter:
    router = APIRouter(prefix=f"{API}/watches")

    @router.post("")
    async def listed(body: Keyed, request: Request) -> Json:
        async with access.admitted(request, body.key):
            watches, notices = (
                await overview.own_watches(context),
                await overview.own_notices(context),
            )
            shown = await overview.describe(context, watches)
            return {
                "watches": [_watch(*each) for each in zip(watches, shown, strict=True)],
                "notices": [await _notice(context, each) for each in notices[:MOST_NOTICES]],
                "watching": await overview.coverage(context, is_watching=False),
            }

    @router.post("/pause")
    async def pause(body: Pausing, request: Request) -> Json:
        async with access.admitted(request, body.key):
            await changing.pause(context, await _own(context, body.id), paused=body.paused)
            return {}

    @router.post("/delete")
    async def delete(body: OfOne, request: Request) -> Json:
        async with access.admitted(request, body.key):
            await changing.delete(context, await _own(context, body.id))
            return {}

    @router.post("/read")
    async def read(body: OfSeveral, request: Request) -> Json:
        async with access.admitted(request, body.key):
            ids = [each.id for each in await overview.own_notices(context) if each.id in body.ids]
            await context.watches.update_notices(ids, {"read": True})
            return {}

    @router.post("/draft")
    async def draft_again(body: OfOne, request: Request) -> Json:
        async with access.admitted(request, body.key):
            notice = next(
                (it for it in await overview.own_notices(context) if it.id == body.id), None
            )
            if notice and overview.can_draft_again(notice, await overview.plan_of(context, notice)):
                await draft(context, follower, notice)
            return {}

    return router


async def _own(context: Context, watch_id: str) -> str:
    if any(each.id == watch_id for each in await overview.own_watches(context)):
        return watch_id
    raise WetinkError("unknown_watch", "That watch has been deleted.")


def _watch(watch: Watch, shown: overview.WatchResult) -> Json:
    request = watch.request
    return shown.model_dump(exclude={"request", "arguments"}) | {
        "caveat": watch.terms.caveat,
        "ended": watch.has_ended,
        # The agent's own words, which the page shows as text.
        "drafts": request and _words(request.tool.removeprefix("prepare_")),
        "details": request
        and [(_words(name), clean(str(value), 120)) for name, value in request.arguments.items()],
    }


def _words(name: str) -> str:
    return name.replace("_", " ")


async def _notice(context: Context, notice: WatchNotice) -> Json:
    plan = await overview.plan_of(context, notice)
    return {
        "id": notice.id,
        "kind": notice.kind,
        "at": timestamp(notice.at),
        "owner": notice.owner,
        "text": notice.text,
        "detail": notice.detail,
        "read": notice.read,
        "unsent": notice.unsent,
        "plan": plan
        and {
            "summary": plan.baseline.summary,
            "status": plan.status,
            "url": f"/sign#{plan.link_token}",
        },
        "again": overview.can_draft_again(notice, plan),
    }
