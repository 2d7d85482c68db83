"""The Data API's lists: positions, trades, past prices and results."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from eth_utils.address import to_checksum_address

from sandbox.polymarket.crowd import Fill
from sandbox.polymarket.markets import OUTCOMES, Market, units, whole
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError, Request, page

HOUR, DAY = 3_600, 86_400
SPANS = {"1h": HOUR, "6h": 6 * HOUR, "1d": DAY, "1w": 7 * DAY, "1m": 30 * DAY, "max": 60 * DAY}
POINTS = 24
# What a share is taken to have cost when no trade brought it, as after a split.
SPLIT_PRICE = Decimal("0.5")
DUST = Decimal("0.1")
UNLABELLED = 999
MOST_ROWS, MOST_IDS = 1_000, 20
THREE_YEARS = 3 * 365 * DAY
STATUSES = ("OPEN", "REDEEMABLE", "REDEEMABLE_LOST", "MERGEABLE", "CLOSED")
SORTS = {
    "CURRENT_VALUE": "current_value",
    "PRICE": "current_price",
    "TOKENS": "current_size",
    "UNREALIZED_PNL": "unrealized_pnl",
    "REALIZED_PNL": "realized_pnl",
    "TOTAL_PNL": "total_pnl",
    "TIMESTAMP": "last_event_at",
}


def positions(state: State, request: Request) -> Any:
    wallet, status = to_checksum_address(request.need("user")), request.one_of("status", *STATUSES)
    closed, archived = status == "CLOSED", request.get("include_archived") == "true"
    if closed and archived:
        raise ApiError(400, "include_archived is invalid with CLOSED")
    floor = max(Decimal(request.get("filter_amount", "0")), Decimal(0)) or DUST
    rows = [
        it
        for it in every_position(state, wallet)
        if {
            "OPEN": it["current_size"],
            "REDEEMABLE": it["redeemable"],
            "REDEEMABLE_LOST": it["redeemable"] and not it["current_price"],
            "MERGEABLE": it["mergeable"],
            "CLOSED": not it["current_size"],
        }[status]
        and (closed or Decimal(str(it["current_size"])) >= floor)
        and (archived or not it["archived"])
        and request.allows("condition_id", it["condition_id"])
    ]
    by = SORTS[request.one_of("sort_by", "REALIZED_PNL" if closed else "CURRENT_VALUE", *SORTS)]
    descending = request.one_of("sort_direction", "DESC", "ASC") == "DESC"
    return listing(state, request, sorted(rows, key=lambda it: it[by] or 0, reverse=descending))


def every_position(state: State, wallet: str) -> list[dict[str, Any]]:
    """A stranger holds what their trades left them. Any other wallet holds what the chain says."""
    stranger, rows = state.crowd.get(wallet), []
    histories: dict[str, tuple[list[Fill], list[Fill]]] = {}
    for fill in fills_of(state, wallet):
        histories.setdefault(fill.market.slug, ([], []))[fill.outcome].append(fill)
    for market in state.markets.values():
        if market.slug in state.positions_lag or not (stranger or market.on_chain):
            continue
        both = histories.get(market.slug, ([], []))
        if stranger:
            held = [max(0, sum(it.shares if it.buys else -it.shares for it in f)) for f in both]
            if at := stranger.redeemed.get(market.slug):
                for outcome, shares in enumerate(held):
                    if shares:
                        cash = int(shares * market.price(outcome))
                        both[outcome].append(Fill(market, outcome, False, shares, cash, 0, at))
                held = [0, 0]
        else:
            held = [state.contracts.shares(wallet, market, outcome) for outcome in (0, 1)]
        rows += [_position(wallet, market, n, held, both[n]) for n in (0, 1) if held[n] or both[n]]
    return rows


def trades(state: State, request: Request) -> Any:
    wallet = to_checksum_address(request.need("user"))
    makers_too = request.one_of("taker_only", "true", "false") == "false"
    start = int(request.get("start", str(state.api_time() - THREE_YEARS)))
    end = int(request.get("end", str(2**63)))
    slugs = {
        it.slug for it in state.markets.values() if request.allows("condition_id", it.condition_id)
    }
    fills = [
        it
        for it in reversed(fills_of(state, wallet))
        if it.market.slug in slugs and (it.takes or makers_too) and start <= it.time <= end
    ]
    reply = listing(state, request, fills)
    return reply | {"data": [_trade(wallet, it) for it in reply["data"]]}


def fills_of(state: State, wallet: str) -> list[Fill]:
    if wallet in state.crowd:
        return state.crowd[wallet].fills
    return [
        Fill(
            market=it.order.market,
            outcome=it.order.outcome,
            buys=it.order.signed.buys,
            shares=it.shares,
            cash=it.cash,
            fee=it.fee,
            time=it.time,
            takes=it.takes,
            transaction_hash=it.transaction_hash,
        )
        for it in state.trades
        if it.settled and it.order.signed.maker == wallet
    ]


def resolutions(state: State, request: Request) -> Any:
    wanted = ids_in(request)
    rows = [
        {
            "condition_id": it.condition_id,
            "status": "resolved" if it.payouts else "active",
            **dict.fromkeys(("was_disputed", "extended_review", "new_version_q"), False),
            "last_update_timestamp": state.opened_at,
            "payouts": [units(each) for each in it.payouts] if it.payouts else None,
        }
        for it in state.markets.values()
        if it.condition_id in wanted
    ]
    return {"data": rows}


def ids_in(request: Request) -> list[str]:
    if len(ids := request.need("condition_id").lower().split(",")) > MOST_IDS:
        raise ApiError(400, f"at most {MOST_IDS} ids")
    return ids


def price_history(state: State, request: Request) -> Any:
    """A straight line from nine tenths of today's price."""
    market, outcome = state.outcome_of(request.need("token_id"))
    if moment := request.get("as_of"):
        if request.query.keys() - {"token_id", "as_of"}:
            raise ApiError(400, "as_of takes no other parameter")
        known = sorted(it for it in market.past_prices.items() if it[0] <= int(moment))
        last = [(at, float(1 - yes if outcome else yes)) for at, yes in known[-1:]]
        points = [{"timestamp": at, "price": it, "resolution_seconds": 60} for at, it in last]
        return listing(state, request, points)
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
    return listing(state, request, rows)


