"""One history: a person, their wallet and their agent do random things while the nodes ail."""

import asyncio
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress
from random import Random
from typing import TypeVar

from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.evm.accounts.safe import EXEC
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.lifecycle import attempts
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.vaults.intents import Target, VaultIntent
from planner.toolkit.envelope import envelope
from planner.values import ZERO_ADDRESS
from scripts.stress.simulation.chain import AMPLE_GAS, CHAIN_ID, STARVED_GAS, Tx
from scripts.stress.simulation.oracle import BrokenPromiseError, Oracle, Request
from scripts.stress.simulation.world import ASSET, BUDGET, EXECUTOR, KEY, SHARES, World

T = TypeVar("T")

ACTIONS = 12
MOST_PLANS = 3
WEIGHTS = {
    "prepare": 1,
    "click": 11,
    "answer_late": 3,
    "send_envelope": 2,
    "touch_pending": 2,
    "pay_stranger": 1,
    "ask_status": 3,
    "background": 2,
    "cancel": 1,
    "upset_nodes": 4,
    "sleep": 3,
    "restart": 1,
    "reorg": 2,
    "congest": 1,
}
ANSWERS = {"send": 3, "send silently": 2, "hold": 7, "reject": 2, "send and reject": 2, "starve": 2}
SLEEPS = {20: 4, 300: 4, 1_500: 3, 7_500: 1}
SETTLING_ROUNDS = 40


