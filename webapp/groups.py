"""The callback of a group's overview. Each of its plans is signed on that plan's own page."""

import asyncio

from fastapi import APIRouter, Depends

from planner.context import Context
from planner.core.group import Group
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.lifecycle.accounts import name_among_several
from planner.lifecycle.follow import BACKGROUND_SECONDS, Follower
from planner.lifecycle.follow_group import GroupFollower
from planner.products.vaults.reads.valuation import Valuer
from planner.values import Frozen
from webapp.group_view import GroupView, group_view
from webapp.group_worth import worth_of
from webapp.link_accounts import in_links_account
from webapp.signing import Linked


class Declined(Frozen):
    # How many plans are with a wallet, a chain or a venue, and so go on.
    kept: int


def groups_router(context: Context, follower: Follower) -> APIRouter:
    router = APIRouter(
        prefix="/api/group", dependencies=[Depends(in_links_account(context, "token"))]
    )
    groups, valuer = GroupFollower(context, follower), Valuer(context)

    async def linked(body: Linked) -> Group:
        if group := await groups.store.by_link(body.token):
            return group
        raise WetinkError(
            "unknown_link",
            "This link is damaged, or another Wetink made it.",
            "Copy the whole link again, or ask your agent for it.",
        )

    async def worth(plan: Plan) -> tuple[str, int | None]:
        return plan.id, await worth_of(context, plan, await valuer.prices(plan, quoting=False))

    @router.post("/view")
    async def view_group(body: Linked) -> GroupView:
        followed = await groups.refresh(await linked(body), BACKGROUND_SECONDS)
        values = dict(await asyncio.gather(*map(worth, followed.group.plans)))
        shown = group_view(followed, values, context.chain_of, context.plans.now())
        return shown.model_copy(
            update={"owner_name": await name_among_several(context, shown.owner)}
        )

    @router.post("/cancel")
    async def cancel_group(body: Linked) -> Declined:
        return Declined(kept=len((await groups.cancel(await linked(body))).refusals))

    return router
