"""A JSON-RPC proxy on loopback: a slow, limited, lagging or lying node in front of anvil."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

KEY = "s3cr3t-api-key-0123456789"


@dataclass
class Raw:
    """A whole HTTP reply. A `body` that is not bytes is sent as JSON."""

    body: object
    status: int = 200


def rpc_error(code, message, status=200):
    return Raw({"jsonrpc": "2.0", "id": 1, "error": {"code": code, "message": message}}, status)


@dataclass
class Seen:
    method: str
    params: list
    started: float
    ended: float = float("inf")


def round_trips(requests):
    """The longest chain of requests in which each began after the one before had ended."""
    depths = []
    for request in sorted(requests, key=lambda each: each.started):
        before = [depth for ended, depth in depths if ended <= request.started]
        depths.append((request.ended, max(before, default=0) + 1))
    return max((depth for _, depth in depths), default=0)


class Server(ThreadingHTTPServer):
    # Beyond the default of 5, a connection is dropped and its client tries again a second later.
    request_queue_size = 64


class Proxy:
    """`overrides[method](params)` returns a result or a `Raw`; the key "*" catches every method.

    `forward` gets anvil's own reply, to pass on or to change.
    """

    def __init__(self, upstream, delay=0.0):
        self.delay, self.overrides, self.seen = delay, {}, []
        # How far its own clock, which dates its replies, is ahead of this computer's.
        self.ahead = 0
        self.closing = threading.Event()
        self._upstream = upstream
        self._http = httpx.Client()
        self._server = Server(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v2/{KEY}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def forward(self, method, params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return Raw(self._http.post(self._upstream, json=request).json())

    def hang(self, _params):
        """An override that never answers."""
        self.closing.wait()

    def round_trips(self):
        return round_trips(self.seen)

    def answer(self, method, params):
        seen = Seen(method, params, time.monotonic())
        self.seen.append(seen)
        self.closing.wait(self.delay)
        override = self.overrides.get(method) or self.overrides.get("*")
        reply = override(params) if override else self.forward(method, params)
        seen.ended = time.monotonic()
        return (
            reply if isinstance(reply, Raw) else Raw({"jsonrpc": "2.0", "id": 1, "result": reply})
        )

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._http.close()


def _handler(proxy):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            reply = proxy.answer(request["method"], request["params"])
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            try:
                self.send_response(reply.status)
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)
            except ConnectionError:
                pass

        def date_time_string(self, timestamp=None):
            return super().date_time_string(time.time() + proxy.ahead)

        def log_message(self, *_):
            pass

    return Handler
