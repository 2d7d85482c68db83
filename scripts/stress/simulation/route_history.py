"""A history on two chains, of routes from one to the other and of deposits on either."""

import asyncio

from planner.core.intent import Intent
from planner.core.legs import own_id
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.products.cash_out.intents import CashOutIntent
from planner.products.routes.find import route_of
from planner.products.vaults.intents import VaultIntent
from scripts.stress.simulation.bridge import FEES, MemoryBridge
from scripts.stress.simulation.chain import CHAIN_ID, FAR_CHAIN_ID, MemoryChain
from scripts.stress.simulation.history import WEIGHTS, History
from scripts.stress.simulation.oracle import BrokenPromiseError, is_payment
from scripts.stress.simulation.relayer import CONFIRMATIONS
from scripts.stress.simulation.route_oracle import SHRINKAGE, RouteOracle
from scripts.stress.simulation.world import ASSET, NAMES, SHARES

SLIPPAGE_BPS = 10


class RouteHistory(History):
    weights = WEIGHTS | {"upset_nodes": 5, "wrong_network": 2, "take_back": 4, "black_out": 3}
    _oracle: RouteOracle

    async def wrong_network(self) -> None:
        """A call is sent on the other chain, where it can work, and the agent reports its hash."""
        if not (held := [it for it in self._unsent() if is_payment(it.step)]):
            return
        request = held[-1]
        (chain,) = (it for it in self._chains.values() if it.id != request.step.chain_id)
        tx = self._send_on(chain, request.step)
        self.tally["calls on the wrong chain"] += 1
        await self._pass(chain.block_seconds)
        await self._world.follower.report(request.plan_id, [tx.hash])

    async def take_back(self) -> None:
        """A reorg takes what Wetink has just seen mined, which chance alone would seldom do."""
        if not any(it.pool for it in self._chains.values()):
            await self.click()
        if not (waiting := [it for it in self._chains.values() if it.pool]):
            return
        chain = self._random.choice(waiting)
        await self._pass(chain.block_seconds)
        await self._refresh(self._latest_plan())
        self._reorg(chain, mined_again=0.4)

    async def black_out(self) -> None:
        """Each chain in turn cannot be seen at all, while the other can."""
        plan_id = self._latest_plan()
        for chain_id in self._random.sample(list(self._chains), 2):
            providers = self._world.providers[chain_id]
            before = providers.by_host
            providers.black_out()
            try:
                self.log.append(f"  {chain_id}")
                self._oracle.check_blind(
                    await self._refresh(plan_id), chain_id, self._world.clock()
                )
            finally:
                providers.by_host = before

    def _latest_plan(self) -> str:
        requests = self._oracle.requests
        return requests[-1].plan_id if requests else self._plans[-1]

    def _begin(self) -> RouteOracle:
        return RouteOracle(self._world.begin_bridged(self._random), self._world.relayer)

    async def _open(self) -> None:
        """Some legs go well first, or few histories would get as far as the other chain."""
        await self.prepare()
        plan = await self._context.plans.get(self._plans[0])
        payments = [step for step in plan.baseline.steps if is_payment(step)]
        for step in payments[: self._random.choice([0, 1, len(payments) - 1, len(payments) - 1])]:
            for _ in range(1 + (self._next_step_id(plan) != step.id)):
                try:
                    await self._sign(plan, [], "send")
                except WetinkError as error:
                    self.log.append(f"  {error.message}")
                    raise BrokenPromiseError("A leg was refused while all was well.") from error
            blocks = 1 + CONFIRMATIONS * bool(step.handoff)
            await self._pass(blocks * self._chains[CHAIN_ID].block_seconds)
            if step.handoff:
                await self._pass(self._chains[FAR_CHAIN_ID].block_seconds)
            plan = await self._refresh(plan.id)
            if plan.awaited or step.id not in plan.done_steps:
                return

    def _intent(self) -> Intent:
        # Further apart than fees can take them, so that each transaction is one plan's.
        amount = (100 + len(self._plans)) * 10**ASSET.decimals
        if self._plans and self._random.random() < 0.5:
            return self._in_vault("deposit", self._any_chain().id, amount)
        exits = self._random.random() < 0.75
        legs = [self._in_vault("withdraw", CHAIN_ID, amount)] if exits else []
        bridge = CashOutIntent(
            venue=MemoryBridge.name,
            chain_id=CHAIN_ID,
            owner=self._owner,
            receiver=self._owner,
            to_chain_id=FAR_CHAIN_ID,
            to_chain_name=NAMES[FAR_CHAIN_ID],
            token=ASSET,
            arriving=ASSET,
            amount=None if exits else amount,
            speed=FEES.speed,
        )
        legs += [bridge, self._in_vault("deposit", FAR_CHAIN_ID, None)]
        self.tally["routes"] += 1
        return route_of(self._context, legs, SLIPPAGE_BPS)

    def _in_vault(self, action: str, chain_id: int, amount: int | None) -> VaultIntent:
        return VaultIntent(
            action=action,
            venue="dated",
            chain_id=chain_id,
            owner=self._owner,
            receiver=self._owner,
            asset=ASSET,
            share=self._random.choice(SHARES),
            amount=amount,
            slippage_bps=SLIPPAGE_BPS,
        )

    def _next_step_id(self, plan: Plan) -> str:
        if stuck := plan.by_hand:
            return stuck.by_hand.id
        payments = [step for step in plan.baseline.steps if is_payment(step)]
        reached = max(
            (at for at, it in enumerate(payments) if it.id in plan.done_steps), default=-1
        )
        step = payments[min(reached + 1, len(payments) - 1)]
        if step.id == "withdraw" or self._allowed(step) >= step.effects[0].limit - SHRINKAGE:
            return step.id
        return step.id.replace(own_id(step), "approve")

    def _any_chain(self) -> MemoryChain:
        """More often the one that was last signed on, where a fault has something to spoil."""
        last = [self._chains[it.step.chain_id] for it in self._oracle.requests[-1:]]
        return self._random.choice([*self._chains.values(), *last])

    def _advance(self) -> None:
        super()._advance()
        self._world.relayer.work(self._world.clock())

    async def _refresh(self, plan_id: str) -> Plan:
        seen_by_all = self._seen_by_all()
        plan = await super()._refresh(plan_id)
        self._oracle.check_fresh(plan, seen_by_all)
        return plan

    async def _drain(self) -> None:
        await super()._drain()
        await asyncio.sleep(CONFIRMATIONS * self._chains[CHAIN_ID].block_seconds)
        self._advance()
        self._world.relayer.work(self._world.clock(), hurry=True)
        await super()._drain()

    async def _end(self) -> None:
        await self._check_charges(settled=False)
        await super()._end()
        await self._check_charges(settled=True)
        for step in (it.step for it in self._oracle.requests if it.attempt and it.step.leg):
            far = step.chain_id == FAR_CHAIN_ID
            self.tally["mints by hand" if step.relayed else "prompts past a bridge"] += far
        for plan in await self._stored():
            self.tally["routes finished"] += plan.intent.crosses and plan.status == "confirmed"

    async def _check_charges(self, *, settled: bool) -> None:
        usage = await self._context.plans.look(lambda store: store.spending.today())
        self._oracle.check_budget(await self._stored(), usage, settled=settled)