class History:
    def __init__(self, world: World, seed: int) -> None:
        self._world, self._random = world, Random(seed)  # noqa: S311
        self._context, self._providers = world.context, world.providers
        self._chain = world.begin(self._random)
        self._owner = self._random.choice([KEY, KEY, self._chain.contracts.safe])
        self._oracle = Oracle(self._chain)
        self._plans: list[str] = []
        self.log: list[str] = []
        self.tally: Counter[str] = Counter()
        self.ends: Counter[str] = Counter()

    async def run(self) -> None:
        await self.prepare()
        if self._random.random() < 0.4:
            await self.upset_nodes()
        for _ in range(ACTIONS):
            action = self._pick(WEIGHTS)
            self.log.append(f"{self._chain.head - self._chain.first}: {action}")
            try:
                await getattr(self, action)()
            except WetinkError as error:
                self.log.append(f"  refused: {error.code}")
            await self._pass(self._random.choice([0, 1, self._chain.block_seconds]))
        await self._end()

    async def prepare(self) -> None:
        if len(self._plans) == MOST_PLANS:
            return
        first, second = self._random.sample(SHARES, 2)
        moves = self._random.random() < 0.3
        intent = VaultIntent(
            action="move" if moves else "deposit",
            venue="dated",
            chain_id=CHAIN_ID,
            owner=self._owner,
            receiver=self._owner,
            asset=ASSET,
            share=first,
            # An amount of its own, so that each transaction is one plan's beyond doubt.
            amount=100 * 10**ASSET.decimals + len(self._plans),
            target=Target(venue="dated", asset=ASSET, share=second) if moves else None,
        )
        plan = await keep_plan(self._context, await draft_plan(self._context, intent))
        self._plans.append(plan.id)
        self.log.append(f"  {intent.title}, for {self._owner}")
        shown = envelope(plan, self._context.node(CHAIN_ID).chain).steps
        for step in (step for step, it in zip(plan.baseline.steps, shown, strict=True) if it.data):
            until = step.deadline or plan.expires_at - 300
            self._oracle.requests.append(Request(plan.id, step, until=until))
        self._check_budget()

    async def click(self) -> None:
        """As the page does it: search, then open. Half the time every old request is released."""
        now = self._context.plans.now()
        on_offer = [plan for plan in await self._stored() if attempts.is_signable(plan, now)]
        if not on_offer:
            await self.prepare()
            return
        plan = self._random.choice(sorted(on_offer, key=lambda each: each.intent.amount))
        old = plan.undecided if self._random.random() < 0.5 else []
        action = next(it for it in plan.baseline.actions if it.id not in plan.done_steps)
        allowed = self._chain.state_at(self._chain.head)[ASSET.address, self._owner, action.call.to]
        approves = action.id.endswith("deposit") and allowed < action.effects[0].limit
        consent = attempts.Consent(
            action.id.replace("deposit", "approve") if approves else action.id,
            plan.baseline.bounds,
            ["similar_plan", "funds_moved", "approval_too_low"],
            [each.release_key for each in old],
        )
        seen_by_all = self._providers.lowest_head(self._context.node(CHAIN_ID).chain.stale_seconds)
        followed = await self._world.follower.refresh(plan.id)
        opened = await attempts.open_attempt(self._context, followed.plan, consent)
        (step,) = opened.attempt.steps
        self.tally["prompts"] += 1
        self.tally["releases"] += bool(old)
        self._oracle.check_prompt(plan, step, {each.id for each in old}, seen_by_all)
        # Now and then a wallet sends a call after its deadline, which can only revert.
        until = step.deadline + 600 if step.deadline else opened.attempt.lapses_at - 300
        request = Request(plan.id, step, opened.attempt.id, opened.secret, until)
        self._oracle.requests.append(request)
        await self._answer(request, "send" if step.is_approval and not old else self._pick(ANSWERS))
        if step.is_approval and request.sent and not self._chain.congested:
            await self._pass(self._chain.block_seconds)

    async def answer_late(self) -> None:
        if held := [it for it in self._unsent() if it.attempt and not it.rejected]:
            await self._answer(self._random.choice(held), self._pick(ANSWERS))

    async def send_envelope(self) -> None:
        plan_id = self._random.choice(self._plans)
        for request in self._unsent():
            if request.plan_id == plan_id and not request.attempt:
                self._send(request)
                self.tally["envelope calls"] += 1

    async def touch_pending(self) -> None:
        """The wallet speeds up or cancels its newest pending transaction, or the pool drops it."""
        waiting = [
            it for it in self._oracle.requests if it.sent and it.sent[-1] in self._chain.pool
        ]
        if not waiting:
            return
        request, how = waiting[-1], self._random.choice(["speed up", "cancel", "drop"])
        tx = request.sent[-1]
        self.log.append(f"  {how}")
        if how == "speed up":
            self._send(request, nonce=tx.nonce)
        elif how == "cancel" and tx.sender == self._owner:
            request.cancellation = self._chain.send(tx.sender, tx.sender, "0x", nonce=tx.nonce)
        else:
            self._chain.pool.remove(tx)

    async def pay_stranger(self) -> None:
        self._chain.send(KEY, EXECUTOR, "0x")

    async def ask_status(self) -> None:
        await self._world.follower.refresh(self._random.choice(self._plans))

    async def background(self) -> None:
        await self._world.follower.follow_due()

    async def cancel(self) -> None:
        plan = (await self._world.follower.refresh(self._random.choice(self._plans))).plan
        released = [each.release_key for each in plan.unresolved]
        await attempts.cancel(self._context, plan.id, released)

    async def upset_nodes(self) -> None:
        self._providers.upset()
        self.log.append(f"  {self._providers.by_host}")

    async def sleep(self) -> None:
        """Nothing runs. The wallet may be answered half-way, and Wetink then wakes to no report."""
        seconds = self._pick(SLEEPS)
        await self._pass(seconds / 2)
        if (
            held := [it for it in self._unsent() if not it.rejected]
        ) and self._random.random() < 0.5:
            self._send(held[-1])
        await self._pass(seconds / 2)
        self.log.append(f"  {seconds} s")
        await self._world.follower.follow_due()

    async def restart(self) -> None:
        """The process is killed during a search, and forgets what it knew of the nodes."""
        await self._killed(self.ask_status(), after=self._random.randint(1, 8))
        self._world.restart()
        self.tally["restarts"] += 1

    async def reorg(self) -> None:
        worked = [it for it in self._oracle.requests if it.is_spent]
        lost = self._chain.reorg(self._random.randint(1, 3))
        self._oracle.undone |= {it for it in worked if not it.is_spent}
        self.tally["reorged transactions"] += len(lost)
        if self._random.random() < 0.7:
            self._chain.pool[:0] = lost

    async def congest(self) -> None:
        self._chain.congested = not self._chain.congested

    async def _answer(self, request: Request, how: str) -> None:
        self.log.append(f"  {request.step.id}: {how}")
        plan = await self._context.plans.get(request.plan_id)
        own = (self._context, plan, request.attempt, request.secret)
        if how not in ("hold", "reject"):
            tx = self._send(request, STARVED_GAS if how == "starve" else AMPLE_GAS)
        if how in ("send", "starve"):
            await attempts.note_answer(*own, tx.hash)
        elif how.endswith("reject"):
            request.rejected = True
            await attempts.close_unsent(*own, "rejected")

    def _send(self, request: Request, gas: int = AMPLE_GAS, nonce: int | None = None) -> Tx:
        sender, to, data = KEY, request.step.call.to, request.step.call.data
        if self._owner != KEY:
            # With gas of its own for the call, a Safe logs a failure instead of reverting.
            rest = (0, 200_000, 0, 0, ZERO_ADDRESS, ZERO_ADDRESS, b"")
            sender, to, data = (
                EXECUTOR,
                self._owner,
                to_hex(EXEC.encode(to, 0, to_bytes(data), *rest)),
            )
            gas = AMPLE_GAS
        request.sent.append(self._chain.send(sender, to, data, gas, nonce))
        return request.sent[-1]

    def _unsent(self) -> list[Request]:
        now = self._world.clock()
        return [it for it in self._oracle.requests if not it.sent and now < it.until]

    def _check_budget(self) -> None:
        asked = {it.plan_id for it in self._oracle.requests if it.attempt}
        out = [
            it.step.effects[0].limit
            for plan_id in set(self._plans) - asked
            for it in self._oracle.payments(plan_id)
            if it.step.id == "deposit" and (it.success or self._world.clock() < it.until)
        ]
        if sum(out) > BUDGET and self._context.settings.policy.daily_budget_usd:
            raise BrokenPromiseError("More calldata is out than the budget could bear.")

    async def _pass(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self._chain.advance(self._world.clock())
        for plan in await self._stored():
            self._oracle.check_story(plan)

    async def _stored(self) -> list[Plan]:
        return await self._context.plans.newest(MOST_PLANS)

    async def _killed(self, work: Awaitable[T], after: int) -> None:
        task, last = asyncio.ensure_future(work), self._providers.requests + after
        self._providers.on_request = lambda: self._providers.requests == last and task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        self._providers.on_request = lambda: None

    async def _end(self) -> None:
        """The nodes are well again, and nobody asks: the background alone must find the truth."""
        self.log.append("the end")
        self._providers.heal()
        self._chain.congested = False
        self._chain.advance(self._world.clock())
        await asyncio.sleep(self._chain.block_seconds)
        self._chain.advance(self._world.clock())
        # What a gap in the nonces still holds up was never going to be mined.
        self._chain.pool.clear()
        await asyncio.sleep(self._random.choice([1_900, 8_000]))
        for _ in range(SETTLING_ROUNDS):
            await self._stored()
            await self._world.follower.follow_due()
            plans = await self._stored()
            if not any(plan.doubt or plan.status == "unknown" for plan in plans):
                break
            # Without old state, the newest blocks count as searched only two minutes later.
            await asyncio.sleep(3 if any(plan.doubt for plan in plans) else 60)
        for plan in plans:
            told = await self._report_late_safe_calls(plan)
            self._oracle.check_end(told)
            self.ends[told.status] += 1

    async def _report_late_safe_calls(self, plan: Plan) -> Plan:
        """A Safe's call is pending under another's nonce, so nothing tells Wetink to wait for it.

        With no deadline it can be mined after the search has ended. Its hash must then settle it.
        """
        known = {each.hash for each in plan.settlements}
        late = [
            tx.hash
            for each in self._oracle.payments(plan.id)
            if (tx := each.success) and tx.hash not in known and not each.step.deadline
            if self._owner != KEY and not each.attempt
            if self._chain.time_of(tx.block) > plan.expires_at
        ]
        self.tally["late Safe calls"] += len(late)
        return (await self._world.follower.report(plan.id, late)).plan if late else plan

    def _pick(self, weights: dict[T, int]) -> T:
        return self._random.choices(list(weights), list(weights.values()))[0]
