"""The Data API: positions as the chain has them, trades, and price history."""

from decimal import Decimal
from typing import Any

from eth_utils.address import to_checksum_address

from sandbox.polymarket.crowd import Fill
from sandbox.polymarket.markets import OUTCOMES, Market, whole
from sandbox.polymarket.records import Trade
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError, Request, page

HOUR, DAY = 3_600, 86_400
SPANS = {"1h": HOUR, "6h": 6 * HOUR, "1d": DAY, "1w": 7 * DAY, "1m": 30 * DAY, "max": 60 * DAY}
POINTS = 24
# What a share is taken to have cost when no trade brought it, as after a split.
SPLIT_PRICE = Decimal("0.5")
DUST = Decimal("0.1")
UNLABELLED = 999


def positions(state: State, request: Request) -> Any:
    wallet, status = to_checksum_address(request.need("user")), request.get("status", "OPEN")
    if status not in ("OPEN", "REDEEMABLE", "MERGEABLE", "CLOSED"):
        raise ApiError(400, "invalid status")
    rows, floor = [], max(Decimal(request.get("filter_amount", "0")), Decimal(0)) or DUST
    for market in state.markets.values():
        hidden = market.archived and request.get("include_archived") != "true"
        lags = market.slug in state.positions_lag
        if hidden or lags or not request.allows("condition_id", market.condition_id):
            continue
        held = [state.contracts.shares(wallet, market, outcome) for outcome in (0, 1)]
        for outcome in (0, 1):
            token = str(market.token_ids[outcome])
            history = [t for t in _settled(state, wallet) if t.order.signed.token_id == token]
            listed = {
                "OPEN": held[outcome],
                "REDEEMABLE": held[outcome] and market.payouts,
                "MERGEABLE": all(held),
                "CLOSED": history and not held[outcome],
            }
            if listed[status] and (status == "CLOSED" or whole(held[outcome]) >= floor):
                rows.append(_position(wallet, market, outcome, held, history))
    return _listing(state, request, rows)


def trades(state: State, request: Request) -> Any:
    wallet = to_checksum_address(request.need("user"))
    start, end = int(request.get("start", "0")), int(request.get("end", str(2**63)))
    rows = [
        {
            "proxy_wallet": wallet.lower(),
            "token_id": str(fill.market.token_ids[fill.outcome]),
            "condition_id": fill.market.condition_id,
            "side": "BUY" if fill.buys else "SELL",
            "size": float(whole(fill.shares)),
            "price": float(fill.price),
            "timestamp": fill.time,
            "transaction_hash": fill.transaction_hash,
            "title": fill.market.question,
            "slug": fill.market.slug,
            "outcome": OUTCOMES[fill.outcome],
            "outcome_index": fill.outcome,
        }
        for fill in reversed(fills_of(state, wallet))
        if request.allows("condition_id", fill.market.condition_id)
        and (fill.takes or request.get("taker_only") == "false")
        and start <= fill.time <= end
    ]
    return _listing(state, request, rows)


def fills_of(state: State, wallet: str) -> list[Fill]:
    if wallet in state.crowd:
        return state.crowd[wallet].fills
    return [
        Fill(
            *(it.order.market, it.order.outcome, it.order.signed.buys, it.shares, it.cash, it.fee),
            *(it.time, it.takes, it.transaction_hash),
        )
        for it in _settled(state, wallet)
    ]


def price_history(state: State, request: Request) -> Any:
    """A straight line from nine tenths of today's price."""
    market, outcome = state.outcome_of(request.need("token_id"))
    if request.get("interval") in SPANS:
        end, span = state.opened_at, SPANS[request.get("interval")]
    else:
        end = int(request.need("end"))
        span = end - int(request.need("start"))
        if not 0 < span <= 15 * DAY:
            raise ApiError(400, "start and end must be within 15 days")
    bucket = max(int(request.get("bucket_seconds", str(span // POINTS))), 60)
    rows = []
    for ago in reversed(range(0, span + 1, bucket)):
        yes = market.price(0) * (1 - Decimal(ago) / span / 10)
        price = round(float(1 - yes if outcome else yes), 4)
        rows.append({"timestamp": end - ago, "price": price, "resolution_seconds": bucket})
    return _listing(state, request, rows)


def _settled(state: State, wallet: str) -> list[Trade]:
    return [trade for trade in state.trades if trade.settled and trade.order.signed.maker == wallet]


def _cost_basis(history: list[Trade], held: int) -> tuple[Decimal, Decimal, Decimal]:
    """The average price of what is held and the profit taken so far, both without fees; and the
    fees for buying what is held."""
    shares, average, realized, fees = 0, SPLIT_PRICE, Decimal(0), Decimal(0)
    for trade in history:
        if trade.order.signed.buys:
            average = (shares * average + trade.cash) / (shares + trade.shares)
            shares, fees = shares + trade.shares, fees + whole(trade.fee)
        else:
            realized += whole(trade.cash) - whole(trade.shares) * average
            left = max(shares - trade.shares, 0)
            shares, fees = left, fees * left / max(shares, 1)
    if held > shares:
        average = (shares * average + (held - shares) * SPLIT_PRICE) / held
    return average, realized, fees * min(held, shares) / max(shares, 1)


def _position(
    wallet: str, market: Market, outcome: int, held: list[int], history: list[Trade]
) -> dict[str, Any]:
    size, price = whole(held[outcome]), market.price(outcome)
    average, realized, fees = _cost_basis(history, held[outcome])
    redeemable = bool(size and market.payouts)
    numbers = {
        "current_size": size,
        "avg_price": average,
        "entry_cost_usdc": size * average,
        "entry_fees_usdc": fees,
        "total_cost_usdc": size * average + fees,
        "current_price": price,
        "current_value": size * price,
        "realized_pnl": realized,
        "unrealized_pnl": size * (price - average),
    }
    return {
        "proxy_wallet": wallet.lower(),
        "token_id": str(market.token_ids[outcome]),
        "condition_id": market.condition_id,
        **{name: round(float(number), 6) for name, number in numbers.items()},
        "status": "REDEEMABLE" if redeemable else "OPEN" if size else "CLOSED",
        "redeemable": redeemable,
        "mergeable": all(held),
        "negative_risk": market.neg_risk,
        "title": market.question,
        "slug": market.slug,
        "archived": market.archived,
        "outcome": OUTCOMES[outcome] if market.labelled else "",
        "outcome_index": outcome if market.labelled else UNLABELLED,
    }


def _listing(state: State, request: Request, rows: list[dict[str, Any]]) -> Any:
    size = min(int(request.get("limit", "100")), state.page_size)
    data, cursor = page(rows, request.get("cursor"), size)
    return {"data": data, "pagination": {"has_more": cursor is not None, "next_cursor": cursor}}
