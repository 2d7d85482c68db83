"""The market websocket. It follows the stand-in's books, and tells each client what changes."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from http import HTTPStatus
from typing import Any, Literal

from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from sandbox.polymarket.markets import OUTCOMES, text, whole
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError

PATH = "/ws/market"
TICK_SECONDS = 0.05

Mishap = Literal[
    "down",  # clients are dropped, and new ones refused
    "dead",  # connections stay open, and nothing at all is sent
    "silent",  # PING is answered, and no event is sent
]
# Shares, by side and price.
Offers = dict[tuple[str, Decimal], int]


class Stream:
    def __init__(self, state: State) -> None:
        self._state = state
        self.clients: set[ServerConnection] = set()
        self.reset()

    def reset(self) -> None:
        self.mishap: Mishap | None = None
        # A client that sends no PING for so long is dropped.
        self.patience_seconds = 15.0
        # How many have connected, and every frame that they sent.
        self.connections = 0
        self.heard: list[str] = []

    def admit(self, client: ServerConnection, request: Request) -> Response | None:
        if request.path != PATH:
            return client.respond(HTTPStatus.NOT_FOUND, "not found")
        down = self.mishap == "down"
        return client.respond(HTTPStatus.SERVICE_UNAVAILABLE, "unavailable") if down else None

    def attend(self, client: ServerConnection) -> None:
        self.connections += 1
        self.clients.add(client)
        session, pinged = _Session(self._state), time.monotonic()
        with suppress(ConnectionClosed):
            while self.mishap != "down" and time.monotonic() - pinged < self.patience_seconds:
                replies = []
                with suppress(TimeoutError):
                    self.heard.append(frame := str(client.recv(TICK_SECONDS)))
                    if frame == "PING":
                        pinged, replies = time.monotonic(), ["PONG"]
                    elif not session.obey(frame):
                        replies = ["INVALID OPERATION"]
                if self.mishap is None:
                    replies += map(json.dumps, session.news())
                for reply in replies if self.mishap != "dead" else ():
                    client.send(reply)
        self.clients.discard(client)


class _Session:
    def __init__(self, state: State) -> None:
        self._state, self._opened, self._custom = state, False, False
        # What the client last heard of each asset. None before its first book.
        self._known: dict[str, Offers | None] = {}

    def obey(self, frame: str) -> bool:
        try:
            asked = json.loads(frame)
            ids = [each for each in asked["assets_ids"] if each.isdecimal()]
        except (ValueError, TypeError, KeyError, AttributeError):
            return False
        operation = asked.get("operation")
        if not self._opened:
            self._opened = asked.get("type") == "market"
            self._custom = asked.get("custom_feature_enabled") is True
            operation = "subscribe" if self._opened else None
        if operation == "subscribe":
            self._known |= dict.fromkeys(ids)
        elif operation == "unsubscribe":
            self._known = {key: it for key, it in self._known.items() if key not in ids}
        return operation in ("subscribe", "unsubscribe")

    def news(self) -> list[Any]:
        """Books come together in an array, and every other event by itself."""
        events = []
        with self._state.lock:
            for asset in list(self._known):
                with suppress(ApiError):
                    events += self._events(asset)
        books = [each for each in events if each["event_type"] == "book"]
        return [books] * bool(books) + [each for each in events if each not in books]

    def _events(self, asset: str) -> list[dict[str, Any]]:
        market, outcome = self._state.outcome_of(asset)
        about = {"market": market.condition_id, "timestamp": str(self._state.api_time() * 1000)}
        if market.payouts:
            del self._known[asset]
            won = market.payouts.index(max(market.payouts))
            winner = {"winning_asset_id": str(market.token_ids[won])}
            winner |= {"winning_outcome": OUTCOMES[won], "event_type": "market_resolved"}
            return [about | winner] * self._custom
        now = {
            (side, price): size
            for side in ("BUY", "SELL")
            for price, size in reversed(market.offers(outcome, asks=side == "SELL"))
        }
        before, self._known[asset] = self._known[asset], now

        def level(key: tuple[str, Decimal]) -> dict[str, str]:
            return {"price": text(key[1]), "size": text(whole(now.get(key, 0)))}

        if before is None:
            bids, asks = ([level(it) for it in now if it[0] == side] for side in ("BUY", "SELL"))
            return [{"event_type": "book", "asset_id": asset, "bids": bids, "asks": asks, **about}]
        bid, ask = (market.best(outcome, asks=asks) for asks in (False, True))
        best = {"asset_id": asset, "best_bid": text(bid), "best_ask": text(ask)}
        changed = [key for key in before | now if before.get(key) != now.get(key)]
        if not changed:
            return []
        changes = [level(key) | best | {"side": key[0]} for key in changed]
        custom = {"event_type": "best_bid_ask", "spread": text(ask - bid), **best, **about}
        usual = {"event_type": "price_change", "price_changes": changes, **about}
        return [usual, custom] if self._custom else [usual]


@contextmanager
def open_stream(state: State) -> Iterator[Stream]:
    stream = Stream(state)
    with serve(
        stream.attend, "127.0.0.1", 0, process_request=stream.admit, ping_interval=None
    ) as server:
        state.stream_url = f"http://127.0.0.1:{server.socket.getsockname()[1]}{PATH}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield stream
        finally:
            stream.mishap = "down"
