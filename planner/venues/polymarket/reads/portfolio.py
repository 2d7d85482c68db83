"""The owner's account on Polymarket. Each source that fails leaves a gap, and the rest stands."""

import asyncio
from collections.abc import Collection
from typing import TypeVar

from planner.chains.evm.abi.erc20 import BALANCE_OF
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.text import timestamp
from planner.toolkit.common import NextAction, known_amount
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.clob import Clob, OpenOrders, Order
from planner.venues.polymarket.api.credentials import CredentialStore
from planner.venues.polymarket.api.data import LAST_TIMESTAMP
from planner.venues.polymarket.api.gamma import Market, markets_of
from planner.venues.polymarket.api.geoblock import read_place
from planner.venues.polymarket.build.cancelling import OTHER_KEYS
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.reads.analysis import Part, analyse
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.reads.positions import Positions, read_positions, total
from planner.venues.polymarket.results.analysis import AnalysedAccount
from planner.venues.polymarket.results.reads import (
    Geoblock,
    MarketAccount,
    OpenOrder,
    WalletFacts,
    figure,
)
from planner.venues.polymarket.wallets import find_wallet

T = TypeVar("T")

USUAL_ROWS = 25


async def read_account(
    context: Context, owner: str, rows: int = USUAL_ROWS, parts: Collection[Part] = ()
) -> AnalysedAccount:
    submitter, node = polymarket(context)
    contracts, gaps = Contracts(node.chain), Gaps(node.chain.id)
    wallet = await find_wallet(node, owner)
    balances, positions, listing, place = await asyncio.gather(
        gaps.around("Cash", _balances(node, owner, wallet.address)),
        gaps.around("Positions", read_positions(context, node, owner, wallet.address)),
        gaps.around(
            "Open orders", _open_orders(submitter.credential_store(node, owner), wallet.address)
        ),
        gaps.around("The geoblock answer", read_place(node)),
    )
    cash, outside = balances or (None, None)
    committed = _committed(listing, gaps) if listing else None
    one_key = listing and wallet.deployed and not listing.wallet_wide

    def first(part: str, items: list[T]) -> list[T]:
        if len(items) > rows:
            gaps.add(f"Only {rows} of {len(items)} {part} are listed. The totals count them all.")
        return items[:rows]

    shown = [it.result() for it in first("positions", positions.held)] if positions else None
    resting = await _named(node, first("open orders", listing.orders)) if listing else None
    value, profit, redeemable = (None,) * 3 if positions is None else _totals(positions, gaps)
    account = AnalysedAccount(
        owner=owner,
        chain_id=node.chain.id,
        trading_wallet=WalletFacts.model_validate(wallet, from_attributes=True),
        cash=known_amount(contracts.pusd, cash),
        committed_to_buys=known_amount(contracts.pusd, committed),
        in_owner_wallet=known_amount(contracts.collateral, outside),
        positions=shown,
        positions_usd=figure(value),
        unrealized_pnl_usd=figure(profit),
        redeemable_usd=figure(redeemable),
        open_orders=resting,
        open_orders_note=OTHER_KEYS if one_key else None,
        geoblock=Geoblock(blocked=place.blocked, country=place.country) if place else None,
        gaps=gaps.listed(),
        next_action=None,
        analysis=await analyse(node, wallet.address, positions, parts) if parts else None,
    )
    account.next_action = _next_action(account, writes=context.settings.mode == "write")
    return account


async def _balances(node: Node, owner: str, wallet: str) -> tuple[int, int]:
    contracts = Contracts(node.chain)
    cash = Read(contracts.pusd.address, BALANCE_OF, (wallet,))
    outside = Read(contracts.collateral.address, BALANCE_OF, (owner,))
    readings = await read_all(node, [cash, outside])
    return readings[cash], readings[outside]


async def _open_orders(credential_store: CredentialStore, wallet: str) -> OpenOrders:
    return await (await Clob.of(credential_store)).open_orders(wallet)


def _committed(listing: OpenOrders, gaps: Gaps) -> int | None:
    if listing.unreadable:
        gaps.left_out("Open orders", listing.unreadable)
        return None
    return sum(it.committed for it in listing.orders if it.side == "buy")


def _totals(positions: Positions, gaps: Gaps) -> tuple[int | None, int | None, int | None]:
    if positions.unreadable:
        gaps.left_out("Positions", positions.unreadable)
        return None, None, None
    totals = (
        total(it.value for it in positions.held),
        total(it.profit for it in positions.held),
        total(it.value for it in positions.held if it.status == "redeemable"),
    )
    if None in totals:
        gaps.add("The total value or profit is unknown. The note on a position says why.")
    return totals


async def _named(node: Node, orders: list[Order]) -> list[OpenOrder]:
    """An order names its market by condition id, which serves when Gamma is down."""
    markets = await markets_of(node, (order.market for order in orders))
    return [_order(order, markets.get(order.market)) for order in orders]


def _order(order: Order, market: Market | None) -> OpenOrder:
    expiry = order.expiration or 0
    return OpenOrder(
        order_id=order.id,
        market=market.handle if market else order.market,
        question=market.question if market else None,
        outcome=order.outcome,
        side=order.side,
        price=figure(order.price),
        shares=figure(order.original_size),
        filled_shares=figure(order.size_matched),
        expires_at=timestamp(expiry) if 0 < expiry < LAST_TIMESTAMP else None,
    )


def _next_action(account: MarketAccount, *, writes: bool) -> NextAction | None:
    if account.trading_wallet.fault or not writes:
        return None
    if won := next((it for it in account.positions or () if it.status == "redeemable"), None):
        return NextAction(
            tool="prepare_outcome_action",
            arguments={"market": won.market, "action": "redeem"},
            why=f"That market has resolved, and redeeming pays {won.value_usd} pUSD.",
        )
    empty = account.positions == [] and account.positions_usd is not None
    may_trade = account.geoblock and not account.geoblock.blocked
    if may_trade and account.cash and account.cash.raw == "0" and empty:
        why = "The trading wallet is empty. If the user wants to fund it, ask them for `amount`."
        return NextAction(tool="prepare_market_transfer", arguments={"direction": "fund"}, why=why)
    return None
