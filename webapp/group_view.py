"""What a group's overview is told, already in words."""

from collections.abc import Callable, Mapping
from typing import Literal

from planner import registry
from planner.config.catalog import SANDBOX_CHAIN_IDS, Chain
from planner.core import status_text
from planner.core.group import Group, Stage, stage_of
from planner.core.plan import Plan
from planner.lifecycle.attempts import is_signable
from planner.lifecycle.follow_group import FollowedGroup
from planner.values import Frozen
from webapp.group_worth import dollars

# Each plan's dollars, by its id. None where it has no price.
Worth = Mapping[str, int | None]
Tone = Literal["plain", "ink", "good", "warn", "bad"]

STATES: dict[Stage, tuple[Tone, str]] = {
    "done": ("good", "Done"),
    "under_way": ("ink", "On its way"),
    "to_sign": ("plain", "To sign"),
    "rejected": ("warn", "You rejected it"),
    "blocked": ("bad", "Cannot be signed now"),
    "uncertain": ("warn", "Not sure yet"),
    "ended": ("plain", "Expired"),
}
BEHIND = "Wetink cannot reach the network just now, so this list may be behind."


class MemberView(Frozen):
    token: str | None
    title: str
    summary: str | None
    chain: str | None
    stage: Stage
    state: str
    tone: Tone
    usd: str | None
    notes: list[str]
    signable: bool


class GroupNotice(Frozen):
    tone: Tone
    title: str
    text: str


class GroupView(Frozen):
    title: str
    owner: str
    owner_name: str | None = None
    play_money: bool
    done: int
    totals: list[tuple[str, str]]
    members: list[MemberView]
    outcome: GroupNotice | None
    problem: str | None
    # Whether looking again could bring news.
    watched: bool


def group_view(
    followed: FollowedGroup, worth: Worth, chain_of: Callable[[int], Chain], now: int
) -> GroupView:
    group = followed.group
    members = [_member(plan, worth, chain_of, now) for plan in group.members.values()]
    return GroupView(
        title=f"{len(members)} plans, one at a time" if len(members) > 1 else "One plan",
        owner=group.owner,
        play_money=all(plan.intent.chain_id in SANDBOX_CHAIN_IDS for plan in group.plans),
        done=group.stages["done"],
        totals=_totals(group, worth),
        members=members,
        outcome=_outcome(group, members),
        problem=BEHIND if followed.problems else None,
        watched=any(it.watched or it.is_pending or is_signable(it, now) for it in group.plans)
        or bool(group.stages["uncertain"]),
    )


def _member(
    plan: Plan | None, worth: Worth, chain_of: Callable[[int], Chain], now: int
) -> MemberView:
    stage, value = stage_of(plan), worth.get(plan.id) if plan else None
    tone, state = _state(plan) if plan else STATES[stage]
    return MemberView(
        token=plan.link_token if plan else None,
        title=plan.intent.title if plan else "A plan that was never signed",
        # What really moved takes the place of what was quoted.
        summary=plan.baseline.summary if plan and stage != "done" else None,
        chain=chain_of(plan.intent.chain_id).name if plan else None,
        stage=stage,
        state=state,
        tone=tone,
        usd=f"about {dollars(value)}" if value and stage != "ended" else None,
        notes=[*_notes(plan), *registry.cautions(plan.chains_touched)] if plan else [],
        signable=plan is not None and is_signable(plan, now),
    )


def _state(plan: Plan) -> tuple[Tone, str]:
    if (own := status_text.venues_account(plan)) and own.headline and own.warnings:
        return "warn", own.headline
    match stage := stage_of(plan):
        case "done" if status_text.broken_promise(plan):
            return "warn", "Done, but not as promised"
        case "done" if status_text.partial_fill(plan):
            return "warn", "Done in part"
        case "uncertain" if plan.is_stalled:
            return "warn", status_text.NOT_ARRIVED
        case "under_way" if plan.with_venue:
            return "ink", "Signed, and waiting"
        case "to_sign" if plan.waiting:
            return "ink", "Waiting in your wallet"
        case "to_sign" if plan.moved_money:
            return "warn", "Half done"
        case "ended" if plan.moved_money:
            return "warn", "Stopped half-way"
        case "ended" if plan.status == "failed":
            return "bad", "Failed"
        case "ended" if plan.status == "cancelled":
            return "plain", "Cancelled"
    return STATES[stage]


def _notes(plan: Plan) -> list[str]:
    notes = [it.message for it in status_text.outcome_warnings(plan) if it.level != "info"]
    intent = plan.intent
    if stage_of(plan) != "ended" and len(intent.payees) > 1:
        notes.append(f"The money goes to {len(intent.payees)} other addresses.")
    elif stage_of(plan) != "ended" and not intent.is_own(intent.receiver):
        name = f"{intent.receiver_name}, " if intent.receiver_name else ""
        notes.append(f"The money goes to another address: {name}{intent.receiver}.")
    if plan.obstacle and plan.is_blocked and not plan.moved_money:
        return [plan.obstacle.message, *notes]
    if stage_of(plan) != "to_sign" or plan.moved_money or plan.doubt or plan.successes:
        told = status_text.describe(plan)
        return [told, *(each for each in notes if each not in told)]
    if plan.baseline.reviews and not plan.waiting:
        notes.append("It has a warning for you to check before you sign.")
    return notes


def _totals(group: Group, worth: Worth) -> list[tuple[str, str]]:
    rows: dict[str, tuple[Stage, ...]] = {
        "Left to sign": ("to_sign", "rejected"),
        "On its way": ("under_way",),
        "Done": ("done",),
    }
    totals = []
    for label, stages in rows.items():
        values = [worth[it.id] for it in group.plans if stage_of(it) in stages]
        known, unpriced = sum(each or 0 for each in values), values.count(None)
        parts = [f"about {dollars(known)}"] if known else []
        parts += [f"{unpriced} with no dollar price"] if unpriced else []
        if parts:
            totals.append((label, ", and ".join(parts)))
    return totals


def _outcome(group: Group, members: list[MemberView]) -> GroupNotice | None:
    stages, count = group.stages, len(members)
    if stages["to_sign"] or stages["rejected"]:
        return None
    if stages["done"] == count and all(each.tone == "good" for each in members):
        text = "You can close this tab and go back to your chat."
        return GroupNotice(tone="good", title="All done", text=text)
    if stages["done"] == count:
        text = "Read what is marked below."
        return GroupNotice(tone="warn", title="Done, but not all as planned", text=text)
    if stages["done"] + stages["under_way"] == count:
        text = "Wetink follows the rest. A plan that has another step will ask for it here."
        return GroupNotice(tone="ink", title="Nothing to sign now", text=text)
    text = "Each plan below says where it stands."
    if not (stages["uncertain"] or stages["under_way"] or stages["blocked"]):
        text += " Ask your agent if you still want the rest."
    title = f"{stages['done']} of {count} done" if stages["done"] else "Nothing to sign now"
    return GroupNotice(tone="warn" if stages["done"] else "plain", title=title, text=text)
