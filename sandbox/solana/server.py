"""HTTP for the Solana stand-ins: as a function for httpx's MockTransport, and on loopback."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

import httpx

from sandbox.solana.node import Node
from sandbox.solana.params import NodeError

Respond = Callable[[httpx.Request], httpx.Response]
CORS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "POST, OPTIONS",
    "Access-Control-Allow-Headers": "content-type",
}


def respond(node: Node, request: httpx.Request) -> httpx.Response:
    headers = CORS | {"Date": formatdate(node.ledger.now(), usegmt=True)}
    if request.method == "OPTIONS":
        return httpx.Response(200, headers=headers)
    if node.down:
        return httpx.Response(503, headers=headers, text="Service unavailable")
    if node.retry_after is not None:
        headers["Retry-After"] = str(node.retry_after)
        return httpx.Response(429, headers=headers, json=_error(None, 429, "Too many requests"))
    if request.method != "POST":
        return httpx.Response(405, headers=headers, text="POST or OPTIONS is required")
    if not request.headers.get("content-type", "").startswith("application/json"):
        return httpx.Response(415, headers=headers, text="application/json is required")
    try:
        body = json.loads(request.content)
    except ValueError:
        return httpx.Response(200, headers=headers, json=_error(None, -32700, "Parse error"))
    reply = [_call(node, each) for each in body] if isinstance(body, list) else _call(node, body)
    return httpx.Response(200, headers=headers, json=reply)


def _call(node: Node, call: Any) -> dict[str, Any]:
    match call:
        case {"jsonrpc": "2.0", "id": number, "method": str(method)}:
            try:
                result = node.answer(method, call.get("params") or [])
            except NodeError as error:
                return _error(number, error.code, str(error), error.data)
            return {"jsonrpc": "2.0", "id": number, "result": result}
    return _error(None, -32600, "Invalid request")


def _error(number: Any, code: int, message: str, data: Any = None) -> dict[str, Any]:
    error = {"code": code, "message": message} | ({"data": data} if data else {})
    return {"jsonrpc": "2.0", "id": number, "error": error}


@contextmanager
def serve(answer: Respond) -> Iterator[str]:
    """Yields the origin."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url, headers = origin + self.path, self.headers.items()
            reply = answer(httpx.Request(self.command, url, headers=headers, content=content))
            with suppress(ConnectionError):
                self.send_response_only(reply.status_code)
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.content)

        do_POST = do_OPTIONS = do_GET  # noqa: N815

        def log_message(self, *_: Any, **__: Any) -> None:
            """Stay off the terminal that the demo prints to."""

    class Server(ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        origin = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield origin
        finally:
            server.shutdown()
