"""Asking a plug-in about one vault in one block, and checking what it answers."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field, StrictBool, StrictInt, TypeAdapter, ValidationError

from planner.chains.evm.abi.reverts import explain_revert
from planner.chains.evm.rpc.multicall import Read, Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet
from planner.config.catalog import Address
from planner.core.head import Head
from planner.errors import WetinkError
from planner.products.vaults.insights import MOST_APY_PERCENT
from planner.products.vaults.interface import VaultTokens
from planner.products.vaults.plug_ins.adapter import VaultAdapter
from planner.products.vaults.plug_ins.loading import PlugInError, blaming, function_for
from planner.products.vaults.rules import listed_status, not_a_vault
from planner.values import MAX_UINT256, ZERO_ADDRESS

Shape = tuple[TypeAdapter[Any], str]

AMOUNT: Shape = (
    TypeAdapter(Annotated[StrictInt, Field(ge=0, le=MAX_UINT256)]),
    "an int of 0 or more",
)
ADDRESS: Shape = TypeAdapter(Address), "an address"
FLAG: Shape = TypeAdapter(StrictBool), "True or False"
RATE: Shape = (
    TypeAdapter(Annotated[Decimal, Field(ge=-100, le=MOST_APY_PERCENT)] | None),
    "a percentage or None",
)
# A vault that charges more for a larger exit needs a few tries.
MOST_TRIES = 4


class UnansweredError(WetinkError):
    def __init__(self, message: str) -> None:
        super().__init__(
            "read_failed", message, "Check the address, the chain, and the plug-in's signature."
        )


@dataclass
class PinnedVault:
    """The `Vault` that a plug-in is given."""

    name: str
    adapter: VaultAdapter
    node: Node
    address: str
    head: Head
    account: str

    def __post_init__(self) -> None:
        self.chain_id = self.node.chain.id

    async def read(
        self, signature: str, *arguments: object, returns: str = "uint256", at: str | None = None
    ) -> Any:
        function = function_for(self.name, signature, arguments, returns)
        read = Read(at or self.address, function, arguments)
        readings = await self.read_all(read)
        if read in readings.reverts:
            cause = explain_revert(readings.reverts[read], self.adapter.errors)
            raise UnansweredError(f"{read.to} refused {signature}: {cause}.")
        if (value := readings.get(read)) is None:
            raise UnansweredError(f"{read.to} did not answer {signature} with a {returns}.")
        return value

    async def read_all(self, *reads: Read) -> Readings:
        return await read_all(self.node, reads, self.account, self.head.number)

    async def tokens(self) -> VaultTokens:
        refusal = not_a_vault(self.node.chain, self.address, f"a vault of {self.name}")
        try:
            addresses = await self._ask(ADDRESS, self.adapter.asset), self.address
        except UnansweredError as error:
            raise WetinkError(
                refusal.code, f"{refusal.message} {error.message}", refusal.hint
            ) from None
        wanted = ReadSet(self.node.chain, {})
        for address in addresses:
            wanted.token(address)
        look = ReadSet(self.node.chain, (await self.read_all(*wanted.asked)).values)
        asset, share = map(look.token, addresses)
        if asset is None or share is None:
            message = f"{refusal.message} It and its asset must both be ERC-20 tokens."
            raise WetinkError(refusal.code, message, refusal.hint)
        return VaultTokens(asset, share)

    async def status(self) -> str:
        paused = await self._ask(FLAG, self.adapter.is_paused)
        return "paused" if paused else listed_status(self.node.chain, self.address)

    async def router(self) -> str:
        return str(await self._ask(ADDRESS, self.adapter.router))

    async def apy(self) -> Decimal | None:
        rate: Decimal | None = await self._ask(RATE, self.adapter.apy)
        return rate

    async def size(self, tokens: VaultTokens) -> tuple[int, int]:
        """A `VaultState`'s `total_assets` and `price`."""
        total, price = await asyncio.gather(
            self._ask(AMOUNT, self.adapter.total_assets), self.price(tokens)
        )
        return total, price

    async def price(self, tokens: VaultTokens) -> int:
        return int(await self._ask(AMOUNT, self.adapter.value, tokens.priced_shares))

    async def to_shares(self, assets: int) -> int:
        return int(await self._ask(AMOUNT, self.adapter.to_shares, assets))

    async def to_assets(self, shares: int) -> int:
        return int(await self._ask(AMOUNT, self.adapter.to_assets, shares))

    async def shares_paying(self, assets: int, tokens: VaultTokens) -> int:
        """Enough shares to be paid at least so much, and no more than rounding asks for."""
        shares, short, price = 0, assets, await self.to_assets(tokens.priced_shares)
        for _ in range(MOST_TRIES if price else 0):
            shares += -(-short * tokens.priced_shares // price)
            if (short := assets - await self.to_assets(shares)) <= 0:
                return shares
        raise UnansweredError("No number of shares was found that pays that amount.")

    async def _ask(self, shape: Shape, method: Callable[..., Awaitable[Any]], *more: int) -> Any:
        with blaming(self.name, f"in {method.__name__}()"):
            answer = await method(self, *more)
        try:
            return shape[0].validate_python(answer)
        except ValidationError:
            got = type(answer).__name__
            fault = f"must return {shape[1]} from {method.__name__}(), and not this {got}"
            raise PlugInError(self.name, fault) from None


async def pin(
    name: str, adapter: VaultAdapter, node: Node, vault: str, account: str = ZERO_ADDRESS
) -> PinnedVault:
    head = (await read_all(node, [], account)).head
    return PinnedVault(name, adapter, node, vault, head, account)
