"""Starknet behind `ChainClient`."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from planner.chains.starknet.examine import examine
from planner.chains.starknet.node import STRK, StarknetNode, starknet_node
from planner.chains.starknet.requests import Asked, request_of
from planner.chains.starknet.search import search
from planner.config.catalog import Chain
from planner.config.policy_values import DOLLAR
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.dry_run import DryRun, skipped
from planner.core.effects import Observation
from planner.core.head import Account, Head
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.reorgs import mark_final, unsettle
from planner.core.settlement import Settlement, UnknownWrapper
from planner.core.step import SignatureRequest, Step
from planner.errors import WetinkError
from planner.interfaces.chains import ChainClient, Examined, Prompt, Transfers
from planner.store.plans import StoreTransaction
from planner.text import quoted
from planner.values import Call, Token

NO_SIMULATION = "Wetink cannot simulate on Starknet, where the wallet makes the transaction."
UNDEPLOYED = (
    "No account is deployed at that address on Starknet, so money sent there may be lost. If it "
    "is a new account, its owner must first activate it in their wallet."
)


class StarknetClient:
    fee_headroom = 1

    def __init__(self, context: Context, chain_id: int) -> None:
        self._context, self._chain_id = context, chain_id

    @property
    def chain(self) -> Chain:
        return self._node.chain

    @property
    def _node(self) -> StarknetNode:
        return starknet_node(self._context, self._chain_id)

    async def head(self, owner: str) -> Head:
        return await self._node.head(owner)

    async def account(self, owner: str) -> Account:
        return Account("contract")

    async def balance(self, holder: str, token: Token, ledgers: Sequence[str] = ()) -> int:
        return (await self.balances(holder, [token]))[0]

    async def balances(self, holder: str, tokens: Sequence[Token]) -> list[int]:
        return await self._node.balances(holder, tokens, await self._node.latest())

    async def in_dollars(self, token: Token, units: int) -> int | None:
        """Only what is pegged to the dollar has a price. It is rounded up."""
        listed = self.chain.token(token.address)
        if units and not (listed and listed.peg == "usd"):
            return None
        return -(-units * DOLLAR // int(10**token.decimals))

    def price_source(self, token: Token) -> str | None:
        return None

    async def resolve_name(self, typed: str) -> tuple[str, str]:
        message = f"{quoted(typed)} is not a Starknet address, and names are not looked up there."
        raise WetinkError("invalid_address", message, "Ask the user for the address itself.")

    async def trap(self, intent: Intent) -> str | None:
        node, receiver = self._node, intent.receiver
        if receiver == STRK or self.chain.token(receiver):
            return "The receiver is a token's contract. Money sent there would be lost."
        if receiver in self.chain.contracts.values():
            return "The receiver is a contract, and not a wallet. Money sent there would be lost."
        return UNDEPLOYED if await node.class_hash(receiver, await node.latest()) is None else None

    async def transfers(self, owner: str, token: Token, amounts: Mapping[str, int]) -> Transfers:
        raise _no_payments()

    async def fee_reserve(self, owner: str) -> int:
        raise _no_payments()

    async def dry_run(
        self,
        owner: str,
        steps: Sequence[Step],
        head: Head,
        errors: Mapping[str, str],
        *,
        arrival: tuple[str, Call] | None = None,
        priced: Sequence[Step] = (),
    ) -> DryRun:
        return skipped(NO_SIMULATION)

    async def floors(self, owner: str, head: Head) -> tuple[int | None, int | None]:
        return None, None

    async def prompt(
        self, owner: str, steps: Sequence[Step], head: Head, attempt_id: str
    ) -> Prompt:
        asked = Asked(wallet=request_of(steps[0]).wallet, head_time=head.timestamp)
        return Prompt(request=asked.model_dump())

    async def checked(
        self, owner: str, message: SignatureRequest, signature: bytes
    ) -> bytes | None:
        words = "Wetink cannot check a message that a Starknet wallet has signed."
        raise WetinkError("chain_not_supported", words, "`wetink receivers add` needs none.")

    async def examine(self, plan: Plan, tx_id: str) -> Examined | None:
        if (receipt := await self._node.receipt(tx_id)) is None:
            return None
        return await examine(self._context, self._node, plan, receipt, reported=True)

    async def search(self, plan: Plan, changed_by: int | None = None) -> tuple[Plan, int]:
        return await search(self._context, self._node, plan)

    async def check_finality(
        self, plan: Plan, loose: Sequence[Settlement | UnknownWrapper]
    ) -> tuple[Plan, bool]:
        heights = {each.block_number for each in loose}
        # A node that lacks the height may only be lagging, which shows nothing.
        found = [it for at in heights if (it := await self._node.block_if_any(at))]
        now = {block.number: block.block_hash for block in found}
        lost = [it for it in loose if now.get(it.block_number, it.block_hash) != it.block_hash]
        final = {block.block_hash for block in found if block.is_final}

        def record(current: Plan, _store: StoreTransaction) -> None:
            for each in lost:
                unsettle(current, self._chain_id, each.block_hash)
            mark_final(current, final)

        if lost or final:
            plan, _ = await self._context.plans.update(plan.id, record)
        return plan, True

    async def fingerprint(self, plan: Plan) -> None:
        """A relayer's transaction changes nothing that can be read of the owner."""

    async def has_reverted(self, attempt: Attempt) -> bool:
        """The wallet's word will do, since a relayed step cannot happen twice."""
        receipts = await asyncio.gather(*map(self._node.receipt, attempt.hints))
        return bool(receipts) and all(it and it.is_accepted and not it.succeeded for it in receipts)

    async def explained(self, plan: Plan, arrival: Settlement) -> Settlement:
        if own := next((it for it in plan.attempts if arrival.hash in it.hints), None):
            arrival = arrival.model_copy(update={"attempt_id": own.id})
        with suppress(WetinkError):
            seen = [await self._with_balances(it, arrival) for it in arrival.observations]
            return arrival.model_copy(update={"observations": tuple(seen)})
        return arrival

    async def _with_balances(self, seen: Observation, arrival: Settlement) -> Observation:
        node, effect = self._node, seen.effect
        blocks = await node.block(arrival.block_number - 1), await node.block(arrival.block_hash)
        [before], [after] = [await node.balances(effect.party, [effect.token], at) for at in blocks]
        return seen.model_copy(update={"balance_before": before, "balance_after": after})


def _no_payments() -> WetinkError:
    message = "Wetink does not draft plain payments on Starknet."
    return WetinkError("chain_not_supported", message, "The user can make it in their own wallet.")


def create(context: Context, chain_id: int) -> ChainClient:
    return StarknetClient(context, chain_id)
