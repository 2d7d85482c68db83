"""Independent plans that share one link. A group has no state of its own: its members have."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from planner.core.plan import Plan, Status

MOST_MEMBERS = 20
ID_PREFIX = "group_"

# What a member comes to, for someone who looks at the whole group.
Stage = Literal["done", "under_way", "to_sign", "rejected", "blocked", "uncertain", "ended"]
STAGE_WORDS: dict[Stage, str] = {
    "done": "done",
    "under_way": "under way",
    "to_sign": "to sign",
    "rejected": "rejected in the wallet",
    "blocked": "blocked",
    "uncertain": "uncertain",
    "ended": "not done",
}
# A group is in the first of these states that any member is in.
WHILE_PENDING: tuple[Status, ...] = ("awaiting_signature", "sent", "partial", "settling", "unknown")
ONCE_STOPPED: tuple[Status, ...] = (*WHILE_PENDING, "prepared", "rejected", "failed", "cancelled")


@dataclass(frozen=True)
class Group:
    id: str
    link_token: str
    owner: str
    # Its first member's.
    chain_id: int
    # When the last of its members expires.
    expires_at: int
    # In the order given. None stands for a plan that was never signed, and has been pruned.
    members: dict[str, Plan | None]

    @property
    def plans(self) -> list[Plan]:
        return [plan for plan in self.members.values() if plan]

    @property
    def is_pending(self) -> bool:
        return any(plan.is_pending for plan in self.plans)

    @property
    def stages(self) -> Counter[Stage]:
        return Counter(map(stage_of, self.members.values()))

    @property
    def status(self) -> Status:
        """Confirmed only if every member is, and never failed or expired once money has moved."""
        if self.stages["done"] == len(self.members):
            return "confirmed"
        if pending := {plan.status for plan in self.plans if plan.is_pending}:
            if "prepared" in pending and any(it.status != "prepared" for it in self.plans):
                return "awaiting_signature"
            return next((each for each in WHILE_PENDING if each in pending), "prepared")
        statuses = {plan.status for plan in self.plans}
        if "unknown" in statuses or "unverified" in statuses:
            return "unknown" if "unknown" in statuses else "unverified"
        if any(plan.moved_money or plan.status == "confirmed" for plan in self.plans):
            return "partial"
        if self.stages["uncertain"]:
            return "unknown"
        return next((each for each in ONCE_STOPPED if each in statuses), "expired")

    @property
    def tally(self) -> str:
        stages = self.stages
        counts = [f"{stages[each]} {words}" for each, words in STAGE_WORDS.items() if stages[each]]
        return f"{', '.join(counts)}."


def stage_of(plan: Plan | None) -> Stage:
    if plan is None:
        return "ended"
    if plan.status == "confirmed":
        return "done"
    if plan.is_blocked:
        return "blocked"
    if plan.unknown_wrapper or plan.is_stalled or plan.status in ("unknown", "unverified"):
        return "uncertain"
    if plan.status == "sent" or (plan.status == "settling" and not plan.by_hand):
        return "under_way"
    if plan.status in ("prepared", "awaiting_signature", "partial", "settling"):
        return "to_sign"
    if plan.status == "rejected":
        return "rejected"
    return "uncertain" if plan.may_have_moved else "ended"
