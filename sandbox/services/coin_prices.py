"""A stand-in for DefiLlama, whose prices are only near the times asked."""

import json
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from sandbox.chain import REWARD_USD, LocalChain

NAME = "coin_prices"
SAMPLE_SECONDS = 15 * 60
CURRENT, SOL = "/prices/current/", "coingecko:solana"


def answer(chain: LocalChain, method: str, route: str) -> tuple[HTTPStatus, Any]:
    url = urlsplit(route)
    if method == "GET" and url.path.startswith(CURRENT):
        return HTTPStatus.OK, _current(chain, unquote(url.path).removeprefix(CURRENT).split(","))
    if (method, url.path) != ("GET", "/batchHistorical"):
        return HTTPStatus.NOT_FOUND, {"error": "No such route."}
    known = chain.usd_prices | {chain.addresses.reward_token: float(REWARD_USD)}
    prices = {f"{chain.name}:{token}".lower(): usd for token, usd in known.items()}
    asked = json.loads(parse_qs(url.query).get("coins", [""])[0])
    # An unknown coin is left out.
    coins = {
        coin: {"prices": [_sample(at, prices[coin.lower()]) for at in times]}
        for coin, times in asked.items()
        if coin.lower() in prices
    }
    return HTTPStatus.OK, {"coins": coins}


def _current(chain: LocalChain, coins: list[str]) -> dict[str, Any]:
    services = chain.services
    quote = {
        "price": services.sol_usd,
        "symbol": "SOL",
        "timestamp": int(services.sol_clock()) - services.sol_price_age,
        "confidence": services.sol_confidence,
    }
    return {"coins": {SOL: quote} if SOL in coins and services.sol_usd is not None else {}}


def _sample(at: int, price: float) -> dict[str, float]:
    return {"timestamp": at - at % SAMPLE_SECONDS - 1, "price": price, "confidence": 0.99}
