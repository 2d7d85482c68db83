"""Whether the receiver can use what arrives.

One address is one key on every chain, but a contract wallet is whatever was deployed there.
"""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from planner.chains.evm.abi.codec import Function
from planner.chains.evm.rpc.accounts import read_account
from planner.chains.evm.rpc.fees import read_prices
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.core.head import Account
from planner.core.warnings import PlanWarning, warning
from planner.products.cash_out.intents import CashOutIntent

GET_OWNERS = Function("getOwners()", "address[]")
# About what one transfer of USDC takes.
TRANSFER_GAS = 65_000


@dataclass(frozen=True)
class Holder:
    account: Account
    # A Safe's signers.
    owners: frozenset[str] = frozenset()

    @property
    def is_contract(self) -> bool:
        return self.account.kind in ("safe", "contract")


async def recipient_warnings(
    source: Node, destination: Node, intent: CashOutIntent
) -> list[PlanWarning]:
    here, there, about_gas = await asyncio.gather(
        _read_holder(source, intent.receiver),
        _read_holder(destination, intent.receiver),
        _gas_warnings(destination, intent),
    )
    # A contract wallet's gas is paid by whoever sends its transactions.
    gasless = here.is_contract or there.is_contract
    return [*_judge(intent, source.chain.name, here, there), *([] if gasless else about_gas)]


async def _gas_warnings(destination: Node, intent: CashOutIntent) -> list[PlanWarning]:
    """The money arrives without gas, but cannot leave without it."""
    if intent.receiver != intent.owner:
        return []
    readings, prices = await asyncio.gather(
        read_all(destination, [], intent.owner), read_prices(destination, [])
    )
    held, chain = readings.head.native_balance, destination.chain
    if held and (prices is None or held >= prices.fee(TRANSFER_GAS)):
        return []
    coin = chain.native_symbol
    message = (
        f"Your wallet has {'too little' if held else 'no'} {coin} on {chain.name}. The USDC "
        f"arrives without it, but you will need some {coin} there to send or spend it."
    )
    return [warning("no_gas_on_arrival", "info", message)]


async def _read_holder(node: Node, address: str) -> Holder:
    account = await read_account(node, address)
    if account.kind != "safe":
        return Holder(account)
    owners = Read(address, GET_OWNERS)
    listed = (await read_all(node, [owners])).get(owners)
    return Holder(account, frozenset(listed)) if listed else Holder(Account("contract"))


def _judge(
    intent: CashOutIntent, source: str, here: Holder, there: Holder
) -> Iterator[PlanWarning]:
    address, destination = intent.receiver, intent.to_chain_name
    if here.is_contract and not there.is_contract:
        message = (
            f"{address} is a contract wallet on {source}, and does not exist on {destination}. "
            "Money sent there may be lost. Deploy it there first, or name another receiver."
        )
        yield warning("wallet_missing", "halt", message)
    elif address != intent.owner:
        message = (
            "This arrives as a mint from Circle's bridge, which an exchange may not credit. If "
            f"{address} is at one, cash out to your own address instead, and then send it on "
            f"from {destination}."
        )
        yield warning("mint_not_credited", "warn", message)
    elif "safe" in (here.account.kind, there.account.kind) and here != there:
        message = (
            f"The Safe at {address} does not have the same owners and threshold on {destination} "
            f"as on {source}, so it does not count as yours."
        )
        yield warning("wallet_differs", "halt", message)
    elif there.account.kind == "contract":
        message = (
            f"{address} is a contract on {destination}, and Wetink cannot tell who controls it "
            "there. Check that you can send from it on that chain."
        )
        yield warning("wallet_unproven", "review", message)
