"""DefiLlama's stand-in on a port of its own, for tests that make it say anything."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from sandbox import coin_prices


@contextmanager
def price_service(chain):
    """Set its `reply` to a status and a body, to be given in place of the real ones."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = server.reply or coin_prices.answer(chain, "GET", self.path)
            content = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("content-length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.reply, server.url = None, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def priced_config(config, folder, url):
    """A path for WETINK_CONFIG, in which the sandbox's chains use that service."""
    text = re.sub(r', coin_prices = "[^"]*"', "", Path(config).read_text("utf-8"))
    path = folder / "priced.toml"
    path.write_text(text.replace("services = {", f'services = {{coin_prices = "{url}", '), "utf-8")
    return str(path)
