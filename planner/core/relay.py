"""Money that has left the owner: a service is to send the step that lands it."""

from pydantic import BaseModel, Field, JsonValue

from planner.core.step import Step


class RelayState(BaseModel):
    # The transaction in which it left.
    source_hash: str
    # How many of the relayed step's `stages` are behind it.
    stages_passed: int
    # Where it stands, as a sentence.
    note: str
    # The relayed step, ready for the owner to send, once its service has failed to.
    by_hand: Step | None = None
    # Its service has failed to send it, and the owner cannot.
    stalled: bool = Field(default=False, exclude_if=lambda stalled: not stalled)
    # Whether the link has been given out since then.
    offered: bool = False
    # The venue's own record, which only it reads.
    notes: dict[str, JsonValue] = Field(default_factory=dict)
