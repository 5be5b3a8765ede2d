"""A webhook's receiver on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def receiver(answers=()):
    """It uses those status codes up, and then takes everything. None is no answer at all."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.asked.append(self.path)
            status = answers.pop(0) if answers else 200
            if status == 200:
                server.taken.append(body)
            if status is None:
                closing.wait()
            with suppress(ConnectionError):
                self.send_response(status or 500)
                self.send_header("Location", "/elsewhere")
                self.end_headers()

        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.asked, server.taken = f"http://127.0.0.1:{server.server_port}", [], []
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            closing.set()
            server.shutdown()
