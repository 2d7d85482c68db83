"""Plans for a trading wallet beside its orders: cancelling, funding, and converting outcomes."""

import asyncio
from fractions import Fraction
from typing import Any, Literal

from planner.chains.evm.abi.erc20 import BALANCE_OF
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.inputs.hashes import MOST_HASHES, parse_hashes
from planner.lifecycle.accounts import find_receiver
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.routes.find import slippage_for
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.account import read_trading_account
from planner.venues.polymarket.api.clob import Clob, SignedOutError
from planner.venues.polymarket.api.credentials import CredentialStore
from planner.venues.polymarket.api.gamma import find_market
from planner.venues.polymarket.build.cancelling import targets
from planner.venues.polymarket.build.tally import named
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.intents import CancelIntent, FundingIntent, OutcomeIntent
from planner.venues.polymarket.parse import parse_choice
from planner.venues.polymarket.prepare_orders import SEE_ACCOUNT
from planner.venues.polymarket.routes import Place, ramp, route_in, route_out
from planner.venues.polymarket.wallets import find_wallet

DIRECTIONS: dict[str, Literal["fund", "defund"]] = {
    **dict.fromkeys(("fund", "deposit", "in"), "fund"),
    **dict.fromkeys(("cash out", "cashout", "withdraw", "out"), "defund"),
}
ACTIONS: dict[str, Literal["split", "merge", "redeem"]] = {
    "split": "split",
    "merge": "merge",
    "redeem": "redeem",
}
MOST_CANCELLED = 1_000


async def prepare_cancel(
    context: Context, order_ids: list[str] | str | None, market: str | None, *, everything: bool
) -> Plan:
    if bool(order_ids) + bool(market) + everything != 1:
        message = "Give exactly one of `order_ids`, `market` and `all`."
        raise WetinkError("invalid_argument", message, "get_market_account lists the open orders.")
    credential_store, shared = await _start(context)
    orders = tuple(_order_ids(order_ids)) if order_ids else ()
    condition_id = (
        (await find_market(credential_store.node, market)).condition_id if market else None
    )
    try:
        listed = targets(
            await (await Clob.of(credential_store)).open_orders(shared["wallet"]), orders
        )
    except SignedOutError as error:
        if market:
            hint = "Give `order_ids`, which plan_status shows, or `all`: that plan signs in first."
            raise WetinkError(error.code, error.message, hint) from error
        listed = []
    if market:
        listed = [order for order in listed if order.condition_id == condition_id][:MOST_CANCELLED]
        if not (orders := tuple(order.id for order in listed)):
            message = "Polymarket shows no open order of this wallet's in that market."
            raise WetinkError("nothing_to_cancel", message, SEE_ACCOUNT)
    listed = await named(credential_store.node, listed)
    return await _store(context, CancelIntent(orders=orders, listed=tuple(listed), **shared))


async def prepare_transfer(
    context: Context, direction: str, amount: Typed, receiver: str | None, place: Place
) -> Plan:
    action = parse_choice("direction", direction, DIRECTIONS)
    if receiver is not None and action == "fund":
        message = "Funding pays only the owner's own trading wallet."
        raise WetinkError("invalid_argument", message, "Leave `receiver` out.")
    credential_store, shared = await _start(context)
    node, contracts = credential_store.node, Contracts(credential_store.node.chain)
    slippage = slippage_for(context, None)
    if place.is_named and receiver is not None:
        message = "A cash-out to a vault or another chain pays only the owner."
        raise WetinkError("invalid_argument", message, "prepare_send can pay someone from there.")
    leg = ramp(context, FundingIntent(action=action, amount=0, **shared), action)
    if place.is_named and action == "fund":
        return await _store(context, await route_in(context, place, amount, [leg], slippage))
    size = parse_amount(amount, contracts.collateral if action == "fund" else contracts.pusd)
    if isinstance(size, Portion) and action == "fund":
        size = size.of(await _balance(node, contracts.collateral.address, credential_store.owner))
    elif isinstance(size, Portion):
        size = size.of(
            (await read_trading_account(credential_store, shared["wallet"])).free(contracts.pusd)
        )
    if place.is_named:
        route = await route_out(context, place, [leg.fed(_some(size))], slippage)
        return await _store(context, route)
    if receiver is not None:
        shared["receiver"], shared["receiver_name"] = await find_receiver(
            context, node.chain, receiver
        )
    return await _store(context, FundingIntent(action=action, amount=_some(size), **shared))


async def prepare_outcome_action(
    context: Context, market: str, typed_action: str, amount: Typed | None
) -> Plan:
    action = parse_choice("action", typed_action, ACTIONS)
    _, node = polymarket(context)
    (credential_store, shared), found = await asyncio.gather(
        _start(context), find_market(node, market)
    )
    ref, contracts = found.ref(), Contracts(credential_store.node.chain)
    if amount is None and action == "split":
        raise WetinkError("invalid_argument", "A split needs an `amount`.", "It is in pUSD.")
    size = parse_amount("max" if amount is None else amount, contracts.pusd)
    if action == "redeem":
        if size != Portion(Fraction(1)):
            message = "A redemption takes all of the shares."
            raise WetinkError("invalid_argument", message, "Leave `amount` out.")
        return await _store(
            context, OutcomeIntent(action=action, market=ref, amount=None, **shared)
        )
    if isinstance(size, Portion):
        account = await read_trading_account(credential_store, shared["wallet"], ref)
        shares = [contracts.shares(ref, outcome) for outcome in (0, 1)]
        size = size.of(min(map(account.free, shares if action == "merge" else [contracts.pusd])))
    intent = OutcomeIntent(action=action, market=ref, amount=_some(size), **shared)
    return await _store(context, intent)


def _order_ids(typed: list[str] | str) -> list[str]:
    try:
        return parse_hashes(typed)
    except WetinkError as error:
        message = f"Give from 1 to {MOST_HASHES} order ids, each 0x and 64 hex digits."
        hint = "get_market_account lists the open orders."
        raise WetinkError("invalid_argument", message, hint) from error


async def _start(context: Context) -> tuple[CredentialStore, dict[str, Any]]:
    """The owner's credentials, and the fields that all of these intents have."""
    (submitter, node), owner = polymarket(context), await context.require_owner()
    wallet = await find_wallet(node, owner)
    shared = {"venue": submitter.name, "chain_id": node.chain.id, "wallet": wallet.address}
    return submitter.credential_store(node, owner), shared | {"owner": owner, "receiver": owner}


async def _store(context: Context, intent: Intent) -> Plan:
    return await keep_plan(context, await draft_plan(context, intent))


async def _balance(node: Node, token: str, holder: str) -> int:
    read = Read(token, BALANCE_OF, (holder,))
    return int((await read_all(node, [read]))[read])


def _some(size: int) -> int:
    if not size:
        message = "There is nothing to move: the balance is empty, or open orders may take it."
        raise WetinkError("insufficient_balance", message, SEE_ACCOUNT)
    return size
