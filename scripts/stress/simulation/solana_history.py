"""A history of payments on Solana, with a wallet that edits, delays and drops what it signs."""

import asyncio
from base64 import b64decode
from contextlib import suppress

from solders.instruction import Instruction
from solders.signature import Signature
from solders.system_program import TransferParams, transfer
from solders.transaction import VersionedTransaction

from planner.chains.solana import CHAIN_ID
from planner.chains.solana.search import MOST_FETCHED, Asked
from planner.lifecycle import attempts
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.send.intents import Payment, SendIntent
from sandbox.solana.addresses import MEMO, key, named
from sandbox.solana.chain import SOL
from sandbox.solana.params import NodeError
from scripts.stress.simulation.base_history import MOST_PLANS, SLEEPS, BaseHistory
from scripts.stress.simulation.solana_oracle import Prompt, SolanaOracle
from scripts.stress.simulation.world import World
from tests.support.solana import SolanaWallet

WEIGHTS = {
    "prepare": 1,
    "click": 11,
    "answer_late": 4,
    "land_late": 3,
    "forge": 2,
    "imitate": 1,
    "spam": 1,
    "ask_status": 3,
    "background": 2,
    "cancel": 1,
    "upset_nodes": 4,
    "sleep": 4,
    "restart": 1,
}
# "delay" answers with the signature, and the transaction lands later or never.
ANSWERS = {"send": 3, "send silently": 2, "hold": 6, "reject": 2, "send and reject": 2, "delay": 5}
EDITS = {"none": 8, "guards": 2, "failing guard": 1, "blockhash": 4, "no memo": 1, "own fee": 1}
TICKED = ("similar_plan", "receiver_not_owner")


