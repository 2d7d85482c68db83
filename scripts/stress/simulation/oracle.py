"""What really happened, by the chain and the wallet alone, held against what Wetink says."""

from collections import Counter
from dataclasses import dataclass, field

from planner.chains.evm.accounts import safe
from planner.core.plan import LAPSE_MARGIN_SECONDS, Plan
from planner.core.status_text import describe
from planner.core.step import Step
from scripts.stress.simulation.chain import MemoryChain, Tx

WAITING = ("awaiting_signature", "sent")


class BrokenPromiseError(AssertionError):
    pass


@dataclass(eq=False)
class Request:
    """One call that has left Wetink: in a prompt, or without `attempt` in an envelope."""

    plan_id: str
    step: Step
    attempt: str | None = None
    secret: str = ""
    # Until when a person might still send it.
    until: float = 0
    rejected: bool = False
    # Each transaction that has carried it, and any that the wallet put in its place.
    sent: list[Tx] = field(default_factory=list)
    cancellation: Tx | None = None

    @property
    def success(self) -> Tx | None:
        worked = (tx for tx in self.sent if tx.logs)
        return next((tx for tx in worked if tx.logs[-1]["topics"][0] != safe.FAILURE_TOPIC), None)

    @property
    def is_spent(self) -> bool:
        return any(tx and tx.block for tx in (*self.sent, self.cancellation))


class Oracle:
    def __init__(self, chain: MemoryChain) -> None:
        self.chain = chain
        self.requests: list[Request] = []
        # What a reorg took back: it was true when Wetink saw it.
        self.undone: set[Request] = set()
        self._said_unmoved: set[str] = set()

    def payments(self, plan_id: str) -> list[Request]:
        return [it for it in self.requests if it.plan_id == plan_id and not it.step.is_approval]

    def check_prompt(self, plan: Plan, step: Step, released: set[str], seen_by_all: int) -> None:
        """`seen_by_all` is the newest block that every fresh node had when the person clicked."""
        for earlier in (it for it in self.payments(plan.id) if it.step.id == step.id):
            if earlier.success and earlier.success.block <= seen_by_all:
                raise BrokenPromiseError("A prompt was given for a step that is mined.")
            if earlier.attempt in released or earlier in self.undone:
                continue
            live = self.chain.time_of(self.chain.head) <= (earlier.step.deadline or float("inf"))
            counted = self.chain.pending_nonce(plan.intent.owner)
            if live and any(tx in self.chain.pool and tx.nonce < counted for tx in earlier.sent):
                raise BrokenPromiseError("A prompt was given for a step that is pending.")
            unanswered = earlier.attempt and not earlier.rejected
            if unanswered and (earlier.success or (live and not earlier.is_spent)):
                raise BrokenPromiseError("A prompt was given twice without a release.")

    def check_story(self, plan: Plan) -> None:
        """At any moment, whatever the nodes are doing."""
        payments = self.payments(plan.id)
        mined = [it.success for it in payments if it.success]
        if "no money moved" in describe(plan):
            self._said_unmoved.add(plan.id)
        if mined and plan.id in self._said_unmoved:
            raise BrokenPromiseError('"No money moved" was false.')
        in_time = plan.expires_at - 2 * LAPSE_MARGIN_SECONDS
        if plan.status == "expired" and any(self.chain.time_of(tx.block) < in_time for tx in mined):
            raise BrokenPromiseError("A plan that was sent expired.")
        worked = {it.step.id for it in payments if it.success or it in self.undone}
        if plan.status == "confirmed" and worked != {step.id for step in plan.baseline.actions}:
            raise BrokenPromiseError("A plan was confirmed falsely.")

    def check_end(self, plan: Plan) -> None:
        """Once the nodes are well, the pool is empty and the background has had its time."""
        self.check_story(plan)
        payments = self.payments(plan.id)
        truth = Counter((it.step.id, it.success.hash) for it in payments if it.success)
        known = Counter((s.step.id, s.hash) for s in plan.successes if not s.step.is_approval)
        if known != truth:
            raise BrokenPromiseError(f"Wetink knows of {len(known)} payments of {len(truth)}.")
        if plan.doubt or plan.status == "unknown":
            raise BrokenPromiseError("A plan is still in doubt.")
        done = {step_id for step_id, _ in truth}
        if (plan.status == "confirmed") != (len(done) == len(plan.baseline.actions)):
            raise BrokenPromiseError(f"A plan is {plan.status} with {len(done)} steps done.")
        last = next((it for it in reversed(self.requests) if it.plan_id == plan.id), None)
        decided = (
            last
            and last.attempt
            and not last.step.is_approval
            and last.attempt in (each.attempt_id for each in plan.settlements)
        )
        # After a first leg, a failed second one leaves its older request to be released again.
        if decided and (last.success or not done) and plan.status in WAITING:
            raise BrokenPromiseError("An older request hides what was mined.")
