"""What a route promises beside what every plan does, held against the two chains."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from planner.chains.evm.abi.codec import to_bytes
from planner.core.plan import Plan
from planner.core.status_text import describe
from planner.core.step import Step
from planner.store.spending import Usage
from scripts.stress.simulation.chain import CHAIN_ID, FAR_CHAIN_ID, MemoryChain, Tx
from scripts.stress.simulation.oracle import BrokenPromiseError, Oracle, Request, is_payment
from scripts.stress.simulation.relayer import BRIDGE, MOST_FEE, Relayer
from scripts.stress.simulation.world import ASSET, NAMES, SLIP

WHEREABOUTS = re.compile(r"([\d.]+) USDC (is now in|stays in|went into) your wallet on (\w+)")
# The most by which one leg's amount is under the first one's.
SHRINKAGE = SLIP + MOST_FEE


class RouteOracle(Oracle):
    def __init__(self, chains: dict[int, MemoryChain], relayer: Relayer) -> None:
        super().__init__(chains)
        self._relayer = relayer
        # By plan and chain, each amount that a leg has paid there, even if a reorg took it back.
        self._paid: defaultdict[tuple[str, int], set[int]] = defaultdict(set)

    def reorg(self, chain: MemoryChain, depth: int) -> list[Tx]:
        self._note_payouts()
        return super().reorg(chain, depth)

    def check_prompt(self, plan: Plan, step: Step, released: set[str], seen_by_all: int) -> None:
        super().check_prompt(plan, step, released, seen_by_all)
        if step.leg and is_payment(step):
            self._note_payouts()
            if _amount(step) > max(self._paid[plan.id, step.chain_id], default=0):
                raise BrokenPromiseError("A leg spends more than the one before it paid.")

    def check_story(self, plan: Plan) -> None:
        super().check_story(plan)
        if len(plan.intent.legs) == 1:
            return
        self._note_payouts()
        story = describe(plan)
        if claim := WHEREABOUTS.search(story):
            amount = Decimal(claim[1]) * 10**ASSET.decimals
            if amount not in self._paid[plan.id, _chain_named(claim[3])]:
                raise BrokenPromiseError("The money is said to be where it never was.")
        burned = any(it.success or it in self.undone for it in self._burns(plan.id))
        if "The money has left" in story and not burned:
            raise BrokenPromiseError('"The money has left" was false.')

    def check_fresh(self, plan: Plan, seen_by_all: Mapping[int, int]) -> None:
        """Just after a search, however it went. `seen_by_all` is from before it."""
        claim = WHEREABOUTS.search(describe(plan))
        if claim is None or claim[2] == "went into":
            return
        chain_id = _chain_named(claim[3])
        for each in self.payments(plan.id):
            spends_it = each.step.leg and each.step.chain_id == chain_id
            if spends_it and each.success and each.success.block <= seen_by_all[chain_id]:
                raise BrokenPromiseError("The money is said to be in a wallet that it has left.")

    def check_blind(self, plan: Plan, chain_id: int, now: float) -> None:
        """Just after a search in which no node of this chain answered."""
        out = (it for it in self.payments(plan.id) if it.step.chain_id == chain_id)
        if not any(now < (it.step.deadline or it.until) and not it.is_spent for it in out):
            return
        if plan.doubt is None:
            raise BrokenPromiseError("A chain could not be seen, and the plan is in no doubt.")
        if chain_id == plan.signing_chain_id != plan.chain_of(plan.doubt):
            raise BrokenPromiseError("A plan is in doubt about the wrong chain.")

    def check_end(self, plan: Plan) -> None:
        super().check_end(plan)
        if len(plan.intent.legs) == 1:
            return
        self.check_fresh(plan, {at: chain.head for at, chain in self.chains.items()})
        known = sorted(each.hash for each in plan.successes if each.step.relayed)
        if known != sorted(tx.hash for tx in self._mints(plan.id)) or plan.status == "settling":
            raise BrokenPromiseError("Wetink is wrong about what has arrived.")
        moved = any(it.success for it in self.payments(plan.id))
        if moved and plan.status in ("prepared", "rejected", "failed", "expired", "halted"):
            raise BrokenPromiseError(f"A route that has moved money is {plan.status}.")
        unsure = plan.status == "cancelled" and plan.may_have_moved
        if moved and not (
            plan.status == "confirmed" or unsure or WHEREABOUTS.search(describe(plan))
        ):
            raise BrokenPromiseError("A route that stopped does not say where the money is.")

    def check_budget(self, plans: Sequence[Plan], usage: Usage, *, settled: bool) -> None:
        """A plan's money counts as often as its most repeated step, however many legs carry it."""
        mined = asked = slack = 0
        for plan in (each for each in plans if each.baseline.actions):
            size, payments = _amount(plan.baseline.actions[0]), self.payments(plan.id)
            times = _most([it for it in payments if it.success])
            mined, slack = mined + size * times, slack + SHRINKAGE * times
            # While a wallet is asked only for an approval, the money is reserved too.
            asked += size * max(1, _most([it for it in payments if it.attempt or it.sent]))
        if usage.spent + usage.reserved > asked:
            raise BrokenPromiseError("The budget counts the same money twice.")
        if settled and not mined - slack <= usage.spent <= mined:
            raise BrokenPromiseError("The budget is not charged what was spent.")

    def _burns(self, plan_id: str) -> list[Request]:
        return [it for it in self.payments(plan_id) if it.step.call.to == BRIDGE]

    def _mints(self, plan_id: str) -> list[Tx]:
        burns = (it.success.hash for it in self._burns(plan_id) if it.success)
        return [tx for tx in map(self._relayer.mint_of, burns) if tx]

    def _note_payouts(self) -> None:
        for each in self.requests:
            if each.step.id == "withdraw" and (tx := each.success):
                self._paid[each.plan_id, CHAIN_ID].add(_paid_in(tx))
        for plan_id in {each.plan_id for each in self.requests}:
            self._paid[plan_id, FAR_CHAIN_ID].update(map(_paid_in, self._mints(plan_id)))


def _amount(step: Step) -> int:
    """From the calldata, whatever the effects say."""
    return int.from_bytes(to_bytes(step.call.data)[4:36])


def _paid_in(tx: Tx) -> int:
    (log,) = (it for it in tx.logs if it["address"] == ASSET.address.lower())
    return int(log["data"], 16)


def _most(requests: Sequence[Request]) -> int:
    return max(Counter(it.step.id for it in requests).values(), default=0)


def _chain_named(name: str) -> int:
    return next(at for at, its in NAMES.items() if its == name)
