"""A seeded state machine: twin plans, a real chain and a real store, in any order of events."""

import asyncio
from collections import Counter
from contextlib import suppress
from itertools import cycle
from tempfile import mkdtemp

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from planner.config.settings import load_settings
from planner.context import Context
from planner.errors import WetinkError
from planner.lifecycle import attempts
from planner.lifecycle.follow import Follower
from planner.products.vaults.prepare import Request, prepare
from tests.support.agent import Clock
from tests.support.caller import send
from tests.support.stories import approve_ahead, pass_time, pay_stranger, staked

picks = st.integers(0, 50)
AMOUNT = 10_000_000


def pick(items, number):
    return items[number % len(items)]


class History(RuleBasedStateMachine):
    def __init__(self, chain, environment, folder, reached, openings):
        super().__init__()
        self.chain, self.reached, self.clock = chain, reached, Clock()
        self.openings = openings
        self.snapshot = chain.rpc("evm_snapshot")
        self.settings = load_settings(environment | {"WETINK_STATE_DIR": mkdtemp(dir=folder)})
        self.runner = asyncio.Runner()
        self.start()
        approve_ahead(chain)
        approve_ahead(chain, chain.stranger)
        pass_time(chain, 60)
        self.floor, self.usdc = self.height(), chain.balance(chain.addresses.usdc, chain.owner)
        request = Request("deposit", 31337, "sbUSD", "10", stake=True)
        self.plans = [self.run(prepare(self.context, request)).id for _ in range(2)]
        self.opened, self.hashes = [], []

    def start(self):
        self.context = Context(self.settings, self.clock)
        self.follower = Follower(self.context)

    def run(self, work):
        return self.runner.run(work)

    def height(self):
        return int(self.chain.rpc("eth_blockNumber"), 16)

    def stored(self, plan_id):
        return self.run(self.context.plans.get(plan_id))

    def teardown(self):
        self.run(self.context.aclose())
        self.runner.close()
        self.chain.rpc("evm_setAutomine", True)
        self.chain.rpc("anvil_dropAllTransactions")
        self.chain.rpc("evm_revert", self.snapshot)

    @initialize()
    def begin(self):
        """Each history starts differently, so that a few of them cover every state."""
        self.open(0, False)
        next(self.openings)(self)

    @rule(number=picks, release=st.booleans())
    def open(self, number, release):
        plan = self.stored(pick(self.plans, number))
        released = [each.release_key for each in plan.unresolved] if release else []
        consent = attempts.Consent("deposit", plan.baseline.bounds, ["similar_plan"], released)
        with suppress(WetinkError):
            self.opened.append(self.run(attempts.open_attempt(self.context, plan, consent)))
            assert release or not plan.unresolved

    @precondition(lambda self: self.opened)
    @rule(number=picks, how=st.sampled_from(["pending", "mined", "mined", "starved"]))
    def send(self, number, how):
        opened = pick(self.opened, number)
        self.chain.rpc("evm_setAutomine", how != "pending")
        gas = {"gas": hex(90_000)} if how == "starved" else {}
        call = opened.attempt.steps[0].call
        self.hashes.append(send(self.chain, call.as_rpc(self.chain.owner), **gas))
        if number % 3 != 1:
            answer = (opened.plan, opened.attempt.id, opened.secret, self.hashes[-1])
            self.run(attempts.note_answer(self.context, *answer))

    @precondition(lambda self: self.opened)
    @rule(number=picks, how=st.sampled_from(["stranger", "unrelated", "invented"]))
    def forge(self, number, how):
        opened = pick(self.opened, number)
        if how == "stranger":
            forged = send(self.chain, opened.attempt.steps[0].call.as_rpc(self.chain.stranger))
        else:
            forged = pay_stranger(self.chain) if how == "unrelated" else f"0x{number:064x}"
        self.hashes.append(forged)
        answer = (opened.plan, opened.attempt.id, opened.secret, forged)
        self.run(attempts.note_answer(self.context, *answer))

    @precondition(lambda self: self.hashes)
    @rule(plan=picks, number=picks)
    def report(self, plan, number):
        self.run(self.follower.report(pick(self.plans, plan), [pick(self.hashes, number)]))

    @precondition(lambda self: self.opened)
    @rule(number=picks)
    def reject(self, number):
        opened = pick(self.opened, number)
        closing = (opened.plan, opened.attempt.id, opened.secret, "rejected")
        with suppress(WetinkError):
            self.run(attempts.close_unsent(self.context, *closing))

    @precondition(lambda self: self.opened)
    @rule(number=picks)
    def cancel(self, number):
        plan = self.stored(pick(self.plans, number))
        with suppress(WetinkError):
            self.run(attempts.cancel(self.context, plan.id))
            assert not plan.unresolved

    @precondition(lambda self: self.hashes)
    @rule(seconds=st.sampled_from([1300, 7300]))
    def expire(self, seconds):
        self.clock.ahead += seconds
        pass_time(self.chain, seconds)

    @precondition(lambda self: self.hashes)
    @rule()
    def mine(self):
        self.chain.rpc("evm_mine")

    @precondition(lambda self: self.hashes and self.height() > self.floor)
    @rule(depth=st.integers(1, 3))
    def reorg(self, depth):
        self.chain.rpc("anvil_dropAllTransactions")
        self.chain.rpc("anvil_reorg", min(depth, self.height() - self.floor), [])

    @precondition(lambda self: self.opened)
    @rule()
    def restart(self):
        self.run(self.context.aclose())
        self.start()

    @invariant()
    def the_record_never_outruns_the_chain(self):
        followed = [self.run(self.follower.refresh(plan_id)) for plan_id in self.plans]
        assert [each.problem for each in followed] == [None, None]
        plans = [each.plan for each in followed]
        self.reached.update(plan.status for plan in plans)

        proven = [each for plan in plans for each in plan.successes]
        evidence = [(each.hash, each.log_index) for each in proven]
        assert len(evidence) == len(set(evidence))
        for plan in plans:
            assert sum(attempt.state == "open" for attempt in plan.attempts) <= 1
            assert (plan.status == "confirmed") == bool(plan.successes)
        for each in proven:
            receipt = self.chain.rpc("eth_getTransactionReceipt", each.hash)
            assert (receipt["status"], receipt["from"]) == ("0x1", self.chain.owner.lower())
        spent = self.usdc - self.chain.balance(self.chain.addresses.usdc, self.chain.owner)
        assert spent >= AMOUNT * len(proven)
        assert staked(self.chain) >= sum(each.observations[-1].amount for each in proven)


def test_no_history_confirms_falsely_or_counts_twice(chain, environment, tmp_path):
    reached = Counter()
    openings = cycle(
        [
            lambda history: history.send(0, "mined"),
            lambda history: history.send(0, "pending"),
            lambda history: history.send(0, "starved"),
            lambda history: (history.reject(0), history.cancel(1)),
            lambda history: (history.forge(0, "stranger"), history.expire(7300)),
        ]
    )
    run_state_machine_as_test(
        lambda: History(chain, environment, tmp_path, reached, openings),
        settings=settings(
            max_examples=15,
            stateful_step_count=15,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert {"confirmed", "failed", "sent", "rejected", "cancelled", "expired"} <= set(reached)
