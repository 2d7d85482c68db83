"""A Starknet stand-in node on loopback."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from sandbox.starknet.node import Node, NodeError


@contextmanager
def serve(node: Node) -> Iterator[str]:
    """Yields its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = b"" if node.down else json.dumps(_reply(node, call)).encode()
            with suppress(ConnectionError):
                self.send_response_only(200 if body else 503)
                self.send_header("Date", self.date_time_string(node.ledger.now()))
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

    class Server(ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def _reply(node: Node, call: dict[str, Any]) -> dict[str, Any]:
    reply = {"jsonrpc": "2.0", "id": call["id"]}
    try:
        return reply | {"result": node.answer(call["method"], call.get("params", []))}
    except NodeError as error:
        return reply | {"error": {"code": error.code, "message": str(error)}}
