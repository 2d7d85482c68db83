"""A group as the agent reads it: a line for each plan, whose own report has the details."""

from pydantic import BaseModel, Field

from planner.core import status_text
from planner.core.group import Group, stage_of
from planner.core.plan import LASTING_HALTS, Plan
from planner.core.warnings import PlanWarning, warning
from planner.lifecycle.follow_group import FollowedGroup
from planner.text import timestamp
from planner.toolkit.common import NextAction
from planner.toolkit.envelope import WarningResult, warning_results
from planner.toolkit.page_origin import PageOrigin
from planner.toolkit.report import PlanReport, Unverified


class Member(BaseModel):
    plan_id: str
    status: str
    # Left out while it only waits to be signed.
    message: str | None = Field(default=None, exclude_if=lambda message: message is None)


class Report(PlanReport):
    """Of a plan or a group. Only a group's has `plans`."""

    plans: list[Member] | None = Field(default=None, exclude_if=lambda plans: plans is None)


class GroupLink(BaseModel):
    plan_id: str
    status: str
    summary: str
    url: str | None
    ssh_command: str | None
    warnings: list[WarningResult]
    expires_at: str
    next_action: NextAction | None


def group_url(group: Group, page_origin: PageOrigin) -> str:
    return f"{page_origin.origin}/group#{group.link_token}"


def group_summary(group: Group) -> str:
    count = len(group.members)
    return f"{count} plan{'s' * (count > 1)} under one link, each signed by itself."


def group_report(followed: FollowedGroup, *, all_unverified: bool = False) -> Report:
    group = followed.group
    outcome = "pending" if group.is_pending else "blocked" if group.stages["blocked"] else None
    return Report(
        plan_id=group.id,
        status=group.status,
        outcome="unverified" if all_unverified else outcome or group.status,
        message=group.tally,
        summary=group_summary(group),
        chain_id=group.chain_id,
        owner=group.owner,
        steps=[],
        transactions=[],
        journey=[],
        fees=[],
        order=None,
        moved=[],
        gas_paid=None,
        final=any(plan.settlements for plan in group.plans)
        and all(stage_of(it) in ("done", "ended") and not it.watched for it in group.plans),
        unverified=[Unverified(hash=h, reason=why) for h, why in followed.unverified.items()],
        warnings=warning_results(_warnings(followed)),
        expires_at=timestamp(group.expires_at),
        next_action=group_next_action(group),
        plans=[_member(plan_id, plan) for plan_id, plan in group.members.items()],
    )


def group_next_action(group: Group) -> NextAction | None:
    def call(tool: str, why: str) -> NextAction:
        return NextAction(tool=tool, arguments={"plan_id": group.id}, why=why)

    stages = group.stages
    if group.is_pending and all(plan.with_venue for plan in group.plans if plan.is_pending):
        return call("await_signature", "The rest is signed. An order that rests may take days.")
    if group.is_pending:
        return call("await_signature", "Wait for the rest. Do not prepare any of them again.")
    if stages["to_sign"]:
        return call("request_signature", "A step is left. Offer the link; never start again.")
    if stages["uncertain"]:
        return call("plan_status", "Some may have been sent. Ask again later, and repeat none.")
    stops = [plan.obstacle.code for plan in group.plans if plan.obstacle and plan.is_blocked]
    if stops and set(stops) <= set(LASTING_HALTS) and not stages["rejected"]:
        return call("cancel_plan", "Tell the user why the rest no longer holds.")
    if stops:
        return call("plan_status", "Tell the user what stops it. The link works if that passes.")
    return None


def _member(plan_id: str, plan: Plan | None) -> Member:
    if plan is None:
        return Member(plan_id=plan_id, status="expired", message="It was never signed.")
    untouched = stage_of(plan) == "to_sign" and not (
        plan.attempts or plan.moved_money or plan.doubt
    )
    message = None if untouched else status_text.describe(plan)
    return Member(plan_id=plan.id, status=plan.status, message=message)


def _warnings(followed: FollowedGroup) -> list[PlanWarning]:
    found = [
        warning("chain_unreachable", "warn", f"This may be behind the chain. {problem}")
        for problem in dict.fromkeys(followed.problems.values())
    ]
    for plan in followed.group.plans:
        own = [each for each in status_text.outcome_warnings(plan) if each.level != "info"]
        if plan.obstacle and stage_of(plan) in ("to_sign", "blocked") and not plan.waiting:
            own.insert(0, plan.obstacle)
        if refusal := followed.refusals.get(plan.id):
            own.insert(0, warning("not_cancelled", "warn", refusal.message, advice=refusal.hint))
        found += [it.model_copy(update={"message": f"{plan.id}: {it.message}"}) for it in own]
    return found
