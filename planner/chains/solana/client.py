"""Solana behind `ChainClient`."""

import asyncio
from base64 import b64encode
from collections.abc import Mapping, Sequence

from planner.chains.solana.dry_run import dry_run
from planner.chains.solana.examine import examine
from planner.chains.solana.node import SolanaNode, solana_node
from planner.chains.solana.prices import in_dollars, price_source
from planner.chains.solana.receivers import trap_at
from planner.chains.solana.requests import request_of
from planner.chains.solana.search import Asked, Search
from planner.chains.solana.transactions import is_signed_by, read_price, unsigned
from planner.chains.solana.transfers import fee_reserve, read_balances, transfers
from planner.config.catalog import Chain
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.dry_run import DryRun
from planner.core.head import Account, Head
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.settlement import Settlement, UnknownWrapper
from planner.core.step import SignatureRequest, Step
from planner.errors import WetinkError
from planner.interfaces.chains import ActivityFingerprint, ChainClient, Examined, Prompt, Transfers
from planner.text import quoted
from planner.values import Call, Token


class SolanaClient:
    fee_headroom = 1

    def __init__(self, context: Context, chain_id: int) -> None:
        self._context, self._chain_id = context, chain_id
        self._search = Search(context)

    @property
    def chain(self) -> Chain:
        return self._node.chain

    @property
    def _node(self) -> SolanaNode:
        return solana_node(self._context, self._chain_id)

    async def head(self, owner: str) -> Head:
        return (await self._node.accounts([], owner)).head

    async def account(self, owner: str) -> Account:
        return Account("key")

    async def balance(self, holder: str, token: Token, ledgers: Sequence[str] = ()) -> int:
        return (await self.balances(holder, [token]))[0]

    async def balances(self, holder: str, tokens: Sequence[Token]) -> list[int]:
        return await read_balances(self._node, holder, tokens)

    async def in_dollars(self, token: Token, units: int) -> int | None:
        return await in_dollars(self._node, token, units)

    def price_source(self, token: Token) -> str | None:
        return price_source(self.chain, token)

    async def resolve_name(self, typed: str) -> tuple[str, str]:
        message = f"{quoted(typed)} is not a Solana address, and names are not looked up there."
        raise WetinkError("invalid_address", message, "Ask the user for the address itself.")

    async def trap(self, intent: Intent) -> str | None:
        return trap_at((await self._node.accounts([intent.receiver]))[intent.receiver])

    async def transfers(self, owner: str, token: Token, amounts: Mapping[str, int]) -> Transfers:
        return await transfers(self._node, owner, token, amounts)

    async def fee_reserve(self, owner: str) -> int:
        return await fee_reserve(self._node)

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
        return await dry_run(self._node, owner, steps[0], head.number, errors, priced)

    async def floors(self, owner: str, head: Head) -> tuple[int | None, int | None]:
        return None, None

    async def prompt(
        self, owner: str, steps: Sequence[Step], head: Head, attempt_id: str
    ) -> Prompt:
        """A blockhash lasts about half a minute, so it is read at the click."""
        if steps[0].message:
            return Prompt()
        request = request_of(steps[0])
        price, latest = await asyncio.gather(
            read_price(self._node, request), self._node.blockhash(head.number)
        )
        wire = unsigned(owner, request, price, attempt_id, latest.blockhash).wire
        asked = Asked(
            transaction=b64encode(wire).decode(), last_valid_height=latest.last_valid_block_height
        )
        return Prompt(request=asked.model_dump())

    async def checked(
        self, owner: str, message: SignatureRequest, signature: bytes
    ) -> bytes | None:
        assert isinstance(message.data, str)
        return signature if is_signed_by(owner, message.data.encode(), signature) else None

    async def examine(self, plan: Plan, tx_id: str) -> Examined | None:
        tx = await self._node.transaction(tx_id)
        return await examine(self._context, self._node, plan, tx) if tx else None

    async def search(self, plan: Plan, changed_by: int | None = None) -> tuple[Plan, int]:
        return await self._search.run(self._node, plan)

    async def check_finality(
        self, plan: Plan, loose: Sequence[Settlement | UnknownWrapper]
    ) -> tuple[Plan, bool]:
        """Only what is final is ever read."""
        return plan, True

    async def fingerprint(self, plan: Plan) -> ActivityFingerprint:
        rows = await self._node.signatures(plan.signer, limit=1)
        return ActivityFingerprint(*(rows[0].slot, rows[0].signature) if rows else (0, "none"))

    async def has_reverted(self, attempt: Attempt) -> bool:
        """No relayed step is sent by hand on Solana."""
        return False

    async def explained(self, plan: Plan, arrival: Settlement) -> Settlement:
        """The transaction that proved it has its balances."""
        return arrival


def create(context: Context, chain_id: int) -> ChainClient:
    return SolanaClient(context, chain_id)
