"""One loopback HTTP server for every stand-in service, at `/{chain id}/{service}`."""

import json
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

import httpx

from sandbox.chain import LocalChain
from sandbox.node import RpcError
from sandbox.services import apr, iris, morpho, subgraph, swaps, yearn
from sandbox.services.controls import ATTESTATION, MORPHO, YEARN, Services

ENDPOINTS: dict[str, tuple[str, Callable[[LocalChain, Any], Any]]] = {
    "swap_quote": ("POST", swaps.quote),
    "swap_routes": ("POST", swaps.routes),
    "apr": ("GET", lambda chain, _: apr.listing(chain)),
    "subgraph": ("POST", subgraph.answer),
}
# The right keys with the wrong things in them, which gets further than a page of HTML would.
RUBBISH = {"buyAmount": "plenty", "tx": [], "results": 7, "autopools": "soon", "data": [None]}


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, services: Services, chains: Sequence[LocalChain]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self._services = services
        self._paths = {
            f"/{chain.chain_id}/{name}": (chain, name) for chain in chains for name in ENDPOINTS
        }

    def answer(self, method: str, path: str, content: bytes) -> tuple[HTTPStatus, Any]:
        if under_iris := re.fullmatch(rf"/\d+/{ATTESTATION}(/.*)", path):
            route = under_iris[1]
            respond = partial(iris.answer, self._services.bridge, method, route)
            return self._serve(ATTESTATION, route, respond)
        if method == "GET" and (under_yearn := re.fullmatch(rf"/\d+/{YEARN}(/.*)", path)):
            route = under_yearn[1]
            return self._serve(YEARN, route, partial(yearn.answer, self._services, route))
        if method == "POST" and re.fullmatch(rf"/\d+/{MORPHO}", path):
            text = content.decode(errors="replace")
            return self._serve(
                MORPHO, text, lambda: morpho.answer(self._services, json.loads(text))
            )
        if path not in self._paths:
            return HTTPStatus.NOT_FOUND, {"error": "No such service."}
        chain, name = self._paths[path]
        allowed_method, endpoint = ENDPOINTS[name]
        if method != allowed_method:
            return HTTPStatus.METHOD_NOT_ALLOWED, {"error": f"Use {allowed_method}."}
        try:
            body = json.loads(content) if content else None
        except ValueError as error:
            return HTTPStatus.BAD_REQUEST, {"error": str(error)}
        return self._serve(name, body, lambda: (HTTPStatus.OK, endpoint(chain, body)))

    def _serve(self, name: str, asked: Any, respond: Callable[[], iris.Reply]) -> iris.Reply:
        self._services.requests.append((name, asked))
        if name in self._services.down:
            return HTTPStatus.SERVICE_UNAVAILABLE, {"error": "Service unavailable."}
        if name in self._services.rubbish:
            return HTTPStatus.OK, RUBBISH
        try:
            return respond()
        except ValueError as error:
            return HTTPStatus.BAD_REQUEST, {"error": str(error)}
        except (RpcError, httpx.HTTPError) as error:
            return HTTPStatus.BAD_GATEWAY, {"error": str(error)}


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply = self.server.answer(self.command, self.path, content)
        encoded = json.dumps(reply).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(encoded)))
            self.end_headers()
            self.wfile.write(encoded)

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, *_: Any, **__: Any) -> None:
        """Stay off the terminal that the demo prints to."""


@contextmanager
def serve(services: Services, chains: Sequence[LocalChain]) -> Iterator[None]:
    with Server(services, chains) as server:
        services.origin = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
