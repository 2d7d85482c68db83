"""Everything that the stand-in APIs know, with the switches that change how they behave."""

import threading
import time
from collections import defaultdict, deque
from typing import Any, Literal

from sandbox.polymarket.contracts import Contracts
from sandbox.polymarket.crowd import Trader
from sandbox.polymarket.markets import Market, opening_markets
from sandbox.polymarket.records import Credentials, Order, Relayed, Trade
from sandbox.polymarket.wire import ApiError

SERVICES = ("gamma", "clob", "data", "relayer", "geoblock")

OrderMishap = Literal[
    "refused",  # 200 with an errorMsg, and not taken
    "reply_dropped",  # taken, then the connection is closed
    "reply_504",  # taken, then a gateway time-out in HTML
    "lost",  # the connection is closed before it is taken
    "phantom",  # its trade is CONFIRMED under a made-up hash, and is not on chain
    "failed",  # its trade is FAILED, and is not on chain
    "unmined",  # its trade stays MATCHED, and is not on chain
]
Restriction = Literal["post_only", "cancel_only", "disabled"]
BatchMishap = Literal["held", "failed", "reply_dropped", "lost"]


class State:
    def __init__(self, contracts: Contracts) -> None:
        self.contracts, self.chain, self.at = contracts, contracts.chain, contracts.at
        self.origin = self.stream_url = ""
        # Held for the whole of each request, and by each lever that sends a transaction.
        self.lock = threading.RLock()
        self.reset()

    def reset(self) -> None:
        """Forget everything. The chain is for the caller to put back."""
        with self.lock:
            self.markets = opening_markets()
            self.opened_at = self.chain.now()
            self.orders: dict[str, Order] = {}
            self.trades: list[Trade] = []
            # By address.
            self.crowd: dict[str, Trader] = {}
            self.relayed: dict[str, Relayed] = {}
            self.credentials: list[Credentials] = []
            # The JSON bodies of every POST /order and every POST /submit, taken or not.
            self.posted: list[Any] = []
            self.submitted: list[Any] = []
            # Each request's service, method and path.
            self.requests: list[tuple[str, str, str]] = []
            # When each rate limit was last counted against, by service and start of path.
            self.request_times: dict[tuple[str, str], deque[float]] = defaultdict(deque)

            # Which of SERVICES answer 503, and which answer 200 with nonsense.
            self.down: set[str] = set()
            self.rubbish: set[str] = set()
            # Which answer 429 with a web page, as after too long near a limit.
            self.blocked: set[str] = set()
            self.geoblocked = False
            # The newer matching engine, whose order reads know open orders only.
            self.nex = False
            # No list has more rows on a page than this, whatever limit is asked for.
            self.page_size = 100
            # Reading an order by its id, or a wallet's orders, lags and finds nothing.
            self.orders_lag = False
            # What the exchange turns away with a 503.
            self.restriction: Restriction | None = None
            # Whether the route that cancels for every API key is switched on.
            self.wallet_cancels = True
            # The list of positions has not heard of these markets' trades yet, by slug.
            self.positions_lag: set[str] = set()
            # How far the APIs' clock is ahead of this computer's.
            self.clock_ahead = 0
            # Each happens once.
            self.next_order: OrderMishap | None = None
            self.next_batch: BatchMishap | None = None

    def api_time(self) -> int:
        return int(time.time()) + self.clock_ahead

    def url(self, service: str) -> str:
        return f"{self.origin}/{service}"

    def outcome_of(self, token_id: str) -> tuple[Market, int]:
        for market in self.markets.values():
            if int(token_id) in market.token_ids:
                return market, market.token_ids.index(int(token_id))
        raise ApiError(404, "No orderbook exists for the requested token id")
