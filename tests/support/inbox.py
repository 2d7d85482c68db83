"""A loopback receiver for the notices that Apprise posts as JSON."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "the-inbox-s-own-secret"


class Inbox:
    def __init__(self):
        self.messages, self.is_up = [], True

    def take(self):
        taken, self.messages = self.messages, []
        return taken


@contextmanager
def open_inbox():
    inbox = Inbox()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if takes := inbox.is_up and self.path == f"/{TOKEN}":
                inbox.messages.append(body["message"])
            self.send_response(200 if takes else 503)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        inbox.url = f"json://127.0.0.1:{server.server_port}/{TOKEN}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield inbox
        server.shutdown()
