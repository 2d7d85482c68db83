"""What sending will cost. An estimate that fails is None, never 0."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from planner.chains.evm.abi.codec import Function, to_bytes, to_hex
from planner.chains.evm.abi.erc20 import APPROVE, TRANSFER
from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.node import Node, RevertedError
from planner.chains.rpc.failover import NodeError
from planner.errors import WetinkError
from planner.values import ZERO_ADDRESS, Call, more

L1_FEE_UPPER_BOUND = Function("getL1FeeUpperBound(uint256)")
# The fields of an unsigned transaction beside its calldata.
ENVELOPE_BYTES = 64
GAS_MARGIN_BPS = 2_500
# An estimate leaves out interest that someone else has just accrued in the same block. A Morpho
# market then costs about 31,000 more, and one call to a MetaMorpho vault can accrue 30 markets.
ACCRUAL_GAS = 1_000_000
# Eight markets. A wallet's "insufficient funds" costs nothing, and running out of gas does.
LEAST_ACCRUAL_GAS = 250_000
# A token's own call varies by one storage slot, when a balance or an allowance has gone to zero.
SLOT_GAS = 25_000
# A wallet wants the whole limit covered at its fee cap, which it sets well above today's price.
FEE_CAP_MULTIPLE = 3
# Ethereum's cap on one transaction (EIP-7825).
MOST_GAS = 16_777_216


@dataclass(frozen=True)
class Prices:
    per_gas: int
    # What an OP-stack chain adds for posting these calls to Ethereum.
    data_fee: int

    def fee(self, gas: int) -> int:
        return gas * self.per_gas + self.data_fee


async def read_prices(node: Node, calls: Sequence[Call]) -> Prices | None:
    try:
        per_gas, data_fee = await asyncio.gather(
            node.quantity("eth_gasPrice"), _data_fee(node, calls)
        )
    except (NodeError, RevertedError):
        return None
    return None if data_fee is None else Prices(per_gas, data_fee)


async def gas_limit(node: Node, sender: str, call: Call) -> int | None:
    plain = to_bytes(call.data)[:4] in (b"", APPROVE.selector, TRANSFER.selector)
    estimate, payable = await asyncio.gather(
        _estimate(node, sender, call), _payable_gas(node, sender, call)
    )
    if estimate is None:
        return None
    least = more(estimate, GAS_MARGIN_BPS)
    limit = least + (SLOT_GAS if plain else ACCRUAL_GAS)
    # Unused gas is free, but the allowance must not lock out a sender with little to pay for it.
    # One who cannot even pay the estimate has the gas paid some other way.
    if payable is not None and payable >= estimate:
        floor = least if plain else min(least + LEAST_ACCRUAL_GAS, payable)
        limit = max(least, min(limit, max(floor, payable // FEE_CAP_MULTIPLE)))
    # An estimate above the cap comes from a chain that has none.
    return limit if estimate > MOST_GAS else min(limit, MOST_GAS)


async def _estimate(node: Node, sender: str, call: Call) -> int | None:
    try:
        return await node.quantity("eth_estimateGas", call.as_rpc(sender))
    except (NodeError, RevertedError):
        return None


async def _payable_gas(node: Node, sender: str, call: Call) -> int | None:
    """How much gas the sender's balance buys at today's price."""
    try:
        price, readings = await asyncio.gather(
            node.quantity("eth_gasPrice"), read_all(node, [], sender)
        )
    except (WetinkError, RevertedError):
        return None
    return (readings.head.native_balance - call.value) // price if price else None


async def _data_fee(node: Node, calls: Sequence[Call]) -> int | None:
    oracle = node.chain.contracts.get("l1_fee_oracle")
    if oracle is None:
        return 0
    size = sum(len(call.data) // 2 + ENVELOPE_BYTES for call in calls)
    question = Call(to=oracle, data=to_hex(L1_FEE_UPPER_BOUND.encode(size)))
    fee: int | None = L1_FEE_UPPER_BOUND.result(await node.call(question, ZERO_ADDRESS))
    return fee
