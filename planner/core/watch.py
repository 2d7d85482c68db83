"""A watch, and the notices that it gives."""

import secrets
from typing import Any, Literal

from pydantic import BaseModel, Field

from planner.config.guardrails import ConfigRef
from planner.values import Frozen


class Request(Frozen):
    """A call to a tool that drafts a plan, as the agent wrote it."""

    tool: str
    arguments: dict[str, Any]
    # Of the process that was given it. Its limits judge the draft, whichever process makes that.
    config: ConfigRef
    # The arguments that it leaves to the condition.
    fills: tuple[str, ...] = ()


class Terms(Frozen):
    """What a watch looks for. Only Wetink and the operator's config have written these."""

    condition: str
    chain_id: int | None = None
    target: str | None = None
    level: str | None = None
    schedule: str | None = None
    # The word, such as "weekly", that the schedule was made from.
    period: str | None = None
    time_zone: str | None = None
    # A clause such as "the APY of sbUSD on Base is under 4%".
    words: str
    # The arguments of a request that only firing can supply.
    fills: tuple[str, ...] = ()
    # What the person must not expect of it. It is shown wherever the watch is.
    caveat: str | None = None
    # What its condition found out about the target. It may hold others' text, and is never sent.
    subject: dict[str, Any] = Field(default_factory=dict)


class Problem(Frozen):
    reason: str
    since: int
    told: bool = False
    # What is known to be unchecked, if that is not the whole watch, and since when more has been.
    parts: tuple[str, ...] = ()
    wider_since: int | None = None


class Watch(BaseModel):
    id: str = Field(default_factory=lambda: f"watch_{secrets.token_hex(5)}")
    # Raised by every change, so that a check which read an older one stores nothing.
    version: int = 0
    # The address that it was made for, whatever is linked later.
    owner: str
    terms: Terms
    request: Request | None = None
    # When it was made, or last changed or resumed.
    since: int
    paused: bool = False
    # What its condition keeps from one check to the next.
    memory: dict[str, Any] = Field(default_factory=dict)
    fired_at: int | None = None
    problem: Problem | None = None

    @property
    def has_ended(self) -> bool:
        """Paused by its own last news. A pause by hand moves `since`."""
        return self.paused and self.fired_at is not None and self.fired_at >= self.since


Kind = Literal["fired", "unchecked", "checked_again", "changed"]


class WatchNotice(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(10))
    kind: Kind
    watch_ids: tuple[str, ...]
    owner: str
    at: int
    # It is sent out, so it holds no word of the agent's, nor one that the agent could plant.
    text: str
    # Shown only in chat and in the console.
    detail: str | None = None
    request: Request | None = None
    # It does not wait for a failed draft to be tried again.
    urgent: bool = False
    # How many times the request has been drafted, and the plan that the notice is about.
    drafts: int = 0
    plan_id: str | None = None
    # The code of the error that stopped the last draft.
    failed: str | None = None
    read: bool = False
    # A digest of each destination that has it, and the kinds of those that would not take it.
    sent: list[str] = Field(default_factory=list)
    unsent: list[str] = Field(default_factory=list)

    @property
    def awaits_draft(self) -> bool:
        return self.request is not None and not self.drafts
