"""A signed message that is in a venue's hands. It is recorded before it is posted."""

from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from planner.core.warnings import PlanWarning
from planner.values import Frozen


class SubmitResult(Frozen):
    """What came of the one time that it was posted."""

    # None when the venue may or may not have it.
    taken: bool | None
    words: str = ""
    # The venue's own record, which only it reads.
    data: dict[str, JsonValue] = Field(default_factory=dict)


class Link(Frozen):
    label: str
    url: str


class SubmissionStatus(Frozen):
    # "lapsed" is a signature that came too late to be of use. The step can be signed again.
    # "unverified" is a post whose answer was lost, where nothing else can show what came of it.
    outcome: Literal["open", "done", "refused", "cancelled", "lapsed", "unverified"] = "open"
    note: str = "It is being posted."
    # Where the plan's status would mislead: a heading in its place. The note then says it all.
    headline: str | None = Field(default=None, exclude_if=lambda headline: headline is None)
    # Where the person goes on, on the venue's own site. The venue has checked its origin.
    link: Link | None = Field(default=None, exclude_if=lambda link: link is None)
    # Whether the background still asks about it, and whether anything more can ever come of it.
    watched: bool = True
    spent: bool = False
    warnings: tuple[PlanWarning, ...] = ()
    notes: dict[str, JsonValue] = Field(default_factory=dict)


class Submission(BaseModel):
    filed_at: int
    # None while it is being posted, and for ever if the process died then.
    reply: SubmitResult | None = None
    standing: SubmissionStatus = SubmissionStatus()
