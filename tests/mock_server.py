"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def mock():
    """Answers from `replies` in turn, repeating the last: text is a completion, a pair a status and a message."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(
                (dict(self.headers), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            )
            reply = server.replies[min(len(server.requests), len(server.replies)) - 1]
            if reply is None:
                time.sleep(0.6)
                return
            status, body = (200, {"choices": [{"message": {"content": reply}}]}) if isinstance(reply, str) else reply
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def do_GET(self):
            server.requests.append((dict(self.headers), {}))
            self.send_error(404)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
