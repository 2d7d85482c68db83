"""Gamma, the catalogue of markets."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any

from eth_utils.address import to_checksum_address

from sandbox.polymarket.markets import LEAGUES, OUTCOMES, TAGS, Market, text
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError, Request, page

MOST_ROWS = 100
ORDERS = ("id", "volume24hr", "volume1wk", "volume1mo", "endDate")
OWN_ORDERS = {"markets": ("volumeNum", "liquidityNum"), "events": ("volume",)}


def search(state: State, request: Request) -> Any:
    words = request.need("q").lower().split()
    matching = [
        market
        for market in state.markets.values()
        if all(word in f"{market.question} {market.slug} {market.tag}".lower() for word in words)
        and not (market.payouts and request.get("events_status") == "active")
    ]
    found = _events(state, matching)
    size = min(int(request.get("limit_per_type", "10")), state.page_size)
    end = int(request.get("page", "1")) * size
    events = found[end - size : end]
    pagination = {"hasMore": end < len(found), "totalResults": len(found)}
    # With no match the key is left out, as it may be by the real service.
    return {**({"events": events} if events else {}), "tags": [], "profiles": []} | {
        "pagination": pagination
    }


def keyset(state: State, request: Request, kind: str) -> Any:
    order, size = request.get("order", "id"), int(request.get("limit", "20"))
    if order not in (*ORDERS, *OWN_ORDERS[kind]) or size > MOST_ROWS:
        raise ApiError(422, "invalid order or limit")
    found = [market for market in state.markets.values() if _is_wanted(state, request, market)]
    descending = request.get("ascending", "true") == "false"
    every = [_row(state, it) for it in found] if kind == "markets" else _events(state, found)
    every.sort(key=lambda row: row[order], reverse=descending)
    rows, cursor = page(every, request.get("after_cursor"), min(size, state.page_size))
    return {kind: rows, **({"next_cursor": cursor} if cursor else {})}


def market_by(state: State, _: Request, field: str | None, value: str) -> Any:
    for market in state.markets.values():
        if value == (market.slug if field else str(market.id)):
            return _row(state, market)
    raise ApiError(404, f"{'slug' if field else 'id'} not found")


def event_by(state: State, _: Request, field: str | None, value: str) -> Any:
    for event in _events(state, list(state.markets.values())):
        if value == event["slug" if field else "id"]:
            return event
    raise ApiError(404, f"{'slug' if field else 'id'} not found")


def tags_of(state: State, _: Request, market_id: str) -> Any:
    return [_tag(it.tag) for it in state.markets.values() if str(it.id) == market_id]


def sports(_state: State, _request: Request) -> Any:
    blank = dict.fromkeys(("image", "resolution", "ordering"), "")
    return [
        {"id": number, "sport": league, "tags": str(TAGS["sports"]), "series": str(series), **blank}
        for number, (league, series) in enumerate(LEAGUES.items(), 1)
    ]


def tag(_state: State, _request: Request, slug: str) -> Any:
    if slug not in TAGS:
        raise ApiError(404, "slug not found")
    return _tag(slug)


def profile(state: State, request: Request) -> Any:
    contracts, owner = state.contracts, to_checksum_address(request.need("address"))
    if owner in state.crowd:
        return {"proxyWallet": owner.lower(), "name": state.crowd[owner].name}
    for wallet in (contracts.wallet_of(owner), contracts.safe_of(owner)):
        if contracts.has_code(wallet):
            return {"proxyWallet": wallet.lower()}
    raise ApiError(404, "profile not found")


def _is_wanted(state: State, request: Request, market: Market) -> bool:
    return (
        (request.get("closed", "false") == "true") == bool(market.payouts)
        and request.allows("id", market.id)
        and request.allows("slug", market.slug)
        and request.allows("condition_ids", market.condition_id)
        and request.allows("clob_token_ids", *market.ctf_ids)
        and request.allows("position_ids", *_position_ids(market))
        and market.version in request.query.get("version", ["v1"])
        and request.allows("series_id", LEAGUES.get(market.league or ""))
        and request.allows("tag_id", TAGS[market.tag])
        and _is_within(request, "end_date", _end(state, market).timestamp())
        and _is_within(request, "start_time", market.starts_at)
    )


def _is_within(request: Request, name: str, moment: float | None) -> bool:
    earliest, latest = (
        datetime.fromisoformat(it).timestamp() if (it := request.get(f"{name}_{end}")) else None
        for end in ("min", "max")
    )
    if moment is None:
        return not (earliest or latest)
    return (earliest or moment) <= moment <= (latest or moment)


def _position_ids(market: Market) -> list[str]:
    return [str(token) for token in market.token_ids] if market.version == "v2" else []


def _end(state: State, market: Market) -> datetime:
    return datetime.fromtimestamp(state.opened_at, UTC) + timedelta(days=market.days_left)


def _tag(slug: str) -> dict[str, str]:
    return {"id": str(TAGS[slug]), "slug": slug, "label": slug.title()}


def _events(state: State, markets: list[Market]) -> list[dict[str, Any]]:
    """The events that hold these markets, each with all of its own."""
    groups: dict[str, list[Market]] = {it.event or it.slug: [] for it in markets}
    for market in state.markets.values():
        groups.get(market.event or market.slug, []).append(market)
    return [_event(state, slug, group) for slug, group in groups.items()]


def _event(state: State, slug: str, markets: list[Market]) -> dict[str, Any]:
    first, rows = markets[0], [_row(state, it) for it in markets]
    event = {
        "id": str(first.id + 9000),
        "slug": slug,
        "title": slug.title() if first.event else first.question,
        "active": True,
        "closed": all(it.payouts for it in markets),
        "endDate": rows[0]["endDate"],
        "negRisk": first.neg_risk,
        "negRiskAugmented": first.augmented,
        "volume": sum(it["volumeNum"] for it in rows),
        **{name: sum(it[name] for it in rows) for name in ("volume24hr", "volume1wk", "volume1mo")},
    }
    if first.starts_at:
        event["startTime"] = f"{datetime.fromtimestamp(first.starts_at, UTC):%Y-%m-%dT%H:%M:%SZ}"
    return event | {"tags": [_tag(first.tag)], "markets": rows}


def _row(state: State, market: Market) -> dict[str, Any]:
    closed = market.payouts is not None
    row = {
        "id": str(market.id),
        "version": market.version,
        "slug": market.slug,
        "question": market.question,
        "description": "A fictional market with play money. It resolves when the sandbox says so.",
        "conditionId": market.condition_id,
        "outcomes": json.dumps(OUTCOMES),
        "outcomePrices": json.dumps([text(market.price(outcome)) for outcome in (0, 1)]),
        # Filled on a v2 market too, where they are not the ids that trade.
        "clobTokenIds": json.dumps([str(token) for token in market.ctf_ids]),
        "positionIds": _position_ids(market),
        "active": True,
        "closed": closed,
        "acceptingOrders": not closed,
        "enableOrderBook": True,
        "negRisk": market.neg_risk,
        "endDate": f"{_end(state, market):%Y-%m-%dT%H:%M:%SZ}",
        "volume24hr": float(market.volume),
        "volume1wk": float(market.week_volume or market.volume * 5),
        "volume1mo": float(market.volume * 9),
        "oneWeekPriceChange": float(market.price(0) / 10),
        "events": [{"id": str(market.id + 9000), "slug": market.event or market.slug}],
        "volumeNum": float(market.volume * 12),
        "liquidityNum": float(market.liquidity),
        "orderMinSize": market.min_size,
        "orderPriceMinTickSize": float(market.tick),
        "secondsDelay": 0,
        "feesEnabled": bool(market.fee_rate),
    }
    for name, asks in (("bestBid", False), ("bestAsk", True)):
        if market.offers(0, asks=asks):
            row[name] = float(market.best(0, asks=asks))
    if market.fee_rate:
        rate = {"rate": float(market.fee_rate), "exponent": market.fee_exponent}
        row["feeSchedule"] = {**rate, "takerOnly": True, "rebateRate": 0.25}
    if closed:
        row["resolutionStatus" if market.version == "v2" else "umaResolutionStatus"] = "resolved"
    return row
