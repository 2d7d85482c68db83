"""The research stand-ins: held to the makers' own models, and as awkward as the real routes."""

from decimal import Decimal

import httpx
import pytest

from planner.venues.polymarket.api import events, gamma, traders, trades
from sandbox.polymarket.sample_crowd import add_sample_crowd
from tests.support.polymarket_client import client_models


@pytest.fixture
def levers(polymarket):
    add_sample_crowd(polymarket.levers)
    return polymarket.levers


@pytest.fixture
def http(levers):
    with httpx.Client(base_url=levers.origin, trust_env=False, timeout=30) as client:
        yield client


def test_the_makers_models_and_ours_read_the_same_replies_alike(levers, http):
    """The client ships no example replies, so its models judge the stand-in's."""
    data, catalogue = client_models("data"), client_models("gamma")
    user, won = levers.trader("steady"), levers.markets["regatta-1"]

    def get(path, **query):
        reply = http.get(path, params=query).raise_for_status().json()
        return reply["data"] if path.startswith("/data") else reply

    def alike(rows, theirs, ours, *figures):
        assert rows
        for row in rows:
            makers, own = theirs.parse_response(row), ours.model_validate(row)
            for name in figures:
                assert getattr(makers, name) * 10**6 == getattr(own, name), name

    for status in ("OPEN", "REDEEMABLE", "CLOSED"):
        rows = get("/data/v2/positions", user=user, status=status)
        alike(rows, data.Position, traders.Bet, "total_pnl", "total_size", "avg_price")
    alike(get("/data/v2/trades", user=user), data.Trade, trades.Fill, "size", "price")
    alike(get("/data/v2/leaderboard"), data.TraderLeaderboardEntry, traders.Leader, "pnl", "volume")
    stats = get("/data/v2/user-stats", user=user)
    assert data.UserStats.parse_response(stats).traded_market_count == 9
    assert traders.Stats.model_validate(stats).markets == 9
    alike([stats["all_time_pnl"]], data.UserPnlPoint, traders.Totals, "fees_paid", "volume_usdc")
    assert data.UserVolume.parse_response(get("/data/v2/user-volume", user=user)).volume_usdc == 992
    rain = levers.markets["rain"].condition_id
    (group,) = get("/data/v2/holders", condition_id=rain, include_pnl="true")
    assert len(data.MetaHolder.parse_response(group).holders) == 2
    alike(group["holders"], data.Holder, traders.Holder, "amount", "total_pnl")
    (result,) = get("/data/v2/resolutions", condition_id=won.condition_id)
    assert data.Resolution.parse_response(result).payouts == (1, 0)
    (point,) = get("/data/v2/prices-history", token_id=str(won.token_ids[1]), as_of=2**32)
    assert data.PriceHistoryPoint.parse_response(point).price == Decimal("0.49")

    levers.markets["cup"].starts_at = 1_800_000_000
    cup = get("/gamma/events/slug/cup")
    makers, own = catalogue.Event.parse_response(cup), events.Event.model_validate(cup)
    assert makers.schedule.start_time == own.start_time is not None
    assert makers.trading.neg_risk_augmented is own.neg_risk_augmented is False
    row = cup["markets"][0]
    week = catalogue.Market.parse_response(row).metrics.volume_1wk
    assert week * 10**6 == gamma.Market.model_validate(row).volume_week
    assert catalogue.SportsMetadata.parse_response(get("/gamma/sports")[0]).sport == "wta"
    token = str(levers.markets["rain"].token_ids[0])
    (book,) = http.post("/clob/books", json=[{"token_id": token}, {"token_id": "7"}]).json()
    assert client_models("clob.order_book").OrderBook.parse_response(book).asset_id == token


def test_it_pages_sorts_defaults_and_limits_as_the_real_one(levers, http):
    user = levers.trade("flattered", "cup", "Yes", 10, "0.3", maker=True)
    levers.trade("flattered", "regatta-8", "No", 200, "0.1", side="sell")

    def get(path, **query):
        return http.get(f"/data/v2/{path}", params={"user": user, **query})

    def slugs(path, **query):
        return [it["slug"] for it in get(path, **query).json()["data"]]

    assert slugs("positions", status="CLOSED")[-1] == "regatta-8"
    assert slugs("positions", status="CLOSED", sort_by="TIMESTAMP")[0] == "regatta-8"
    lost = get("positions", status="REDEEMABLE_LOST").json()["data"]
    assert [it["status"] for it in lost] == ["REDEEMABLE"] * 4
    assert len(slugs("positions")) == 5
    assert ("cup" in slugs("trades"), "cup" in slugs("trades", taker_only="false")) == (False, True)
    cursor = get("trades", limit=2).json()["pagination"]["next_cursor"]
    assert slugs("trades", cursor=cursor, limit=50) == slugs("trades")[2:4]
    for refused in ({"offset": 2}, {"limit": 1001}, {"status": "CLOSED", "include_archived": True}):
        assert get("positions", **refused).status_code == 400
    assert "sightings" not in [
        it["slug"]
        for it in http.get("/gamma/events/keyset", params={"slug": "comet"}).json()["events"]
    ]

    levers.use_up_limit("data", "/v2/trades", left=1)
    assert get("trades").is_success
    limited = get("trades")
    assert (limited.status_code, limited.json()["retryable"]) == (429, True)
    assert 0 < int(limited.headers["retry-after"]) <= 10
    assert get("positions").is_success
    levers.blocked.add("data")
    assert get("positions").text.startswith("<!DOCTYPE html><title>429")
