"""Gamma, the catalogue of markets."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any

from eth_utils.address import to_checksum_address

from sandbox.polymarket.markets import OUTCOMES, TAGS, Market, text
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError, Request, page

MOST_ROWS = 100
ORDERS = ("id", "volume24hr", "volumeNum", "liquidityNum", "endDate")


def search(state: State, request: Request) -> Any:
    words = request.need("q").lower().split()
    found = [
        market
        for market in state.markets.values()
        if all(word in f"{market.question} {market.slug} {market.tag}".lower() for word in words)
        and not (market.payouts and request.get("events_status") == "active")
    ]
    size = min(int(request.get("limit_per_type", "10")), state.page_size)
    end = int(request.get("page", "1")) * size
    events = [_event(state, market) for market in found[end - size : end]]
    pagination = {"hasMore": end < len(found), "totalResults": len(found)}
    # With no match the key is left out, as it may be by the real service.
    return {**({"events": events} if events else {}), "tags": [], "profiles": []} | {
        "pagination": pagination
    }


def keyset(state: State, request: Request, kind: str) -> Any:
    order, size = request.get("order", "id"), int(request.get("limit", "20"))
    if order not in ORDERS or size > MOST_ROWS:
        raise ApiError(422, "invalid order or limit")
    found = [market for market in state.markets.values() if _is_wanted(state, request, market)]
    descending = request.get("ascending", "true") == "false"
    found.sort(key=lambda market: _row(state, market)[order], reverse=descending)
    markets, cursor = page(found, request.get("after_cursor"), min(size, state.page_size))
    describe = _row if kind == "markets" else _event
    rows = [describe(state, market) for market in markets]
    return {kind: rows, **({"next_cursor": cursor} if cursor else {})}


def market_by(state: State, _: Request, field: str | None, value: str) -> Any:
    for market in state.markets.values():
        if value == (market.slug if field else str(market.id)):
            return _row(state, market)
    raise ApiError(404, f"{'slug' if field else 'id'} not found")


def event_by_slug(state: State, _: Request, slug: str) -> Any:
    markets = [each for each in state.markets.values() if (each.event or each.slug) == slug]
    if not markets:
        raise ApiError(404, "slug not found")
    return _event(state, markets[0]) | {"markets": [_row(state, each) for each in markets]}


def tag(_state: State, _request: Request, slug: str) -> Any:
    if slug not in TAGS:
        raise ApiError(404, "slug not found")
    return _tag(slug)


def profile(state: State, request: Request) -> Any:
    contracts, owner = state.contracts, to_checksum_address(request.need("address"))
    for wallet in (contracts.wallet_of(owner), contracts.safe_of(owner)):
        if contracts.has_code(wallet):
            return {"proxyWallet": wallet.lower()}
    raise ApiError(404, "profile not found")


def _is_wanted(state: State, request: Request, market: Market) -> bool:
    ends = _end(state, market)
    earliest, latest = request.get("end_date_min"), request.get("end_date_max")
    return (
        (request.get("closed", "false") == "true") == bool(market.payouts)
        and request.allows("id", market.id)
        and request.allows("slug", market.slug)
        and request.allows("condition_ids", market.condition_id)
        and request.allows("clob_token_ids", *market.ctf_ids)
        and request.allows("position_ids", *_position_ids(market))
        and request.allows("version", market.version)
        and request.allows("tag_id", TAGS[market.tag])
        and (not earliest or ends.timestamp() >= datetime.fromisoformat(earliest).timestamp())
        and (not latest or ends.timestamp() <= datetime.fromisoformat(latest).timestamp())
    )


def _position_ids(market: Market) -> list[str]:
    return [str(token) for token in market.token_ids] if market.version == "v2" else []


def _end(state: State, market: Market) -> datetime:
    return datetime.fromtimestamp(state.opened_at, UTC) + timedelta(days=market.days_left)


def _tag(slug: str) -> dict[str, str]:
    return {"id": str(TAGS[slug]), "slug": slug, "label": slug.title()}


def _event(state: State, market: Market) -> dict[str, Any]:
    row = _row(state, market)
    shared = {name: row[name] for name in ("active", "closed", "endDate", "volume24hr")}
    shared["slug"] = market.event or market.slug
    event = {"id": str(market.id + 9000), "title": market.question, **shared}
    return event | {"tags": [_tag(market.tag)], "markets": [row]}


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
