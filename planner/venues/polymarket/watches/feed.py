"""Best prices from Polymarket's public websocket. It has none while it is not connected."""

import asyncio
import json
import logging
import random
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, HttpUrl
from pydantic_core import from_json

from planner.values import OrNone
from planner.venues.polymarket.api.replies import Millionths, Row, readable
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.watches.price_rules import Quote

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

logger = logging.getLogger(__name__)

PING_SECONDS, DEAD_SECONDS = 10.0, 30.0
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 1.0, 60.0
# How soon a new watch's outcome is subscribed to.
TICK_SECONDS = 0.5


class _Level(Row):
    price: Millionths
    size: Millionths


class _Best(Row):
    asset_id: str = ""
    best_bid: Annotated[Millionths | None, OrNone] = None
    best_ask: Annotated[Millionths | None, OrNone] = None


class _Event(_Best):
    event_type: str
    market: str = ""
    bids: list[_Level] = Field(default_factory=list)
    asks: list[_Level] = Field(default_factory=list)
    price_changes: list[_Best] = Field(default_factory=list)


class PriceFeed:
    def __init__(self) -> None:
        # Each outcome's token id, and its market's condition id.
        self._wanted: Mapping[str, str] = {}
        self._quotes: dict[str, Quote] = {}
        self._url: HttpUrl | None = None
        self._task: asyncio.Task[None] | None = None

    def quote(self, token_id: str) -> Quote | None:
        return self._quotes.get(token_id)

    async def follow(self, url: HttpUrl | None, outcomes: Mapping[str, str]) -> None:
        """Connects in the background, and stays so until it is closed."""
        if url != self._url:
            await self.aclose()
        self._wanted, self._url = outcomes, url
        if url and self._task is None:
            self._task = asyncio.create_task(self._stay_connected(str(url)))

    async def aclose(self) -> None:
        task, self._task = self._task, None
        if task:
            task.cancel()
            await asyncio.wait([task])

    async def _stay_connected(self, url: str) -> None:
        from planner.venues.polymarket.watches.connecting import open_socket

        pause = FIRST_RETRY_SECONDS
        while True:
            began = time.monotonic()
            try:
                async with open_socket(url) as socket:
                    await self._listen(socket)
            except Exception as error:
                # Whatever it was, polling takes over. Its text could hold a proxy's password.
                logger.debug("Polymarket's websocket is down: %s", type(error).__name__)
            if time.monotonic() - began > LAST_RETRY_SECONDS:
                pause = FIRST_RETRY_SECONDS
            await asyncio.sleep(pause * random.uniform(0.5, 1))  # noqa: S311
            pause = min(2 * pause, LAST_RETRY_SECONDS)

    async def _listen(self, socket: "ClientConnection") -> None:
        """Returns once PING has gone unanswered for too long."""
        subscribed = set(self._wanted)
        first = {"type": "market", "assets_ids": sorted(subscribed), "custom_feature_enabled": True}
        await socket.send(json.dumps(first))
        pinged = ponged = time.monotonic()
        try:
            while (now := time.monotonic()) - ponged < DEAD_SECONDS:
                if now - pinged >= PING_SECONDS:
                    await socket.send("PING")
                    pinged = now
                subscribed = await self._resubscribe(socket, subscribed)
                with suppress(TimeoutError):
                    async with asyncio.timeout(TICK_SECONDS):
                        frame = await socket.recv()
                    if frame == "PONG":
                        ponged = time.monotonic()
                    else:
                        self._hear(frame)
        finally:
            self._quotes = {}

    async def _resubscribe(self, socket: "ClientConnection", subscribed: set[str]) -> set[str]:
        wanted = set(self._wanted)
        changes = {"subscribe": wanted - subscribed, "unsubscribe": subscribed - wanted}
        for operation, ids in changes.items():
            if ids:
                self._quotes = {key: it for key, it in self._quotes.items() if key not in ids}
                await socket.send(json.dumps({"operation": operation, "assets_ids": sorted(ids)}))
        return wanted

    def _hear(self, frame: str | bytes) -> None:
        try:
            parsed = from_json(frame)
        except ValueError:
            return
        for event in readable(_Event, parsed if isinstance(parsed, list) else [parsed]):
            if event.event_type == "book":
                bid = max((it.price for it in event.bids if it.size), default=0)
                ask = min((it.price for it in event.asks if it.size), default=ONE)
                self._keep(event.asset_id, bid, ask)
            elif event.event_type in ("price_change", "best_bid_ask"):
                for each in event.price_changes or [event]:
                    self._keep(each.asset_id, each.best_bid, each.best_ask)
            elif event.event_type == "market_resolved":
                for token_id, condition_id in self._wanted.items():
                    if condition_id == event.market.lower().ljust(len(condition_id), "0"):
                        self._keep(token_id, 0, ONE)

    def _keep(self, token_id: str, bid: int | None, ask: int | None) -> None:
        if bid is None or ask is None:
            # The book has changed and the frame does not say to what, so polling must.
            self._quotes.pop(token_id, None)
        elif token_id in self._wanted:
            self._quotes[token_id] = Quote(*(it if 0 < it < ONE else None for it in (bid, ask)))
