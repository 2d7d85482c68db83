"""A plan and its life. The status is never set: it follows from attempts and settlements."""

import math
from typing import Any, Literal

from pydantic import BaseModel, Field, PrivateAttr, model_validator

from planner.core.attempt import Attempt
from planner.core.build import Draft
from planner.core.intent import Intent, StoredIntent
from planner.core.relay import RelayState
from planner.core.search import Cursor, Doubt, Exposure
from planner.core.settlement import Settlement, UnknownWrapper
from planner.core.step import Step
from planner.core.submission import SubmissionStatus
from planner.core.warnings import PlanWarning

Status = Literal[
    "prepared",
    "awaiting_signature",
    "sent",
    "partial",
    "settling",
    "confirmed",
    "halted",
    "rejected",
    "cancelled",
    "expired",
    "failed",
    "unverified",
    "unknown",
]
# A rejection in the wallet is no verdict on the plan: the person may try again.
SIGNABLE: tuple[Status, ...] = ("prepared", "awaiting_signature", "sent", "partial", "rejected")
IN_FLIGHT: tuple[Status, ...] = ("awaiting_signature", "sent", "partial", "settling", "unknown")
UNFINISHED: tuple[Status, ...] = ("prepared", *IN_FLIGHT)

# No later rebuild can bring back a plan that one of these has stopped.
LASTING_HALTS = ("receiver_changed", "original_sent", "plan_changed", "nothing_to_cancel")

PLAN_SECONDS = 2 * 60 * 60
# How far past a deadline the chain must be before a call counts as never mined.
LAPSE_MARGIN_SECONDS = 30