def _cost_basis(history: list[Fill], held: int) -> tuple[Decimal, Decimal, Decimal]:
    """The average price of what is held, without fees; the profit taken so far, after every fee;
    and the fees for buying what is held."""
    shares, average, realized, fees = 0, SPLIT_PRICE, Decimal(0), Decimal(0)
    for trade in history:
        realized -= whole(trade.fee)
        if trade.buys:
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
    wallet: str, market: Market, outcome: int, held: list[int], history: list[Fill]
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
        "total_pnl": realized + size * (price - average),
        "total_size": max(size, whole(sum(it.shares for it in history if it.buys))),
        "percent_pnl": 100 * (price - average) / average,
        "percent_realized_pnl": Decimal(0),
    }
    return {
        **_subject(wallet, market, outcome),
        **{name: round(float(number), 6) for name, number in numbers.items()},
        "status": "REDEEMABLE" if redeemable else "OPEN" if size else "CLOSED",
        "redeemable": redeemable,
        "mergeable": all(held),
        "negative_risk": market.neg_risk,
        "archived": market.archived,
        "verified": False,
        "first_entry_at": history[0].time if history else None,
        "last_event_at": history[-1].time if history else None,
    }


def _trade(wallet: str, fill: Fill) -> dict[str, Any]:
    return _subject(wallet, fill.market, fill.outcome) | {
        "side": "BUY" if fill.buys else "SELL",
        "size": float(whole(fill.shares)),
        "price": float(fill.price),
        "timestamp": fill.time,
        "transaction_hash": fill.transaction_hash,
    }


def _subject(wallet: str, market: Market, outcome: int) -> dict[str, Any]:
    return {
        "proxy_wallet": wallet.lower(),
        "token_id": str(market.token_ids[outcome]),
        "condition_id": market.condition_id,
        "title": market.question,
        "slug": market.slug,
        "event_slug": market.event or market.slug,
        "outcome": OUTCOMES[outcome] if market.labelled else "",
        "outcome_index": outcome if market.labelled else UNLABELLED,
    }


def paged(state: State, request: Request, rows: Sequence[Any]) -> tuple[list[Any], str | None]:
    """`limit` counts on the first page only: a cursor carries its page's size."""
    if "offset" in request.query or int(request.get("limit", "1")) > MOST_ROWS:
        raise ApiError(400, f"page with cursor, and a limit of at most {MOST_ROWS}")
    kept, _, cursor = request.get("cursor").partition(".")
    size = min(int(kept or request.get("limit", "100")), state.page_size)
    data, following = page(rows, cursor, size)
    return data, following and f"{size}.{following}"


def listing(state: State, request: Request, rows: Sequence[Any]) -> dict[str, Any]:
    data, cursor = paged(state, request, rows)
    return {"data": data, "pagination": {"has_more": cursor is not None, "next_cursor": cursor}}
