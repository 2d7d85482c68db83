"""An EVM chain behind `ChainClient`."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from planner import registry
from planner.chains.evm.abi.signatures import canonical, signer_of
from planner.chains.evm.dry_run import dry_run
from planner.chains.evm.parse import is_address
from planner.chains.evm.rpc import ens
from planner.chains.evm.rpc.accounts import read_account
from planner.chains.evm.rpc.fees import FEE_CAP_MULTIPLE, gas_limit
from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.prices import read_price, usd_value
from planner.chains.evm.transfers import gas_reserve, read_held, transfers
from planner.chains.evm.verify import arrivals
from planner.chains.evm.verify.activity import activity_fingerprint
from planner.chains.evm.verify.examine import examine
from planner.chains.evm.verify.finality import check_finality
from planner.chains.evm.verify.search import Search
from planner.chains.rpc.failover import NodeError
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.dry_run import DryRun
from planner.core.head import Account, Head
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.settlement import Settlement, UnknownWrapper
from planner.core.step import SignatureRequest, Step
from planner.interfaces.chains import ActivityFingerprint, ChainClient, Examined, Prompt, Transfers
from planner.values import Call, Token

ETHEREUM = 1


class EvmClient:
    fee_headroom = FEE_CAP_MULTIPLE

    def __init__(self, context: Context, chain_id: int) -> None:
        self._context, self._chain_id = context, chain_id
        self._search = Search(context)

    @property
    def chain(self) -> Chain:
        return self._node.chain

    @property
    def _node(self) -> Node:
        return self._context.node(self._chain_id)

    async def head(self, owner: str) -> Head:
        return (await read_all(self._node, [], owner)).head

    async def account(self, owner: str) -> Account:
        return await read_account(self._node, owner)

    async def balance(self, holder: str, token: Token, ledgers: Sequence[str] = ()) -> int:
        return (await read_held(self._node, holder, token, ledgers))[1]

    async def balances(self, holder: str, tokens: Sequence[Token]) -> list[int]:
        return list(await asyncio.gather(*(self.balance(holder, each) for each in tokens)))

    async def in_dollars(self, token: Token, units: int) -> int | None:
        return usd_value(self.chain, await read_price(self._node, token), token, units)

    def price_source(self, token: Token) -> str | None:
        return None

    async def resolve_name(self, typed: str) -> tuple[str, str]:
        return await ens.resolve_name(self._context.node(ETHEREUM), typed)

    async def trap(self, intent: Intent) -> str | None:
        """A venue that is switched off is asked too: its contracts would still keep the money."""
        traps = registry.hooks("trap").values()
        reasons = await asyncio.gather(*(it(self._context, self._node, intent) for it in traps))
        return next(filter(None, reasons), None)

    async def transfers(self, owner: str, token: Token, amounts: Mapping[str, int]) -> Transfers:
        return await transfers(self._node, owner, token, amounts)

    async def fee_reserve(self, owner: str) -> int:
        return await gas_reserve(self._node, owner)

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
        return await dry_run(self._node, owner, steps, head.number, errors, arrival, priced)

    async def floors(self, owner: str, head: Head) -> tuple[int | None, int | None]:
        """While they stay the same, a plain key has not sent the envelope."""
        with suppress(NodeError):
            return await self._node.nonces(owner, head.number)
        return None, None

    async def prompt(
        self, owner: str, steps: Sequence[Step], head: Head, attempt_id: str
    ) -> Prompt:
        (nonce, pending), gas = await asyncio.gather(
            self._node.nonces(owner, head.number), self._gas(owner, steps[0])
        )
        return Prompt(nonce, pending, gas=gas)

    async def checked(
        self, owner: str, message: SignatureRequest, signature: bytes
    ) -> bytes | None:
        posted = canonical(signature)
        return posted if signer_of(message.typed_data.digest, posted) == owner else None

    async def examine(self, plan: Plan, tx_id: str) -> Examined | None:
        found = await examine(self._context, plan, tx_id, self._chain_id)
        if not found.sighting and (real := await self._search.unalias(plan, tx_id, self._chain_id)):
            found = await examine(self._context, plan, real, self._chain_id)
        return Examined(found.plan, found.unverified) if found.sighting else None

    async def search(self, plan: Plan, changed_by: int | None = None) -> tuple[Plan, int]:
        return await self._search.run(plan, self._chain_id, changed_by)

    async def check_finality(
        self, plan: Plan, loose: Sequence[Settlement | UnknownWrapper]
    ) -> tuple[Plan, bool]:
        return await check_finality(self._context, plan, self._node, loose)

    async def fingerprint(self, plan: Plan) -> ActivityFingerprint:
        return await activity_fingerprint(self._node, plan)

    async def has_reverted(self, attempt: Attempt) -> bool:
        return await arrivals.has_reverted(self._node, attempt)

    async def explained(self, plan: Plan, arrival: Settlement) -> Settlement:
        # An owner of another family has no address here.
        owner, receiver = plan.intent.owner, plan.intent.receiver
        wallet = owner if is_address(owner) else receiver
        return await arrivals.explained(self._node, wallet, arrival)

    async def _gas(self, owner: str, step: Step) -> int | None:
        return None if step.message else await gas_limit(self._node, owner, step.call)


def create(context: Context, chain_id: int) -> ChainClient:
    return EvmClient(context, chain_id)
