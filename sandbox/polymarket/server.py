"""One loopback HTTP server for Polymarket's APIs, with each one's routes under `/{service}`."""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

import httpx
from eth_abi.exceptions import DecodingError, EncodingError

from sandbox.chain import PLAY_USDC, LocalChain
from sandbox.node import RpcError
from sandbox.polymarket import auth, books, data, gamma, rankings, relayer, trading
from sandbox.polymarket.contracts import Contracts
from sandbox.polymarket.levers import Levers
from sandbox.polymarket.limits import count_request
from sandbox.polymarket.matching import expire_orders
from sandbox.polymarket.records import new_id
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError, HangUpError, Request

# The right keys with the wrong things in them.
RUBBISH = {"markets": 7, "events": "soon", "data": [None], "bids": "plenty", "blocked": "maybe"}


def geoblock(state: State, _: Request) -> Any:
    country, region = ("US", "NY") if state.geoblocked else ("IE", "L")
    return {"blocked": state.geoblocked, "ip": "127.0.0.1", "country": country, "region": region}


ROUTES: dict[str, dict[str, Callable[..., Any]]] = {
    "gamma": {
        "GET /public-search": gamma.search,
        "GET /(markets|events)/keyset": gamma.keyset,
        "GET /markets/(slug/)?([^/]+)": gamma.market_by,
        "GET /markets/([0-9]+)/tags": gamma.tags_of,
        "GET /events/(slug/)?([^/]+)": gamma.event_by,
        "GET /sports": gamma.sports,
        "GET /tags/slug/([^/]+)": gamma.tag,
        "GET /public-profile": gamma.profile,
    },
    "clob": {
        "GET /time": auth.server_time,
        "GET /book": books.book,
        "POST /books": books.many_books,
        "GET /price": books.price,
        "GET /midpoint": books.midpoint,
        "GET /spread": books.spread,
        "GET /tick-size": books.tick_size,
        "GET /markets-by-token/([^/]+)": books.market_by_token,
        "GET /clob-markets/([^/]+)": books.market_terms,
        "POST /auth/api-key": auth.create_key,
        "GET /auth/derive-api-key": auth.derive_key,
        "DELETE /auth/api-key": auth.revoke_key,
        "POST /auth/builder-api-key": auth.create_builder_key,
        "DELETE /auth/builder-api-key": auth.revoke_builder_key,
        "POST /order": trading.post_order,
        "DELETE /order": trading.cancel_order,
        "DELETE /orders": trading.cancel_orders,
        "DELETE /cancel-all": trading.cancel_all,
        "DELETE /cancel-wallet-orders": trading.cancel_wallet_orders,
        "GET /data/order/([^/]+)": trading.order,
        "GET /data/orders": trading.open_orders,
        "GET /data/wallet-open-orders": trading.wallet_open_orders,
        "GET /data/trades": trading.trades,
        "GET /balance-allowance": trading.balance_allowance,
        "GET /balance-allowance/update": trading.update_balance,
    },
    "data": {
        "GET /v2/positions": data.positions,
        "GET /v2/trades": data.trades,
        "GET /v2/prices-history": data.price_history,
        "GET /v2/resolutions": data.resolutions,
        "GET /v2/leaderboard": rankings.leaderboard,
        "GET /v2/user-stats": rankings.user_stats,
        "GET /v2/user-volume": rankings.user_volume,
        "GET /v2/holders": rankings.holders,
    },
    "relayer": {
        "GET /deployed": relayer.deployed,
        "GET /v1/account/transactions/params": relayer.params,
        "GET /v1/account/transactions/([^/]+)": relayer.transaction,
        "POST /submit": relayer.submit,
    },
    "geoblock": {"GET ": geoblock},
}


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, state: State) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self._state = state

    def answer(self, service: str, request: Request) -> tuple[int, Any, dict[str, str]]:
        """The status, the body and any more headers."""
        try:
            with self._state.lock:
                return HTTPStatus.OK, self._route(service, request), {}
        except ApiError as error:
            return _refusal(service, error)
        except (ValueError, DecodingError, EncodingError) as error:
            return _refusal(service, ApiError(400, f"Invalid payload: {error}"))
        except (RpcError, httpx.HTTPError) as error:
            return _refusal(service, ApiError(502, str(error)))

    def _route(self, service: str, request: Request) -> Any:
        state = self._state
        state.requests.append((service, request.method, request.path))
        count_request(state, service, request.path)
        if service in state.down:
            raise ApiError(503, "Service unavailable")
        if service in state.rubbish:
            return RUBBISH
        expire_orders(state)
        for pattern, respond in ROUTES.get(service, {}).items():
            if found := re.fullmatch(pattern, f"{request.method} {request.path}"):
                return respond(state, request, *found.groups())
        raise ApiError(404, "not found")


def _refusal(service: str, error: ApiError) -> tuple[int, Any, dict[str, str]]:
    if error.as_page:
        return error.status, f"<!DOCTYPE html><title>{error.status}: {error}</title>".encode(), {}
    body: dict[str, Any] = {"error": str(error)}
    if service == "data":
        code = HTTPStatus(error.status).name.lower()
        body |= {"code": code, "retryable": error.status in (429, 503), "trace_id": new_id()}
    return error.status, body, {"Retry-After": str(error.retry_after)} if error.retry_after else {}


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        service, slash, path = url.path[1:].partition("/")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, slash + path, parse_qs(url.query), self.headers, body)
        with suppress(ConnectionError, HangUpError):
            status, reply, headers = self.server.answer(service, request)
            is_json = not isinstance(reply, bytes)
            encoded = json.dumps(reply).encode() if is_json else reply
            self.send_response(status)
            self.send_header("Content-Type", "application/json" if is_json else "text/html")
            self.send_header("Content-Length", str(len(encoded)))
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(encoded)

    def do_POST(self) -> None:
        self.do_GET()

    def do_DELETE(self) -> None:
        self.do_GET()

    def log_message(self, *_: Any, **__: Any) -> None:
        """Stay off the terminal that the demo prints to."""


@contextmanager
def open_markets(chain: LocalChain) -> Iterator[Levers]:
    """Deploy the contracts, give the owner and the stranger USDC.e, and serve the APIs."""
    levers = Levers(Contracts(chain))
    for account in (chain.owner, chain.stranger):
        chain.send(levers.contracts.collateral, "mint(address,uint256)", account, PLAY_USDC)
    with Server(levers) as server:
        levers.origin = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield levers
        finally:
            server.shutdown()
