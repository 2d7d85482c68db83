"""One reading of an owner's trading wallet: on the chain, and in the order book."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from planner.chains.evm.abi.erc20 import BALANCE_OF
from planner.chains.evm.abi.erc1155 import BALANCE_OF_ID, IS_OPERATOR
from planner.chains.evm.rpc.accounts import read_account
from planner.chains.evm.rpc.multicall import Read, Readings, read_all
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.products.vaults.rules import allowance_read
from planner.values import Token
from planner.venues.polymarket.api.clob import Clob, OpenOrders, Order, SignedOutError
from planner.venues.polymarket.api.credentials import CredentialStore
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.markets import MarketRef
from planner.venues.polymarket.wallets import TradingWallet, check_wallet


@dataclass(frozen=True)
class Account:
    contracts: Contracts
    owner: str
    wallet: TradingWallet
    readings: Readings
    signed_in: bool
    # Empty while signed out. None when the order book would not say, with the reason beside it.
    listing: OpenOrders | None
    problem: WetinkError | None
    # Whether the owner is a contract, which cannot make the plain signature that Polymarket takes.
    keyless: bool

    @property
    def orders(self) -> Sequence[Order]:
        return self.listing.orders if self.listing else ()

    def balance(self, token: Token) -> int:
        return int(self.readings[_balance(token, self.wallet.address)])

    def allowance(self, spender: str) -> int:
        return int(self.readings[allowance_read(self.contracts.pusd, self.wallet.address, spender)])

    def is_operator(self, ledger: str, spender: str) -> bool:
        return bool(self.readings[Read(ledger, IS_OPERATOR, (self.wallet.address, spender))])

    def committed(self, token: Token) -> int:
        """What the open orders may still take of it."""
        return sum(
            order.committed
            for order in self.orders
            if (order.asset_id if order.side == "sell" else None) == token.id
        )

    def free(self, token: Token) -> int:
        return max(0, self.balance(token) - self.committed(token))

    def faults(self) -> list[PlanWarning]:
        if self.keyless:
            message = (
                "Polymarket takes only an ordinary account as an owner, and this is a contract."
            )
            return [warning("wallet_not_yours", "halt", message)]
        if self.wallet.fault:
            message = (
                f"The trading wallet {self.wallet.address} cannot be used: {self.wallet.fault}."
            )
            return [warning("wallet_not_yours", "halt", message)]
        return []

    def shortage(self, token: Token, needed: int, advice: str = "") -> list[PlanWarning]:
        if needed <= self.free(token):
            return []
        message = (
            f"This needs {token.show(needed, up=True)}, and the trading wallet holds "
            f"{token.show(self.balance(token))}"
        )
        if held := self.committed(token):
            message += f", of which open orders may take {token.show(held)}"
        return [warning("insufficient_balance", "halt", f"{message}.", advice=advice)]


async def read_trading_account(
    credential_store: CredentialStore,
    wallet: str,
    market: MarketRef | None = None,
    more: Sequence[Read] = (),
) -> Account:
    node, owner = credential_store.node, credential_store.owner
    contracts = Contracts(node.chain)
    reads = [_balance(contracts.pusd, wallet), *more]
    if market:
        system = contracts.system(market)
        reads += [_balance(contracts.shares(market, outcome), wallet) for outcome in (0, 1)]
        for spender in (*system.spenders, system.converter):
            reads.append(allowance_read(contracts.pusd, wallet, spender))
            reads.append(Read(system.ledger, IS_OPERATOR, (wallet, spender)))
    else:
        reads.append(allowance_read(contracts.pusd, wallet, contracts["offramp"]))
    checked, readings, signer, (signed_in, listing, problem) = await asyncio.gather(
        check_wallet(node, owner, wallet),
        read_all(node, reads, owner),
        read_account(node, owner),
        _open_orders(credential_store, wallet),
    )
    keyless = signer.kind in ("safe", "contract")
    return Account(contracts, owner, checked, readings, signed_in, listing, problem, keyless)


async def _open_orders(
    credential_store: CredentialStore, wallet: str
) -> tuple[bool, OpenOrders | None, WetinkError | None]:
    try:
        return True, await (await Clob.of(credential_store)).open_orders(wallet), None
    except SignedOutError:
        return False, OpenOrders([]), None
    except WetinkError as error:
        return True, None, error


def _balance(token: Token, holder: str) -> Read:
    if token.id is None:
        return Read(token.address, BALANCE_OF, (holder,))
    return Read(token.address, BALANCE_OF_ID, (holder, int(token.id)))
