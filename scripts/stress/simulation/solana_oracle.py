"""What really happened on Solana, by its ledger and the wallet, held against what Wetink says."""

from collections import Counter
from dataclasses import dataclass

from solders.transaction import VersionedTransaction

from planner.core.plan import Plan
from planner.core.status_text import describe
from planner.core.step import Step
from sandbox.solana.chain import LocalSolana
from sandbox.solana.ledger import Outcome
from scripts.stress.simulation.oracle import BrokenPromiseError


@dataclass(eq=False)
class Prompt:
    plan_id: str
    step: Step
    attempt: str
    secret: str
    unsigned: bytes
    # A wallet signs once for a prompt. What it signed may land at any time while it is valid.
    signed: VersionedTransaction | None = None
    rejected: bool = False


class SolanaOracle:
    def __init__(self, ledger: LocalSolana) -> None:
        self._ledger = ledger
        self.prompts: list[Prompt] = []
        self._said_unmoved: set[str] = set()

    def landed(self, prompt: Prompt) -> Outcome | None:
        signed = prompt.signed
        return self._ledger.transactions.get(str(signed.signatures[0])) if signed else None

    def success(self, prompt: Prompt) -> Outcome | None:
        found = self.landed(prompt)
        return found if found and not found.error else None

    def may_land(self, prompt: Prompt) -> bool:
        if prompt.signed is None:
            return not prompt.rejected
        blockhash = prompt.signed.message.recent_blockhash
        return not self.landed(prompt) and self._ledger.is_recent(blockhash, self._ledger.slot)

    def check_prompt(self, plan: Plan, step: Step, released: set[str], seen_by_all: int) -> None:
        for earlier in (it for it in self._of(plan) if it.step.id == step.id):
            success = self.success(earlier)
            if success and (success.slot or 0) <= seen_by_all:
                raise BrokenPromiseError("A prompt was given for a step that is mined.")
            excused = earlier.attempt in released or earlier.rejected
            if not excused and (success or self.may_land(earlier)):
                raise BrokenPromiseError("A prompt was given twice without a release.")

    def check_story(self, plan: Plan) -> None:
        paid = {it.step.id for it in self._of(plan) if self.success(it)}
        if "no money moved" in describe(plan):
            self._said_unmoved.add(plan.id)
        if paid and plan.id in self._said_unmoved:
            raise BrokenPromiseError('"No money moved" was false.')
        if plan.status == "confirmed" and paid != {step.id for step in plan.baseline.steps}:
            raise BrokenPromiseError("A plan was confirmed falsely.")
        for prompt in self._of(plan):
            attempt = plan.attempt(prompt.attempt)
            lapsed = attempt is not None and attempt.state == "lapsed"
            if lapsed and (self.success(prompt) or self.may_land(prompt)):
                raise BrokenPromiseError("A request that could be mined was said to have lapsed.")

    def check_end(self, plan: Plan) -> None:
        self.check_story(plan)
        truth = Counter(
            (it.step.id, won.signature) for it in self._of(plan) if (won := self.success(it))
        )
        known = Counter((each.step.id, each.hash) for each in plan.successes)
        if known != truth:
            raise BrokenPromiseError(f"Wetink knows of {len(known)} payments of {len(truth)}.")
        if plan.doubt or plan.status == "unknown":
            raise BrokenPromiseError("A plan is still in doubt.")
        done = {step_id for step_id, _ in truth}
        if (plan.status == "confirmed") != (len(done) == len(plan.baseline.steps)):
            raise BrokenPromiseError(f"A plan is {plan.status} with {len(done)} steps done.")
        for each in plan.successes:
            if any(seen.amount != seen.effect.expected for seen in each.observations):
                raise BrokenPromiseError("An amount is not the one that was paid.")

    def _of(self, plan: Plan) -> list[Prompt]:
        return [each for each in self.prompts if each.plan_id == plan.id]
