"""What really happened, by the chain and the wallet alone, held against what Wetink says."""

import math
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


def is_payment(step: Step) -> bool:
    """Whether it could move money twice, which an approval or a mint cannot."""
    return not (step.is_approval or step.relayed)


class Oracle:
    def __init__(self, chains: dict[int, MemoryChain]) -> None:
        self.chains = chains
        self.requests: list[Request] = []
        # What a reorg took back: it was true when Wetink saw it.
        self.undone: set[Request] = set()
        self._said_unmoved: set[str] = set()

    def payments(self, plan_id: str) -> list[Request]:
        own = (it for it in self.requests if it.plan_id == plan_id)
        return [it for it in own if is_payment(it.step)]

    def mined_at(self, request: Request) -> float:
        tx = request.success
        return self.chains[request.step.chain_id].time_of(tx.block) if tx else math.inf

    def reorg(self, chain: MemoryChain, depth: int) -> list[Tx]:
        """Makes it happen, and remembers what had been true."""
        worked = [it for it in self.requests if it.is_spent]
        lost = chain.reorg(depth)
        self.undone |= {it for it in worked if not it.is_spent}
        return lost

    def check_prompt(self, plan: Plan, step: Step, released: set[str], seen_by_all: int) -> None:
        """`seen_by_all` is the newest block that every fresh node had when the person clicked."""
        chain = self.chains[step.chain_id]
        for earlier in (it for it in self.payments(plan.id) if it.step.id == step.id):
            if earlier.success and earlier.success.block <= seen_by_all:
                raise BrokenPromiseError("A prompt was given for a step that is mined.")
            if earlier.attempt in released or earlier in self.undone:
                continue
            live = chain.time_of(chain.head) <= (earlier.step.deadline or float("inf"))
            counted = chain.pending_nonce(plan.intent.owner)
            if live and any(tx in chain.pool and tx.nonce < counted for tx in earlier.sent):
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
        if plan.status == "expired" and any(self.mined_at(it) < in_time for it in payments):
            raise BrokenPromiseError("A plan that was sent expired.")
        worked = {it.step.id for it in payments if it.success or it in self.undone}
        if plan.status == "confirmed" and worked != _to_pay(plan):
            raise BrokenPromiseError("A plan was confirmed falsely.")

    def check_end(self, plan: Plan) -> None:
        """Once the nodes are well, the pool is empty and the background has had its time."""
        self.check_story(plan)
        payments = self.payments(plan.id)
        truth = Counter((it.step.id, it.success.hash) for it in payments if it.success)
        known = Counter((s.step.id, s.hash) for s in plan.successes if is_payment(s.step))
        if known != truth:
            raise BrokenPromiseError(f"Wetink knows of {len(known)} payments of {len(truth)}.")
        if plan.doubt or plan.status == "unknown":
            raise BrokenPromiseError("A plan is still in doubt.")
        done = {step_id for step_id, _ in truth}
        if (plan.status == "confirmed") != (done == _to_pay(plan)):
            raise BrokenPromiseError(f"A plan is {plan.status} with {len(done)} steps done.")
        last = next((it for it in reversed(self.requests) if it.plan_id == plan.id), None)
        decided = (
            last
            and last.attempt
            and is_payment(last.step)
            and last.attempt in (each.attempt_id for each in plan.settlements)
        )
        # After a first leg, a failed second one leaves its older request to be released again.
        if decided and (last.success or not done) and plan.status in WAITING:
            raise BrokenPromiseError("An older request hides what was mined.")


def _to_pay(plan: Plan) -> set[str]:
    return {step.id for step in plan.baseline.steps if is_payment(step)}
