"""What sellers, Polymarket and Circle send."""

import json
from base64 import b64encode
from types import SimpleNamespace

import httpx
from pydantic import ValidationError

from planner.values import adapter
from planner.venues.cctp.iris import Iris
from planner.venues.polymarket.api.gamma import Market
from planner.venues.polymarket.build.book import read_book, read_fee
from planner.venues.polymarket.watches.feed import PriceFeed
from planner.venues.x402.authorization import domain_of
from planner.venues.x402.delivery import stored_form
from planner.venues.x402.offers import choose, offers_in, payment_header
from planner.venues.x402.seller import Reply
from planner.venues.x402.settings import Source
from tests.faults.parsers.target import fuzz
from tests.faults.parsers.typed import BASE, OTHER, run

# A service's reply that does not fit its record is refused as "no usable answer".
UNUSABLE = (ValidationError,)
SOURCE = Source(
    url="http://127.0.0.1/ask?key=s3cr3t-k3y", price_cap_usd=1, network="base", payee=OTHER
)
DOMAIN = domain_of(BASE.id, BASE.usdc.address, "USD Coin", "2")
_TERMS = {
    "scheme": "exact",
    "asset": BASE.usdc.address,
    "payTo": OTHER,
    "extra": {"name": "USD Coin", "version": "2"},
}
OFFERS = (
    {"x402Version": 2, "accepts": [_TERMS | {"network": "eip155:8453", "amount": "1000"}]},
    {
        "x402Version": 1,
        "accepts": [_TERMS | {"network": "base", "maxAmountRequired": "1000"}],
        "error": "pay",
    },
)


def _reply(status, header=b"", body=b""):
    headers = httpx.Headers([(b"payment-required", header)])
    return Reply(status, headers, body, cut=False, broken=False)


def _paid(reply):
    if offers := offers_in(reply):
        offer = choose(offers, SOURCE, BASE, BASE.usdc, DOMAIN.domain_separator)
        return payment_header(offer.acceptance, DOMAIN, "0x")
    return None


def _json(document):
    return json.dumps(document).encode()


fuzz("x402 offers", *OFFERS, share=2)(lambda offers: _paid(_reply(402, body=_json(offers))))
fuzz("x402 headers", b64encode(_json(OFFERS[0])))(lambda header: _paid(_reply(402, header)))
fuzz("x402 answers", b'{"sky": "clear", "key": "s3cr3t-k3y"}', _json(OFFERS[1]), share=0.3)(
    lambda body: [
        stored_form(_reply(it, body=body), SOURCE, ["0xabc"]).model_dump_json() for it in (200, 402)
    ]
)

_LEVELS = [{"price": "0.48", "size": "30"}, {"price": 0.5, "size": 2}]
_BEST = {"asset_id": "7", "best_bid": "0.4", "best_ask": "0.6"}
FRAMES = (
    [{"event_type": "book", "asset_id": "7", "bids": _LEVELS, "asks": _LEVELS}],
    {"event_type": "price_change", "price_changes": [_BEST]},
    {"event_type": "best_bid_ask", **_BEST},
    {"event_type": "market_resolved", "market": "0xab"},
)


@fuzz("Polymarket's frames as text", *map(json.dumps, FRAMES), hard=["[" * 5_000])
def _heard(frame):
    feed = PriceFeed()
    feed._wanted = {"7": "0xab"}
    # On the wire it is UTF-8.
    feed._hear(frame.encode("utf-8", "surrogatepass"))
    return feed.quote("7")


fuzz("Polymarket's frames", *FRAMES, hard=[FRAMES[2] | {"best_bid": "1e999999999"}])(
    lambda frame: _heard(json.dumps(frame))
)


def _answering(document):
    """A node whose every service says this."""

    async def ask(_name, shape, *_, **__):
        return adapter(shape).validate_json(_json(document))

    return SimpleNamespace(chain=BASE, services=SimpleNamespace(ask=ask))


@fuzz(
    "Polymarket's books",
    {"bids": _LEVELS, "asks": _LEVELS, "tick_size": "0.01", "min_order_size": "5"},
    refusals=UNUSABLE,
)
def _book(reply):
    return run(read_book(_answering(reply), "7")).midpoint


_MARKET = {"id": "5", "version": "v1", "outcomes": '["Yes","No"]', "outcomePrices": '["0.5","0.5"]'}
_MARKET |= {"clobTokenIds": '["7","8"]', "endDate": "2026-05-01T00:00:00Z", "volume24hr": 1.5}
_MARKET |= {"feeSchedule": {"rate": 0.05, "exponent": 1}}


@fuzz(
    "Polymarket's markets",
    _MARKET,
    refusals=UNUSABLE,
    hard=[_MARKET | {"feeSchedule": {"rate": "1e-9999999"}}],
)
def _market(reply):
    market = Market.model_validate_json(_json(reply))
    return run(read_fee(_answering({"fd": {"r": 0.05, "e": 1}}), market)).on(10**6, 500_000)


_FEE = {"finalityThreshold": 1000, "minimumFee": 1.3, "forwardFee": {"high": 209_052}}


@fuzz(
    "Circle's fees",
    [_FEE],
    refusals=UNUSABLE,
    hard=[[_FEE | {"minimumFee": it}] for it in ("1e-9999999", "0e-9999999")],
)
def _fees(reply):
    return run(Iris(lambda: 0).fees_by_speed(_answering(reply), 3, forwarded=True))
