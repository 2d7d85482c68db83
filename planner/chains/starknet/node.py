"""A Starknet node's read methods. State and events are asked for by a block's hash, so a node
that is behind, or on a replaced block, refuses instead of answering for another."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from planner.chains.rpc.endpoint import Endpoint
from planner.chains.rpc.failover import FailoverNode
from planner.chains.rpc.refusals import RefusalError
from planner.chains.starknet.felts import Felt, from_u256, selector, text_of, wire
from planner.chains.starknet.records import Block, EmittedEvent, EventsPage, Receipt
from planner.context import Context
from planner.core.head import Head
from planner.errors import WetinkError
from planner.text import clean
from planner.values import Token

BLOCK, EVENTS = "starknet_getBlockWithTxHashes", "starknet_getEvents"
READ_METHODS = frozenset(
    {
        BLOCK,
        EVENTS,
        "starknet_call",
        "starknet_chainId",
        "starknet_getClassHashAt",
        "starknet_getTransactionReceipt",
    }
)
NO_CONTRACT, NO_ENTRY_POINT, NO_BLOCK, NO_TRANSACTION, CONTRACT_ERROR = 20, 21, 24, 29, 40
# The chain's own coin is a token, at the same address on mainnet and on Sepolia.
STRK = "0x04718f5a0fc34cc1af16a1cdee98ffb20c31f5cd61d6ab07201858f4287c938d"
CHUNK_SIZE = 100
MOST_PAGES = 10


class _CodedError(RefusalError):
    code: object = None


class StarknetEndpoint(Endpoint):
    def _translate(self, method: str, status: int, error: dict[str, object]) -> Exception:
        plain, code = super()._translate(method, status, error), error.get("code")
        assert isinstance(plain, RefusalError)
        coded = _CodedError(
            "behind" if code in (NO_BLOCK, NO_TRANSACTION) else plain.kind, str(plain)
        )
        coded.code = code
        return coded


class StarknetNode(FailoverNode[StarknetEndpoint]):
    read_methods = READ_METHODS
    endpoint_class = StarknetEndpoint

    async def latest(self) -> Block:
        """A fresh one, or an error."""
        return await self._first_answer(BLOCK, self._head)

    async def head(self, owner: str, at: Block | None = None) -> Head:
        at = at or await self.latest()
        [held] = await self.balances(owner, [self.chain.native], at)
        return Head(at.number, at.timestamp, held, self.now())

    async def block(self, which: int | str) -> Block:
        """By its number or its hash, or "l1_accepted". A node that lacks it is behind."""
        found: Block = await self._ask(Block, BLOCK, {"block_id": _block_id(which)})
        return found

    async def block_if_any(self, number: int) -> Block | None:
        params = {"block_id": _block_id(number)}
        found: Block | None = await self._ask(Block, BLOCK, params, {NO_BLOCK})
        return found

    async def call(
        self, contract: str, entry_point: str, calldata: Sequence[int | str], at: Block
    ) -> list[int] | None:
        """None if the contract is not there, lacks the entry point, or fails."""
        request = {
            "contract_address": wire(contract),
            "entry_point_selector": wire(selector(entry_point)),
            "calldata": [wire(each) for each in calldata],
        }
        params = {"request": request, "block_id": _block_id(at.block_hash)}
        found: list[int] | None = await self._ask(
            list[Felt], "starknet_call", params, {NO_CONTRACT, NO_ENTRY_POINT, CONTRACT_ERROR}
        )
        return found

    async def class_hash(self, contract: str, at: Block) -> int | None:
        """None where nothing is deployed."""
        params = {"block_id": _block_id(at.block_hash), "contract_address": wire(contract)}
        found: int | None = await self._ask(Felt, "starknet_getClassHashAt", params, {NO_CONTRACT})
        return found

    async def balances(self, holder: str, tokens: Sequence[Token], at: Block) -> list[int]:
        async def balance(token: Token) -> int:
            contract = STRK if token.is_native else token.address
            try:
                return from_u256(await self.call(contract, "balance_of", [holder], at) or ())
            except ValueError:
                message = f"{token.symbol} at {contract} gives no balance on {self.chain.name}."
                raise WetinkError("read_failed", message, "Run `wetink check`.") from None

        return list(await asyncio.gather(*map(balance, tokens)))

    async def receipt(self, tx_hash: str, *, listed: bool = False) -> Receipt | None:
        """With `listed` it is known to be on the chain, so a node that lacks it is behind."""
        found: Receipt | None = await self._ask(
            Receipt,
            "starknet_getTransactionReceipt",
            {"transaction_hash": wire(tx_hash)},
            () if listed else {NO_TRANSACTION},
        )
        return found if found and int(found.transaction_hash, 16) == int(tx_hash, 16) else None

    async def events(
        self, emitter: int | str, keys: Sequence[int | None], after: int, until: Block
    ) -> list[EmittedEvent] | None:
        """Those in later blocks than `after`, oldest first. A key of None matches any.

        None if they take too many pages: ask for fewer blocks. Even an empty page may have a next.
        """
        wanted = {
            "from_block": _block_id(after + 1),
            "to_block": _block_id(until.block_hash),
            "address": wire(emitter),
            "keys": [[] if key is None else [wire(key)] for key in keys],
            "chunk_size": CHUNK_SIZE,
        }

        # A continuation token means something only to the node that gave it.
        async def ask(endpoint: StarknetEndpoint) -> list[EmittedEvent] | None:
            found: list[EmittedEvent] = []
            onward: dict[str, str] = {}
            for _ in range(MOST_PAGES):
                params = {"filter": wanted | onward}
                page: EventsPage = await endpoint.ask(EventsPage, EVENTS, params, self._seconds)
                found += page.events
                if not page.continuation_token:
                    return found
                onward = {"continuation_token": page.continuation_token}
            return None

        return await self._first_answer(EVENTS, ask) if after < until.number else []

    async def _ask(
        self, shape: Any, method: str, params: Mapping[str, object], absent: Collection[int] = ()
    ) -> Any:
        """Starknet says "there is none" with an error. Those in `absent` give None."""

        async def ask(endpoint: StarknetEndpoint) -> Any:
            if endpoint.stuck:
                await self._head(endpoint)
            try:
                return await endpoint.ask(shape, method, params, self._seconds)
            except _CodedError as error:
                if error.code in tuple(absent):
                    return None
                raise

        return await self._first_answer(method, ask)

    async def _head(self, endpoint: StarknetEndpoint) -> Block:
        block: Block = await endpoint.ask(Block, BLOCK, {"block_id": "latest"}, self._seconds)
        self._require_fresh(endpoint, block)
        return block

    async def _check_chain(self, endpoint: StarknetEndpoint) -> None:
        served: int = await endpoint.ask(Felt, "starknet_chainId", (), self._seconds)
        if f"{self.chain.family}:{text_of(served)}" != self.chain.network:
            raise RefusalError("down", f"serves another network, {clean(text_of(served), 32)}")


def starknet_node(context: Context, chain_id: int) -> StarknetNode:
    node = context.rpc(chain_id)
    assert isinstance(node, StarknetNode)
    return node


def _block_id(which: int | str) -> object:
    if isinstance(which, int):
        return {"block_number": which}
    return {"block_hash": wire(which)} if which.startswith("0x") else which
