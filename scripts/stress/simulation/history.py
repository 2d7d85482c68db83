"""One history: a person, their wallet and their agent do random things while the nodes ail."""

import asyncio

from planner.chains.evm.abi.codec import to_bytes, to_hex
from planner.chains.evm.accounts.safe import EXEC
from planner.core.attempt import Attempt
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.step import Step
from planner.lifecycle import attempts
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.vaults.intents import Target, VaultIntent
from planner.toolkit.envelope import envelope
from planner.values import ZERO_ADDRESS
from scripts.stress.simulation.base_history import MOST_PLANS, SLEEPS, BaseHistory
from scripts.stress.simulation.chain import AMPLE_GAS, CHAIN_ID, STARVED_GAS, MemoryChain, Tx
from scripts.stress.simulation.oracle import BrokenPromiseError, Oracle, Request
from scripts.stress.simulation.world import ASSET, BUDGET, EXECUTOR, KEY, SAFE, SHARES, World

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


class History(BaseHistory):
    weights = WEIGHTS

    def __init__(self, world: World, seed: int) -> None:
        super().__init__(world, seed)
        self._oracle = self._begin()
        self._chains = self._oracle.chains
        self._owner = self._random.choice([KEY, KEY, SAFE])

    async def prepare(self) -> None:
        if len(self._plans) == MOST_PLANS:
            return
        intent = self._intent()
        plan = await keep_plan(self._context, await draft_plan(self._context, intent))
        self._plans.append(plan.id)
        self.log.append(f"  {intent.title}, for {self._owner}")
        shown = envelope(plan, self._context.node(intent.chain_id).chain).steps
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
        plan = self._random.choice(sorted(on_offer, key=lambda each: self._plans.index(each.id)))
        await self._sign(plan, plan.undecided if self._random.random() < 0.5 else [])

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
            it
            for it in self._oracle.requests
            if it.sent and it.sent[-1] in self._chains[it.step.chain_id].pool
        ]
        if not waiting:
            return
        request, how = waiting[-1], self._random.choice(["speed up", "cancel", "drop"])
        tx, chain = request.sent[-1], self._chains[request.step.chain_id]
        self.log.append(f"  {how}")
        if how == "speed up":
            self._send(request, nonce=tx.nonce)
        elif how == "cancel" and tx.sender == self._owner:
            request.cancellation = chain.send(tx.sender, tx.sender, "0x", nonce=tx.nonce)
        else:
            chain.pool.remove(tx)

    async def pay_stranger(self) -> None:
        self._any_chain().send(KEY, EXECUTOR, "0x")

    async def upset_nodes(self) -> None:
        providers = self._world.providers[self._any_chain().id]
        providers.upset()
        self.log.append(f"  {providers.chain.id}: {providers.by_host}")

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

    async def reorg(self) -> None:
        self._reorg(self._any_chain(), mined_again=0.7)

    async def congest(self) -> None:
        chain = self._any_chain()
        chain.congested = not chain.congested

    def _begin(self) -> Oracle:
        return Oracle(self._world.begin(self._random))

    def _intent(self) -> Intent:
        first, second = self._random.sample(SHARES, 2)
        moves = self._random.random() < 0.3
        return VaultIntent(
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

    def _next_step_id(self, plan: Plan) -> str:
        action = next(it for it in plan.baseline.actions if it.id not in plan.done_steps)
        approves = action.id.endswith("deposit") and self._allowed(action) < action.effects[0].limit
        return action.id.replace("deposit", "approve") if approves else action.id

    def _reorg(self, chain: MemoryChain, mined_again: float) -> None:
        lost = self._oracle.reorg(chain, self._random.randint(1, 3))
        self.log.append(f"  {chain.id} loses {len(lost)}")
        self.tally["reorged transactions"] += len(lost)
        if self._random.random() < mined_again:
            chain.pool[:0] = lost

    def _pause(self) -> float:
        return self._random.choice([0, 1, self._any_chain().block_seconds])

    def _allowed(self, step: Step) -> int:
        chain = self._chains[step.chain_id]
        return chain.state_at(chain.head)[ASSET.address, self._owner, step.call.to]

    def _any_chain(self) -> MemoryChain:
        return self._chains[CHAIN_ID]

    def _seen_by_all(self) -> dict[int, int]:
        return {
            at: self._world.providers[at].lowest_head(self._context.node(at).chain.stale_seconds)
            for at in self._chains
        }

    async def _sign(self, plan: Plan, old: list[Attempt], how: str | None = None) -> None:
        consent = attempts.Consent(
            self._next_step_id(plan),
            plan.baseline.bounds,
            ["similar_plan", "funds_moved", "approval_too_low"],
            [each.release_key for each in old],
        )
        seen_by_all = self._seen_by_all()
        followed = await self._refresh(plan.id)
        opened = await attempts.open_attempt(self._context, followed, consent)
        (step,) = opened.attempt.steps
        self.tally["prompts"] += 1
        self.tally["releases"] += bool(old)
        self._oracle.check_prompt(plan, step, {each.id for each in old}, seen_by_all[step.chain_id])
        # Now and then a wallet sends a call after its deadline, which can only revert.
        until = step.deadline + 600 if step.deadline else opened.attempt.lapses_at - 300
        request = Request(plan.id, step, opened.attempt.id, opened.secret, until)
        self._oracle.requests.append(request)
        how = how or ("send" if step.is_approval and not old else self._pick(ANSWERS))
        await self._answer(request, how)
        chain = self._chains[step.chain_id]
        if step.is_approval and request.sent and not chain.congested:
            await self._pass(chain.block_seconds)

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
        step = request.step
        request.sent.append(self._send_on(self._chains[step.chain_id], step, gas, nonce))
        return request.sent[-1]

    def _send_on(
        self, chain: MemoryChain, step: Step, gas: int = AMPLE_GAS, nonce: int | None = None
    ) -> Tx:
        sender, to, data = KEY, step.call.to, step.call.data
        if self._owner != KEY:
            # With gas of its own for the call, a Safe logs a failure instead of reverting.
            rest = (0, 200_000, 0, 0, ZERO_ADDRESS, ZERO_ADDRESS, b"")
            sender, to, data = (
                EXECUTOR,
                self._owner,
                to_hex(EXEC.encode(to, 0, to_bytes(data), *rest)),
            )
            gas = AMPLE_GAS
        return chain.send(sender, to, data, gas, nonce)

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
        self._advance()
        for plan in await self._stored():
            self._oracle.check_story(plan)

    def _advance(self) -> None:
        for chain in self._chains.values():
            chain.advance(self._world.clock())

    async def _drain(self) -> None:
        """Mines all that ever will be."""
        self._advance()
        await asyncio.sleep(max(chain.block_seconds for chain in self._chains.values()))
        self._advance()
        # What a gap in the nonces still holds up was never going to be mined.
        for chain in self._chains.values():
            chain.pool.clear()

    async def _end(self) -> None:
        """The nodes are well again, and nobody asks: the background alone must find the truth."""
        self.log.append("the end")
        for chain in self._chains.values():
            self._world.providers[chain.id].heal()
            chain.congested = False
        await self._drain()
        for plan in await self._settled():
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
            if self._oracle.mined_at(each) > plan.expires_at
        ]
        self.tally["late Safe calls"] += len(late)
        return (await self._world.follower.report(plan.id, late)).plan if late else plan
