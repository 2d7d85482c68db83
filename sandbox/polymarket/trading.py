"""The CLOB's routes for a trader with L2 credentials."""

import json
from typing import Any

from pydantic import TypeAdapter

from sandbox.polymarket.admission import admit
from sandbox.polymarket.auth import trader
from sandbox.polymarket.markets import OUTCOMES, text, whole
from sandbox.polymarket.matching import place
from sandbox.polymarket.records import Order, Posting, Trade
from sandbox.polymarket.state import Restriction, State
from sandbox.polymarket.wire import ApiError, HangUpError, Request, page

LAST_CURSOR = "LTE="
ONE_ID, MANY_IDS = TypeAdapter(dict[str, str]), TypeAdapter(list[str])
NOTHING_MATCHED = {"makingAmount": "", "takingAmount": "", "tradeIDs": []}
WALLET_CANCEL = TypeAdapter(dict[str, list[str] | bool])
RESTRICTIONS: dict[Restriction, str] = {
    "post_only": "post-only mode: only post-only orders and cancels are allowed",
    "cancel_only": (
        "Trading is currently cancel-only. New orders are not accepted, but cancels are allowed."
    ),
    "disabled": "Trading is currently disabled. Check polymarket.com for updates",
}


def post_order(state: State, request: Request) -> Any:
    state.posted.append(json.loads(request.body))
    caller = trader(state, request)
    if state.geoblocked:
        raise ApiError(403, "Trading restricted in your region")
    if state.restriction and not (
        state.restriction == "post_only" and state.posted[-1].get("postOnly")
    ):
        raise ApiError(503, RESTRICTIONS[state.restriction])
    mishap, state.next_order = state.next_order, None
    if mishap == "lost":
        raise HangUpError
    if mishap == "refused":
        reason = "the market is not yet ready to process new orders"
        return {"success": True, "errorMsg": reason, "orderID": "", "status": "", **NOTHING_MATCHED}

    order = admit(state, caller, Posting.model_validate_json(request.body))
    trade = place(state, order, mishap)
    if mishap == "reply_dropped":
        raise HangUpError
    if mishap == "reply_504":
        raise ApiError(504, "Gateway time-out")
    reply = {"success": True, "errorMsg": "", "orderID": order.id, "status": "live"}
    if trade is None:
        return reply | NOTHING_MATCHED
    gave, got = (trade.cash, trade.shares) if order.signed.buys else (trade.shares, trade.cash)
    amounts = {"makingAmount": _amount(gave), "takingAmount": _amount(got)}
    return {**reply, "status": "matched", **amounts, "tradeIDs": [trade.id]}


def cancel_order(state: State, request: Request) -> Any:
    own = _own_orders(state, request)
    return _cancel(state, own, [ONE_ID.validate_json(request.body).get("orderID", "")])


def cancel_orders(state: State, request: Request) -> Any:
    return _cancel(state, _own_orders(state, request), MANY_IDS.validate_json(request.body))


def cancel_all(state: State, request: Request) -> Any:
    own = _own_orders(state, request)
    return _cancel(state, own, _live(own))


def cancel_wallet_orders(state: State, request: Request) -> Any:
    if not state.wallet_cancels:
        raise ApiError(404, "not found")
    orders = _wallet_orders(state, request)
    match WALLET_CANCEL.validate_json(request.body):
        case {"all": True, **rest} if not rest:
            return _cancel(state, orders, _live(orders))
        case {"order_ids": list(ids), **rest} if not rest:
            return _cancel(state, orders, ids)
    raise ApiError(400, "set exactly one of order_ids or all")


def wallet_open_orders(state: State, request: Request) -> Any:
    orders = _wallet_orders(state, request)
    rows = [
        _order_row(state, orders[each]) for each in reversed(_live(orders)) if not state.orders_lag
    ]
    data, cursor = page(rows, request.get("cursor"), state.page_size)
    return {"data": data, "next_cursor": cursor or ""}


def order(state: State, request: Request, order_id: str) -> Any:
    found = _own_orders(state, request).get(order_id)
    if found is None or state.orders_lag or (state.nex and found.status != "LIVE"):
        raise ApiError(404, "order not found")
    return _order_row(state, found)


def open_orders(state: State, request: Request) -> Any:
    live = [each for each in _own_orders(state, request).values() if each.status == "LIVE"]
    return _listing(state, request, [_order_row(state, each) for each in live])


def trades(state: State, request: Request) -> Any:
    own = _own_orders(state, request)
    after, before = int(request.get("after", "0")), int(request.get("before", str(2**63)))
    found = [each for each in state.trades if each.order.id in own and after <= each.time <= before]
    return _listing(state, request, [_trade_row(state, each) for each in reversed(found)])


