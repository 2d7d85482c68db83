"""Plain transfers of a token or of the chain's own coin, and the balances that they draw on."""

import asyncio
from collections.abc import Mapping, Sequence

from planner.chains.evm.abi.codec import checksum, to_bytes, to_hex
from planner.chains.evm.abi.erc20 import BALANCE_OF, TRANSFER
from planner.chains.evm.abi.erc1155 import BALANCE_OF_ID
from planner.chains.evm.rpc.accounts import read_account
from planner.chains.evm.rpc.fees import read_prices
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.core.effects import transfer_between
from planner.core.head import Head
from planner.core.payments import exactly
from planner.errors import WetinkError
from planner.interfaces.chains import Transfer, Transfers
from planner.values import Call, Token

# Kept back from "max" of the chain's coin: a transfer's gas limit, at a wallet's fee cap.
RESERVE_GAS = 200_000


async def read_held(
    node: Node, holder: str, token: Token, ledgers: Sequence[str] = ()
) -> tuple[Head, int]:
    reads = [Read(ledger, BALANCE_OF, (holder,)) for ledger in ledgers or (token.address,)]
    if token.id is not None:
        reads = [Read(token.address, BALANCE_OF_ID, (holder, int(token.id)))]
    readings = await read_all(node, [] if token.is_native else reads, holder)
    head = readings.head
    return head, head.native_balance if token.is_native else sum(readings[it] for it in reads)


async def transfers(node: Node, owner: str, token: Token, amounts: Mapping[str, int]) -> Transfers:
    head, held = await read_held(node, owner, token)
    return Transfers(head, held, {to: _transfer(owner, token, to, n) for to, n in amounts.items()})


def _transfer(owner: str, token: Token, payee: str, amount: int) -> Transfer:
    if token.is_native:
        call, witness = Call(to=payee, data="0x", value=amount), None
    else:
        call = Call(to=token.address, data=to_hex(TRANSFER.encode(payee, amount)))
        witness = transfer_between(token.address, owner, payee)
    to, sent = TRANSFER.arguments(to_bytes(call.data)) or (call.to, call.value)
    decoded = f"Send {exactly(token, sent)} to {checksum(to)}."
    return Transfer(call, (decoded,), witness, (token.address,))


async def gas_reserve(node: Node, owner: str) -> int:
    account, prices = await asyncio.gather(
        read_account(node, owner), read_prices(node, [Call(to=owner, data="0x")])
    )
    # Whoever executes a Safe's transaction pays its gas.
    if account.kind == "safe":
        return 0
    if prices is None:
        message = "The gas price could not be read, so no reserve for gas can be kept."
        raise WetinkError("read_failed", message, "Give an amount.")
    return prices.fee(RESERVE_GAS) + 2 * prices.data_fee
