"""The CLOB's public routes."""

from typing import Any

from eth_utils.crypto import keccak
from pydantic import TypeAdapter

from sandbox.polymarket.markets import OUTCOMES, Market, text, whole
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError, Request

TOKENS = TypeAdapter(list[dict[str, str]])


def book(state: State, request: Request) -> Any:
    return _book(state, *_trading(state, request), state.chain.now())


def many_books(state: State, request: Request) -> Any:
    """In no promised order, and without those that have no book."""
    wanted, now = (
        {it.get("token_id") for it in TOKENS.validate_json(request.body)},
        state.chain.now(),
    )
    return [
        _book(state, market, outcome, now)
        for market in reversed(state.markets.values())
        for outcome, token_id in enumerate(market.token_ids)
        if str(token_id) in wanted and not market.payouts
    ]


def _book(state: State, market: Market, outcome: int, now: int) -> dict[str, Any]:
    sides = {
        name: [
            {"price": text(price), "size": text(whole(size))}
            for price, size in reversed(market.offers(outcome, asks=name == "asks"))
        ]
        for name in ("bids", "asks")
    }
    return {
        "market": market.condition_id,
        "asset_id": str(market.token_ids[outcome]),
        "timestamp": str(now * 1000),
        **sides,
        "min_order_size": str(market.min_size),
        "tick_size": text(market.tick),
        "neg_risk": market.neg_risk,
        "last_trade_price": text(market.best(outcome, asks=False)),
        "hash": "" if state.nex else keccak(text=str(sides)).hex()[:40],
    }


def price(state: State, request: Request) -> Any:
    market, outcome = _trading(state, request)
    return {"price": text(market.best(outcome, asks=request.need("side") == "SELL"))}


def midpoint(state: State, request: Request) -> Any:
    market, outcome = _trading(state, request)
    return {"mid": text(market.price(outcome))}


def spread(state: State, request: Request) -> Any:
    market, outcome = _trading(state, request)
    return {"spread": text(market.best(outcome, asks=True) - market.best(outcome, asks=False))}


def tick_size(state: State, request: Request) -> Any:
    return {"minimum_tick_size": float(_trading(state, request)[0].tick)}


def market_by_token(state: State, _: Request, token_id: str) -> Any:
    return {"condition_id": state.outcome_of(token_id)[0].condition_id}


def market_terms(state: State, _: Request, condition_id: str) -> Any:
    for market in state.markets.values():
        if market.condition_id == condition_id.lower():
            tokens = zip(market.token_ids, OUTCOMES, strict=True)
            fee = {"r": float(market.fee_rate), "e": market.fee_exponent}
            return {
                "t": [{"t": str(token), "o": name} for token, name in tokens],
                "mts": float(market.tick),
                **({"nr": True} if market.neg_risk else {}),
                **({"fd": fee} if market.fee_rate else {}),
            }
    raise ApiError(404, "market not found")


def _trading(state: State, request: Request) -> tuple[Market, int]:
    market, outcome = state.outcome_of(request.need("token_id"))
    if market.payouts:
        raise ApiError(404, "No orderbook exists for the requested token id")
    return market, outcome