def balance_allowance(state: State, request: Request) -> Any:
    contracts, account = state.contracts, trader(state, request).address
    funders = {"2": contracts.safe_of, "3": contracts.wallet_of}
    funder = funders.get(request.get("signature_type"), str)(account)
    asset_type, market = request.need("asset_type"), None
    if asset_type == "COLLATERAL":
        balance = state.chain.balance(state.at.pusd, funder)
    else:
        market, outcome = state.outcome_of(request.need("token_id"))
        if asset_type != ("CONDITIONAL-V2" if market.version == "v2" else "CONDITIONAL"):
            raise ApiError(400, "invalid asset type")
        balance = contracts.shares(funder, market, outcome)
    allowances = {
        spender: str(contracts.allowance(funder, spender, market))
        for spender in state.at.order_spenders
    }
    return {"balance": str(balance), "allowances": allowances}


def update_balance(state: State, request: Request) -> Any:
    """There is no cache to refresh. The newer engine's missing route is a 404."""
    balance_allowance(state, request)
    if state.nex:
        raise ApiError(404, "not found")
    return b""


def _own_orders(state: State, request: Request) -> dict[str, Order]:
    key = trader(state, request).key
    return {each.id: each for each in state.orders.values() if each.key == key}


def _wallet_orders(state: State, request: Request) -> dict[str, Order]:
    wallet = state.contracts.wallet_of(trader(state, request).address)
    if not state.contracts.has_code(wallet):
        raise ApiError(403, "the address does not own a deposit wallet")
    return {each.id: each for each in state.orders.values() if each.signed.maker == wallet}


def _live(orders: dict[str, Order]) -> list[str]:
    return [order.id for order in orders.values() if order.status == "LIVE"]


def _cancel(state: State, own: dict[str, Order], ids: list[str]) -> Any:
    if state.restriction == "disabled":
        raise ApiError(503, RESTRICTIONS["disabled"])
    canceled = [each for each in dict.fromkeys(ids) if each in own and own[each].status == "LIVE"]
    for each in canceled:
        own[each].status = "CANCELED"
    reason = "order can't be found - already canceled or matched"
    return {"canceled": canceled, "not_canceled": {i: reason for i in ids if i not in canceled}}


def _listing(state: State, request: Request, rows: list[dict[str, Any]]) -> Any:
    filters = ("id", "market", "asset_id")
    kept = [row for row in rows if all(request.allows(name, row[name]) for name in filters)]
    data, cursor = page(kept, request.get("next_cursor"), state.page_size)
    return {"data": data, "next_cursor": cursor or LAST_CURSOR}


def _subject(order: Order) -> dict[str, str]:
    return {
        "market": order.market.condition_id,
        "asset_id": order.signed.token_id,
        "outcome": OUTCOMES[order.outcome],
    }


def _order_row(state: State, order: Order) -> dict[str, Any]:
    return {
        "id": order.id,
        "status": order.status,
        **_subject(order),
        "maker_address": order.signed.maker,
        "side": order.signed.side,
        "price": text(order.price),
        "original_size": _amount(order.signed.shares),
        "size_matched": _amount(order.matched),
        "order_type": order.posting.order_type,
        "associate_trades": [each.id for each in state.trades if each.order is order],
        "created_at": order.created_at,
        # An order with no expiry has "0" or null, and a client must take both.
        "expiration": None
        if state.nex and order.signed.expiration == "0"
        else order.signed.expiration,
    }


def _trade_row(state: State, trade: Trade) -> dict[str, Any]:
    """A trade is told from its taker's side, even to its maker."""
    order = trade.order
    makers = [
        {
            "order_id": leg.id if trade.takes else order.id,
            "matched_amount": _amount(leg.shares),
            "price": text(leg.price),
        }
        for leg in trade.legs
    ]
    return {
        "id": trade.id,
        "taker_order_id": order.id if trade.takes else trade.legs[0].id,
        **_subject(order),
        "side": "BUY" if order.signed.buys == trade.takes else "SELL",
        "price": text(trade.legs[-1].price),
        "size": _amount(trade.shares),
        "status": f"TRADE_STATUS_{trade.status}" if state.nex else trade.status,
        "trader_side": "TAKER" if trade.takes else "MAKER",
        "transaction_hash": trade.transaction_hash,
        "match_time": str(trade.time),
        "maker_orders": makers,
    }


def _amount(base_units: int) -> str:
    return text(whole(base_units))