class SolanaHistory(BaseHistory):
    weights = WEIGHTS

    def __init__(self, world: World, seed: int) -> None:
        super().__init__(world, -seed)
        self._ledger = world.begin_solana(self._random)
        self._oracle = SolanaOracle(self._ledger)
        self._wallet, self._stranger, *payees = (SolanaWallet(self._ledger, n) for n in range(1, 5))
        self._payees = [each.address for each in payees]
        for each in (self._wallet, self._stranger):
            self._ledger.fund(each.address)
        self._ledger.mint_usdc(self._wallet.address, 10_000 * 10**6)

    async def prepare(self) -> None:
        if len(self._plans) == MOST_PLANS:
            return
        # An amount of its own, so that each transaction is one plan's beyond doubt.
        amount, usdc = 10**7 + len(self._plans), self._context.chain_of(CHAIN_ID).usdc
        assert usdc is not None
        payees = self._payees[: self._random.choice([1, 1, 2])]
        intent = SendIntent(
            chain_id=CHAIN_ID,
            owner=self._wallet.address,
            receiver=payees[0],
            token=usdc,
            payments=tuple(Payment(receiver=each, amount=amount) for each in payees),
        )
        self._plans.append(
            (await keep_plan(self._context, await draft_plan(self._context, intent))).id
        )

    async def click(self) -> None:
        """As the page does it: search, then open. Now and then every old request is released."""
        now = self._context.plans.now()
        on_offer = [plan for plan in await self._stored() if attempts.is_signable(plan, now)]
        if not on_offer:
            await self.prepare()
            return
        plan = self._random.choice(sorted(on_offer, key=lambda each: self._plans.index(each.id)))
        old = plan.undecided if self._random.random() < 0.2 else []
        consent = attempts.Consent(
            next(step.id for step in plan.baseline.steps if step.id not in plan.done_steps),
            plan.baseline.bounds,
            [*TICKED, *(f"{TICKED[1]}:{each}" for each in self._payees)],
            [each.release_key for each in old],
        )
        seen_by_all = self._world.solana.lowest_slot(self._context.chain_of(CHAIN_ID).stale_seconds)
        opened = await attempts.open_attempt(self._context, await self._refresh(plan.id), consent)
        (step,), asked = opened.attempt.steps, Asked.model_validate(opened.attempt.request)
        lapsed = any(each.state == "lapsed" for each in opened.plan.attempts)
        self.tally.update({"prompts": 1, "releases": bool(old), "prompts after a lapse": lapsed})
        self._oracle.check_prompt(plan, step, {each.id for each in old}, seen_by_all)
        prompt = Prompt(
            plan.id, step, opened.attempt.id, opened.secret, b64decode(asked.transaction)
        )
        self._oracle.prompts.append(prompt)
        await self._answer(prompt, self._pick(ANSWERS))

    async def answer_late(self) -> None:
        if held := self._held():
            await self._answer(self._random.choice(held), self._pick(ANSWERS))

    async def land_late(self) -> None:
        for prompt in (
            it for it in self._oracle.prompts if it.signed and not self._oracle.landed(it)
        ):
            self._broadcast(prompt)

    async def forge(self) -> None:
        """Whoever opened the attempt reports a signature that the owner never made."""
        if held := self._held():
            prompt = self._random.choice(held)
            own = VersionedTransaction.from_bytes(self._stranger.sign(prompt.unsigned)).signatures[
                0
            ]
            await self._report(
                prompt, self._random.choice([own, Signature(self._random.randbytes(64))])
            )
            self.tally["forged signatures"] += 1

    async def imitate(self) -> None:
        """A stranger sends the wallet a little, under the memo of one of its requests."""
        if self._oracle.prompts:
            label = Instruction(
                MEMO, self._random.choice(self._oracle.prompts).attempt.encode(), []
            )
            sent = self._ledger.run(self._stranger.address, self._dust(1), label)
            await self._world.follower.report(self._random.choice(self._plans), [sent.signature])

    async def spam(self) -> None:
        for lamports in range(MOST_FETCHED + 2):
            self._ledger.run(self._stranger.address, self._dust(lamports))

    async def upset_nodes(self) -> None:
        self._world.solana.upset()
        self.log.append(f"  {self._world.solana.by_host}")

    async def sleep(self) -> None:
        """Nothing runs. The wallet may be answered half-way, and Wetink then wakes to no report."""
        seconds = self._pick(SLEEPS)
        await self._pass(seconds / 2)
        if (held := self._held()) and self._random.random() < 0.5:
            await self._answer(held[-1], "send silently")
        await self._pass(seconds / 2)
        self.log.append(f"  {seconds} s")
        await self._world.follower.follow_due()

    def _held(self) -> list[Prompt]:
        return [it for it in self._oracle.prompts if it.signed is None and not it.rejected]

    def _dust(self, lamports: int) -> Instruction:
        return transfer(
            TransferParams(
                from_pubkey=self._stranger.key, to_pubkey=self._wallet.key, lamports=lamports
            )
        )

    async def _answer(self, prompt: Prompt, how: str) -> None:
        self.log.append(f"  {prompt.step.id} of {prompt.attempt}: {how}")
        if how not in ("hold", "reject"):
            prompt.signed = self._signed(prompt, self._pick(EDITS))
        if how.startswith("send"):
            self._broadcast(prompt)
        if prompt.signed and how in ("send", "delay"):
            await self._report(prompt, prompt.signed.signatures[0])
        elif how.endswith("reject"):
            prompt.rejected = True
            plan = await self._context.plans.get(prompt.plan_id)
            await attempts.close_unsent(
                self._context, plan, prompt.attempt, prompt.secret, "rejected"
            )

    def _signed(self, prompt: Prompt, edit: str) -> VersionedTransaction:
        self.log.append(f"  edit: {edit}")
        self.tally["edited by the wallet"] += edit != "none"
        fee = TransferParams(
            from_pubkey=self._wallet.key, to_pubkey=key(named("maker")), lamports=SOL
        )
        signed = self._wallet.sign(
            prompt.unsigned,
            guards=2 * (edit == "guards"),
            guard_fails=edit == "failing guard",
            blockhash=edit == "blockhash",
            strip_memo=edit == "no memo",
            before=[transfer(fee)] * (edit == "own fee"),
        )
        return VersionedTransaction.from_bytes(signed)

    def _broadcast(self, prompt: Prompt) -> None:
        assert prompt.signed is not None
        with suppress(NodeError):
            self._wallet.broadcast(bytes(prompt.signed), skip_preflight=True)

    async def _report(self, prompt: Prompt, signature: Signature) -> None:
        plan = await self._context.plans.get(prompt.plan_id)
        await attempts.note_answer(
            self._context, plan, prompt.attempt, prompt.secret, str(signature)
        )

    def _pause(self) -> float:
        return self._random.choice([0, 1, 10, 25, 45])

    async def _pass(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        for plan in await self._stored():
            self._oracle.check_story(plan)

    async def _end(self) -> None:
        """The nodes are well again, and nobody asks: the background alone must find the truth."""
        self.log.append("the end")
        self._world.solana.heal()
        for plan in await self._settled():
            self._oracle.check_end(plan)
            self.ends[plan.status] += 1
