"""The websocket's client, against the stand-in."""

import asyncio
import json
from contextlib import closing, suppress

import pytest
from pydantic import HttpUrl

from planner.venues.polymarket.watches import connecting, feed
from planner.venues.polymarket.watches.price_rules import Quote
from tests.planner.venues.polymarket.watching import until


async def test_it_subscribes_pings_and_reconnects(polymarket, market_world, monkeypatch):
    quick = {"PING": 0.1, "DEAD": 1, "FIRST_RETRY": 0.05, "TICK": 0.05}
    for name, seconds in quick.items():
        monkeypatch.setattr(feed, f"{name}_SECONDS", seconds)
    levers, stream, prices = polymarket.levers, market_world.stream, feed.PriceFeed()
    stream.reset()
    rain, cup = (
        {str(it.token_ids[0]): it.condition_id} for it in map(levers.markets.get, ("rain", "cup"))
    )
    [rain_id], [cup_id], url = rain, cup, HttpUrl(levers.stream_url)
    try:
        await prices.follow(url, rain)
        assert await until(lambda: prices.quote(rain_id)) == Quote(500_000, 520_000)
        first = {"type": "market", "assets_ids": [rain_id], "custom_feature_enabled": True}
        assert json.loads(stream.heard[0]) == first
        levers.set_book("rain", bids=[])
        await until(lambda: prices.quote(rain_id) == Quote(None, 520_000))

        await prices.follow(url, cup)
        assert await until(lambda: prices.quote(cup_id)) == Quote(300_000, 310_000)
        assert prices.quote(rain_id) is None
        await until(lambda: "PING" in stream.heard)
        for mishap in ("dead", "down"):
            stream.mishap = mishap
            await until(lambda: prices.quote(cup_id) is None)
            stream.mishap = None
            await until(lambda: prices.quote(cup_id))
        await asyncio.to_thread(levers.resolve, "cup", "Yes")
        await until(lambda: prices.quote(cup_id) == Quote())
    finally:
        await prices.aclose()
        stream.reset()


async def test_it_takes_the_users_proxy_and_never_goes_around_it(polymarket, monkeypatch):
    port, asked = HttpUrl(polymarket.levers.stream_url).port, []

    async def pipe(reader, writer):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(4096):
                writer.write(data)

    async def tunnel(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).split()[:2])
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    # Only the proxy knows this name.
    address = "http://stream.invalid/ws/market"
    async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as proxy:
        monkeypatch.setenv("no_proxy", "other.invalid")
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        async with connecting.open_socket(address) as socket:
            await socket.send("PING")
            assert (await socket.recv(), asked) == ("PONG", [[b"CONNECT", b"stream.invalid:80"]])
    monkeypatch.setenv("http_proxy", "ftp://127.0.0.1")
    with pytest.raises(ConnectionError, match="malformed"):
        connecting.open_socket(address)
