"""Tools that take a stored plan to its end."""

from dataclasses import replace
from typing import Annotated, Any, get_args

from mcp.server.mcpserver import Context as Call
from mcp.server.mcpserver import MCPServer
from mcp.types import InputRequiredResult
from pydantic import BaseModel, Field

from planner import registry
from planner.core.plan import UNFINISHED, Status
from planner.errors import WetinkError
from planner.inputs.hashes import parse_hashes
from planner.lifecycle import attempts
from planner.lifecycle.awaiting import expect_signature
from planner.lifecycle.follow import Followed
from planner.lifecycle.follow_group import GroupFollower
from planner.lifecycle.obstacles import recheck
from planner.registry import EVM
from planner.store.groups import is_group_id
from planner.store.paging import Pager
from planner.store.plans import plain_id
from planner.text import quoted, timestamp
from planner.toolkit.common import NextAction
from planner.toolkit.group_report import (
    Report,
    group_next_action,
    group_report,
    group_summary,
    group_url,
)
from planner.toolkit.links import invitation, offer_link, signing_url, tunnel_words
from planner.toolkit.report import PlanSummary, next_action, plan_summary, report
from planner.toolkit.tool_context import (
    DEFAULT_WAIT,
    READS_STORE,
    PlanIdArg,
    ToolContext,
    WaitArg,
    stores,
)


class SigningLink(BaseModel):
    plan_id: str
    status: str
    url: str
    ssh_command: str | None
    summary: str
    expires_at: str
    next_action: NextAction | None


class Plans(BaseModel):
    plans: list[PlanSummary]
    more: bool


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context, follower = tool_context.context, tool_context.follower
    groups = GroupFollower(context, follower)

    def reported(followed: Followed, *, all_unverified: bool = False) -> Report:
        alone = report(
            followed,
            context.chain_of,
            all_unverified=all_unverified,
            clock_problem=context.rpc(followed.plan.intent.chain_id).clock_problem,
        )
        return Report(**dict(alone))

    async def families_of(plan_id: str) -> list[str]:
        """Of the chains on which it is signed or paid."""
        found = None if is_group_id(plan_id) else await context.plans.find(plain_id(plan_id))
        ends = [found.intent.chain_id, found.intent.last_chain_id] if found else []
        own = [registry.family_of_chain(each).name for each in ends]
        return list(dict.fromkeys(own or [EVM, *context.settings.families]))

    async def group_link(group_id: str, call: Call[None, Any]) -> SigningLink | InputRequiredResult:
        page_origin, group = await tool_context.page_origin(), await groups.store.get(group_id)
        if call.request_state is None:
            await groups.offer(group)
        url, summary = group_url(group, page_origin), group_summary(group)
        words = f"Review and sign {summary}{tunnel_words(page_origin.ssh_command)}"
        if asking := await offer_link(call, url, words, group.id):
            return asking
        group = await groups.store.get(group.id)
        return SigningLink(
            plan_id=group.id,
            status=group.status,
            url=url,
            ssh_command=page_origin.ssh_command,
            summary=summary,
            expires_at=timestamp(group.expires_at),
            next_action=group_next_action(group),
        )

    @server.tool(annotations=stores(idempotent=True, chain=False))
    async def request_signature(
        plan_id: PlanIdArg, call: Call[None, Any]
    ) -> SigningLink | InputRequiredResult:
        """The signing link of a plan or group, again. Show the user the url in full, then call
        await_signature."""
        if is_group_id(plan_id):
            return await group_link(plan_id, call)
        page_origin = await tool_context.page_origin()
        # Run again after an elicitation, the plan may be signed by now: that is no error.
        again = call.request_state is not None
        plan = await (context.plans.get(plan_id) if again else attempts.offer(context, plan_id))
        url = signing_url(plan, page_origin)
        if asking := await offer_link(call, url, invitation(plan, page_origin), plan.id):
            return asking
        # An older client is asked within this call, and the person may have signed meanwhile.
        plan = await context.plans.get(plan.id)
        return SigningLink(
            plan_id=plan.id,
            status=plan.status,
            url=url,
            ssh_command=page_origin.ssh_command,
            summary=plan.baseline.summary,
            expires_at=timestamp(plan.expires_at),
            next_action=next_action(plan),
        )

    @server.tool(annotations=stores(idempotent=True, chain=True))
    async def await_signature(plan_id: PlanIdArg, wait_seconds: WaitArg = DEFAULT_WAIT) -> Report:
        """Waits for a plan to end, as proven on the chain. Call it again while the outcome is
        pending."""
        if is_group_id(plan_id):
            return group_report(await groups.wait(await groups.store.get(plan_id), wait_seconds))
        await expect_signature(context, await context.plans.get(plan_id))
        return reported(await follower.wait(plan_id, wait_seconds))

    @server.tool(annotations=stores(idempotent=True, chain=True))
    async def report_hashes(
        plan_id: PlanIdArg,
        hashes: Annotated[list[str] | str, Field(description="A list, or the text as pasted")],
    ) -> Report:
        """Checks transaction hashes that the user pasted against a plan, on the chain. A hash that
        is not the plan's own is unverified and changes nothing."""
        distinct = parse_hashes(hashes, await families_of(plan_id))
        if is_group_id(plan_id):
            found = await groups.report(await groups.store.get(plan_id), distinct)
            return group_report(found, all_unverified=len(found.unverified) == len(distinct))
        followed = await follower.report(plan_id, distinct)
        return reported(followed, all_unverified=len(followed.unverified) == len(distinct))

    @server.tool(annotations=stores(idempotent=True, chain=True))
    async def plan_status(plan_id: PlanIdArg) -> Report:
        """Where a plan stands, checked against the chain now. Once confirmed: what really moved,
        beside what was promised."""
        if is_group_id(plan_id):
            return group_report(await groups.status(await groups.store.get(plan_id)))
        await recheck(context, await context.plans.get(plan_id))
        return reported(await follower.refresh(plan_id))

    async def list_plans(
        status: Annotated[str | None, Field(description='A state, or "unfinished"')] = None,
        limit: Annotated[int, Field(ge=1, le=200)] = 20,
        before: Annotated[str | None, Field(description="For more: the last plan_id")] = None,
    ) -> Plans:
        """Stored plans, newest first."""
        statuses = [status.strip().lower()] if status else []
        # "pending" is what await_signature calls them.
        if statuses in (["unfinished"], ["pending"]):
            statuses = list(UNFINISHED)
        if not set(statuses) <= set(get_args(Status)):
            hint = f"Choose from: unfinished, {', '.join(get_args(Status))}."
            raise WetinkError("invalid_argument", f"There is no status {quoted(status)}.", hint)
        last = (await context.plans.get(before)).id if before else None
        page = await Pager(context.database).in_status(statuses, limit, last)
        return Plans(plans=[plan_summary(plan) for plan in page.plans], more=page.more)

    if not context.settings.anonymous:
        server.tool(annotations=READS_STORE)(list_plans)

    @server.tool(annotations=stores(idempotent=True, chain=True, destructive=True))
    async def cancel_plan(plan_id: PlanIdArg) -> Report:
        """Cancels a plan, so that its link signs nothing. Refused while a wallet request is open:
        only the user can stop that, in the wallet."""
        if is_group_id(plan_id):
            return group_report(await groups.cancel(await groups.store.get(plan_id)))
        followed = await follower.refresh(plan_id)
        return reported(replace(followed, plan=await attempts.cancel(context, plan_id)))
