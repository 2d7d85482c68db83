"""The Data API's routes that add wallets up: leaderboards, totals and holders."""

from decimal import Decimal
from typing import Any

from eth_utils.address import to_checksum_address

from sandbox.polymarket.data import DAY, every_position, fills_of, ids_in, listing, paged
from sandbox.polymarket.markets import TAGS, whole
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError, Request

DAYS = {"day": 1, "week": 7, "month": 30, "all": 10**5}


def leaderboard(state: State, request: Request) -> Any:
    period, category = request.one_of("time_period", *DAYS), request.get("category", "overall")
    by = request.one_of("sort_by", "PNL", "VOLUME").lower()
    if category not in ("overall", *TAGS):
        raise ApiError(400, "invalid category")
    since = state.api_time() - DAYS[period] * DAY
    slugs = {it.slug for it in state.markets.values() if category in ("overall", it.tag)}
    rows: list[dict[str, Any]] = []
    for wallet, trader in state.crowd.items():
        if fills := [it for it in trader.fills if it.time >= since and it.market.slug in slugs]:
            traded = {it.market.slug for it in fills}
            held = [it for it in every_position(state, wallet) if it["slug"] in traded]
            row = {
                "user_id": wallet.lower(),
                "pnl": _sum(held, "realized_pnl" if period == "all" else "total_pnl"),
                "volume": float(whole(sum(it.shares for it in fills))),
            }
            rows.append(row | {"user_name": trader.name, "x_username": "", "verified": False})
    rows.sort(key=lambda it: -it[by])
    ranked = [it | {"rank": 1 + sum(other[by] > it[by] for other in rows)} for it in rows]
    reply = listing(state, request, ranked)
    if request.get("cursor") and reply["data"]:
        # The board moves between pages, so that a row comes again.
        reply["data"].insert(0, ranked[ranked.index(reply["data"][0]) - 1])
    return reply


def user_stats(state: State, request: Request) -> Any:
    wallet = to_checksum_address(request.need("user"))
    if not (fills := fills_of(state, wallet)):
        return {"data": None}
    held = every_position(state, wallet)
    realized = _sum(held, "realized_pnl")
    point = {
        "timestamp": state.api_time(),
        "source_block": 1,
        **dict.fromkeys(("realized_pnl", "realized_market_pnl"), realized),
        **dict.fromkeys(("realized_lp_pnl", "realized_combo_pnl"), 0),
        "unrealized_pnl": None,
        "fees_paid": float(whole(sum(it.fee for it in fills))),
        **user_volume(state, request)["data"],
    }
    stats = {
        "proxy_wallet": wallet.lower(),
        "trades": len({it.market.slug for it in fills}),
        "biggest_win": max([0, *(it["realized_pnl"] for it in held)]),
        "views": 0,
        "join_date": fills[0].time,
    }
    return {"data": stats | {"all_time_pnl": point}}


def user_volume(state: State, request: Request) -> Any:
    start = int(request.get("start", "0")) // DAY * DAY
    every = fills_of(state, to_checksum_address(request.need("user")))
    fills = [it for it in every if it.time >= start]
    shares, cash = sum(it.shares for it in fills), sum(it.cash for it in fills)
    volumes = {"volume": float(whole(shares)), "volume_usdc": float(whole(cash))}
    return {"data": volumes | {"trade_count": len(fills)}}


def holders(state: State, request: Request) -> Any:
    """`limit` is for each outcome."""
    conditions, with_pnl = ids_in(request), request.get("include_pnl") == "true"
    if with_pnl and (len(conditions) != 1 or int(request.get("limit", "0")) > 100):
        raise ApiError(400, "include_pnl takes one market, and a limit of at most 100")
    more = ("avg_price", "current_value", "total_pnl") if with_pnl else ()
    tokens: dict[str, list[dict[str, Any]]] = {}
    for wallet, trader in state.crowd.items():
        for it in every_position(state, wallet):
            if it["condition_id"] in conditions and it["current_size"]:
                row = {
                    name: it[name] for name in ("proxy_wallet", "token_id", "outcome_index", *more)
                }
                row |= {"amount": it["current_size"], "name": trader.name, "verified": False}
                tokens.setdefault(it["token_id"], []).append(
                    row | {"display_username_public": True}
                )
    groups, cursor = [], None
    for token_id, rows in tokens.items():
        shown, following = paged(state, request, sorted(rows, key=lambda it: -it["amount"]))
        groups.append({"token_id": token_id, "holders": shown})
        cursor = cursor or following
    return {"data": groups, "pagination": {"has_more": bool(cursor), "next_cursor": cursor}}


def _sum(rows: list[dict[str, Any]], name: str) -> float:
    return float(sum(Decimal(str(it[name])) for it in rows))