class Plan(BaseModel):
    id: str
    link_token: str = Field(repr=False)
    created_at: int
    # Where another plan's link leads to this one's: when the oldest such link was made.
    linked_since: int | None = None
    expires_at: int
    intent: StoredIntent
    baseline: Draft
    # The owner's nonce in the baseline's block, where it could be read.
    nonce_floor: int | None = None
    # Their nonce after the transactions that were pending then, which cannot be this plan's.
    pending_floor: int | None = None
    # The baseline block's time, or the time at which a quiet chain was read.
    chain_time: int = 0
    # The envelope's calldata was kept back, since the budget has no room for more to be out.
    over_budget: bool = False
    status: Status = "prepared"
    offered: bool = False
    # How many attempts were over when the link was last given out.
    offered_after: int = 0
    cancelled: bool = False
    # The plan that was prepared in its place, and the one in whose place it was.
    replaced_by: str | None = None
    replaces: str | None = None
    # A plan for the same request that moved money while a wallet held this one's.
    twin_sent: str | None = None
    attempts: list[Attempt] = Field(default_factory=list)
    settlements: list[Settlement] = Field(default_factory=list)
    unknown_wrapper: UnknownWrapper | None = None
    # What is known of each relayed step that is awaited or has come, by its id.
    transits: dict[str, RelayState] = Field(default_factory=dict)
    cursor: Cursor = Cursor()
    # Those of the other chains on which a route has the owner sign.
    cursors: dict[int, Cursor] = Field(default_factory=dict)
    doubt: Doubt | None = None
    # What stopped its last rebuild: a halt, or a look-up that failed.
    obstacle: PlanWarning | None = None
    _events: list[tuple[str, str]] = PrivateAttr(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _from_store_v1(cls, stored: Any) -> Any:
        if isinstance(stored, dict) and "swept_time" in stored:
            cursor = {"block": stored["swept_block"] or 0, "time": stored["swept_time"]}
            return stored | {"cursor": cursor}
        return stored

    @property
    def unresolved(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.unresolved]

    @property
    def undecided(self) -> list[Attempt]:
        """What a new prompt waits for. An approval that was given up once can do no harm."""
        done = self.done_steps
        return [
            each
            for each in self.unresolved
            if each.filing or (each.due - done and (each.moves_money or each.state == "open"))
        ]

    @property
    def waiting(self) -> list[Attempt]:
        """The attempts that the outcome waits for. What was mined since an older one leads."""
        failed = {each.attempt_id for each in self.settlements if each.result != "succeeded"}
        found = []
        for attempt in self.undecided:
            later = self.attempts[self.attempts.index(attempt) + 1 :]
            given_up = self.cancelled and not attempt.is_relayed
            overtaken = given_up or self.is_unattributed or any(it.id in failed for it in later)
            if attempt.filing or (attempt.seen_hash and not attempt.missing) or not overtaken:
                found.append(attempt)
        return found

    @property
    def is_unattributed(self) -> bool:
        """The chain shows what a wallet was asked for, and it may be someone else's doing."""
        return self.unknown_wrapper is not None and self.unknown_wrapper.attempt_id is not None

    @property
    def outstanding(self) -> list[Attempt]:
        """Requests that no longer decide the outcome, and that a wallet could still send."""
        waiting = self.waiting
        return [each for each in self.unresolved if each.moves_money and each not in waiting]

    @property
    def successes(self) -> list[Settlement]:
        return [each for each in self.settlements if each.result == "succeeded"]

    @property
    def failure(self) -> Settlement | None:
        return next((s for s in reversed(self.settlements) if s.result != "succeeded"), None)

    @property
    def filed(self) -> list[tuple[Attempt, SubmissionStatus]]:
        return [(each, each.filing.standing) for each in self.attempts if each.filing]

    @property
    def done_steps(self) -> set[str]:
        """A step with no effects, such as signing in, leaves nothing on the chain."""
        filed = {each.steps[0].id for each, its in self.filed if its.outcome == "done"}
        return filed | {each.step.id for each in self.successes}

    @property
    def turned_down(self) -> SubmissionStatus | None:
        return next((its for _, its in self.filed if its.outcome in ("refused", "cancelled")), None)

    @property
    def with_venue(self) -> bool:
        """Whether the plan's own request, and not only an approval, is in a venue's hands."""
        return any(each.filing and not each.only_approves for each in self.unresolved)

    @property
    def may_change(self) -> bool:
        """Whether asking the chain, or a venue, could bring news."""
        return self.watched or bool(self.exposures) or not all(its.spent for _, its in self.filed)

    @property
    def awaited(self) -> dict[str, Settlement]:
        """The ids of the relayed steps that are due, each with the step that handed over to it."""
        senders = [(each.step.handoff, each) for each in self.successes if each.step.handoff]
        # A step that was knowingly sent twice is owed two arrivals.
        due = {
            handoff.step_id + (f"_{number}" if number > 1 else ""): sender
            for number, (handoff, sender) in enumerate(senders, 1)
        }
        done = {each.step.id for each in self.successes}
        return {step_id: sender for step_id, sender in due.items() if step_id not in done}

    @property
    def is_stalled(self) -> bool:
        """Whether an awaited step is held up, and the owner cannot send it either."""
        return any(it.stalled for at, it in self.transits.items() if at in self.awaited)

    @property
    def by_hand(self) -> RelayState | None:
        """An awaited step that its service has failed to send, and that the owner can."""
        known = (self.transits.get(step_id) for step_id in self.awaited)
        return next((transit for transit in known if transit and transit.by_hand), None)

    def is_by_service(self, step: Step) -> bool:
        """Whether it is none of the person's doing, as a relayed step usually is."""
        unserved = any(it.handoff and it.handoff.by_hand for it in self.baseline.steps)
        return step.relayed and not (self.by_hand or unserved)

    @property
    def signing_chain_id(self) -> int:
        """Where the owner's next step is sent."""
        if (stuck := self.by_hand) and stuck.by_hand:
            return stuck.by_hand.chain_id
        arrivals = (each.step.chain_id for each in self.successes if each.step.relayed)
        return next((at for at in arrivals if at in self.chain_ids), self.intent.chain_id)

    @property
    def signer(self) -> str:
        return self.intent.signer_on(self.signing_chain_id)

    @property
    def chain_ids(self) -> list[int]:
        """Each chain on which the owner is to send something, in order."""
        own = (step.chain_id for step in self.baseline.steps if not step.relayed)
        return list(dict.fromkeys([self.intent.chain_id, *own]))

    @property
    def chains_touched(self) -> list[int]:
        """Those that its money starts on, passes or lands on."""
        steps = (step.chain_id for step in self.baseline.steps)
        return list(dict.fromkeys([self.intent.chain_id, *steps, self.intent.last_chain_id]))

    def chain_of(self, found: Settlement | UnknownWrapper | Doubt) -> int:
        if isinstance(found, Settlement):
            return found.step.chain_id
        return found.chain_id or self.intent.chain_id

    def cursor_on(self, chain_id: int) -> Cursor:
        own = chain_id == self.intent.chain_id
        return self.cursor if own else self.cursors.get(chain_id, Cursor())

    def set_cursor(self, chain_id: int, cursor: Cursor) -> None:
        if chain_id == self.intent.chain_id:
            self.cursor = cursor
        elif chain_id in self.chain_ids:
            self.cursors[chain_id] = cursor

    def attempts_on(self, chain_id: int) -> list[Attempt]:
        """Those for which that chain is searched."""
        return [each for each in self.attempts if each.is_transaction and each.chain_id == chain_id]

    def lapse_unsent(self, chain_id: int, searched_time: int) -> None:
        """Ends the requests whose time was over before a complete search of that chain."""
        for attempt in self.attempts_on(chain_id):
            if attempt.unresolved and searched_time > self.lapses_at(attempt):
                attempt.state = "lapsed"
                self.record("attempt_lapsed", attempt.id)

    def set_doubt(self, chain_id: int, doubt: Doubt | None) -> None:
        """A search of one chain settles no doubt about another. The one to be signed on leads."""
        other = self.doubt is not None and self.chain_of(self.doubt) != chain_id
        if other and not (doubt and chain_id == self.signing_chain_id):
            return
        own = chain_id == self.intent.chain_id
        self.doubt = doubt and doubt.model_copy(update={"chain_id": None if own else chain_id})

    @property
    def is_blocked(self) -> bool:
        """Whether the page refuses the step that is the owner's to sign."""
        halted = self.obstacle is not None and self.obstacle.level == "halt"
        return halted and not self.waiting and (self.status in SIGNABLE or bool(self.by_hand))

    @property
    def is_pending(self) -> bool:
        """Whether waiting can still bring an outcome."""
        stalled = self.status == "partial" and self._just_stopped
        if (stuck := self.by_hand) and not self.waiting:
            stalled = not stuck.offered or self._just_stopped
        if self.status == "unknown":
            stalled = self.doubt is not None and self.doubt.kind in ("failed", "blind")
        return self.status in UNFINISHED and not (
            self.unknown_wrapper or stalled or self.is_blocked
        )

    @property
    def moved_money(self) -> bool:
        actions = (each.step for each in self.successes if not each.step.is_approval)
        return any(e.kind != "allowance" for step in actions for e in step.effects)

    @property
    def _just_stopped(self) -> bool:
        """The last attempt came to nothing, and the link has not been given out again since."""
        if len(self.attempts) <= self.offered_after:
            return False
        last = self.attempts[-1]
        failed = self.failure is not None and self.failure.attempt_id == last.id
        return failed or last.state in ("rejected", "lapsed", "reverted")

    @property
    def watched(self) -> bool:
        """Whether a request, a transaction or an arrival has yet to reach its end."""
        filed = any(its.watched for _, its in self.filed)
        return bool(self.unresolved or self.not_final or self.awaited or filed)

    @property
    def is_unsigned(self) -> bool:
        """No wallet can hold a request for it, and the chain has shown nothing of it."""
        unsent = all(attempt.state in ("rejected", "withdrawn") for attempt in self.attempts)
        return unsent and not (self.settlements or self.unknown_wrapper)

    @property
    def not_final(self) -> list[Settlement | UnknownWrapper]:
        mined: list[Settlement | UnknownWrapper | None] = [*self.settlements, self.unknown_wrapper]
        return [each for each in mined if each and not each.final]

    @property
    def handed_out(self) -> list[Step]:
        """The envelope's steps that have calldata: a later leg is only provisional."""
        return [step for step in self.baseline.steps if step.leg == 0 and step.has_calldata]

    @property
    def withheld(self) -> bool:
        """Calldata in chat could be sent without the page, its ticks and its budget."""
        return self.baseline.halted or bool(self.baseline.reviews) or self.over_budget

    @property
    def exposures(self) -> list[Exposure]:
        """What has left Wetink, and could be in a block that is not yet searched for good."""
        floors = (self.baseline.block, self.nonce_floor, self.pending_floor)
        found = [
            Exposure((step,), *floors, self._watch_ends(step))
            for step in self.handed_out
            if not (self.withheld or step.is_approval)
        ]
        found = [each for each in found if each.until >= self.cursor.time]
        for attempt in (each for each in self.attempts if each.is_transaction):
            until, searched = self.lapses_at(attempt), self.cursor_on(attempt.chain_id).time
            # "Rejected" and "withdrawn" are only the word of whoever was given the bytes.
            if attempt.unresolved or (attempt.moves_money and until >= searched):
                floors = (attempt.head_block, attempt.nonce_floor, attempt.pending_floor)
                found.append(Exposure(attempt.steps, *floors, max(until, searched)))
        return found

    def exposures_on(self, chain_id: int) -> list[Exposure]:
        return [each for each in self.exposures if each.chain_id == chain_id]

    @property
    def exposed(self) -> bool:
        """Whether money could have moved, or could yet move, without Wetink having seen it."""
        return any(each.moves_money for each in self.exposures)

    @property
    def may_have_moved(self) -> bool:
        """Whether the same request again could move the money twice, whatever the status says."""
        return bool(self.outstanding) or self.doubt is not None

    def lapses_at(self, attempt: Attempt) -> float:
        step = attempt.steps[-1]
        if step.deadline or not attempt.moves_money:
            return attempt.lapses_at
        if attempt.due <= self.done_steps:
            return self._watch_ends(step) if attempt.state == "mined" else attempt.lapses_at
        # It can be mined for ever, so time alone must not free a link that does not expire.
        lasting = attempt.unresolved and self.moved_money and not self.cancelled
        return math.inf if lasting else attempt.lapses_at

    def _watch_ends(self, step: Step | None = None) -> float:
        """A call with no deadline is looked for while the plan lasts, by either clock, and for as
        long after that as a transaction that may be it is pending."""
        if step and step.deadline:
            return step.deadline
        ends = max(self.expires_at, self.chain_time + PLAN_SECONDS) - LAPSE_MARGIN_SECONDS
        if step and step.leg:
            # A later leg can be signed long after the plan's two hours.
            asked = (each.opened_at for each in self.attempts if step in each.steps)
            ends = max(ends, max(asked, default=0) + PLAN_SECONDS)
        cursor = self.cursor_on(step.chain_id) if step else self.cursor
        return math.inf if cursor.pending else ends

    def as_leg(self, leg: Intent) -> "Plan":
        """As the venue of one leg sees it. It is for reading, and is never stored."""
        return self.model_copy(update={"intent": leg})

    @property
    def bridge(self) -> str | None:
        """The venue that relays one of its steps."""
        sender = next((step for step in self.baseline.steps if step.handoff), None)
        return self.intent.leg_of(sender).settled_by if sender else None

    def attempt(self, attempt_id: str | None) -> Attempt | None:
        return next((each for each in self.attempts if each.id == attempt_id), None)

    def status_at(self, now: int) -> Status:
        if self.awaited or self.with_venue:
            return "settling"
        done = self.done_steps
        if self.baseline.actions and all(step.id in done for step in self.baseline.actions):
            return "confirmed"
        if self.unknown_wrapper:
            return "unverified" if self.unknown_wrapper.final or self.is_unattributed else "sent"
        if waiting := self.waiting:
            return "sent" if any(a.seen_hash or a.filing for a in waiting) else "awaiting_signature"
        # Once money has moved a plan is never failed or expired, since that invites a new one.
        if self.moved_money:
            return "cancelled" if self.cancelled else "partial"
        if self.failure:
            return "cancelled" if self.failure.result == "cancelled" else "failed"
        if turned_down := self.turned_down:
            return "cancelled" if turned_down.outcome == "cancelled" else "failed"
        if any(its.outcome == "unverified" for _, its in self.filed):
            return "unverified"
        if self.baseline.halted:
            return "halted"
        if self.cancelled:
            return "cancelled"
        if now >= self.expires_at:
            searched = self.cursor.time >= self._watch_ends()
            return (
                "expired" if searched or self.status == "expired" or not self.exposed else "unknown"
            )
        if self._just_stopped and self.attempts[-1].state == "rejected":
            return "rejected"
        return "awaiting_signature" if self.offered or self.settlements else "prepared"

    @property
    def has_news(self) -> bool:
        return bool(self._events)

    def record(self, kind: str, detail: str = "") -> None:
        """Adds to the event log, in the transaction that stores this change."""
        self._events.append((kind, detail))

    def conclude(self, now: int) -> list[tuple[str, str]]:
        """Validates a change, brings the status up to date, and hands over the new events."""
        if sum(attempt.state == "open" for attempt in self.attempts) > 1:
            raise ValueError(f"{self.id} would have two open attempts")
        at = self.chain_of(self.doubt) if self.doubt else None
        if at and not any(each.moves_money for each in self.exposures_on(at)):
            self.doubt = None
        if (status := self.status_at(now)) != self.status:
            self.record("status", f"{self.status} -> {status}")
            self.status = status
        events, self._events = self._events, []
        return events
