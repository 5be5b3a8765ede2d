"""Stands before a server on loopback: hears what is asked of it, and may be slow or speak TLS."""

import socket
import socketserver
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from select import select


def tls_with(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


@contextmanager
def front(port, tls=None, delay_s=0, rewrite=lambda answer: answer):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                server.tls.wrap_socket(self.request, server_side=True)
                if server.tls
                else self.request as near,
                socket.create_connection(("127.0.0.1", port)) as far,
            ):
                while piece := (ready := select([near, far], [], [])[0][0]).recv(1 << 16):
                    if ready is near and piece[:1] != b"$":
                        server.heard.append(piece)
                        time.sleep(delay_s)
                    far.sendall(piece) if ready is near else near.sendall(rewrite(piece))

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads, block_on_close = True, False

    with Server(("127.0.0.1", 0), Handler) as server:
        server.tls, server.heard, server.port = tls, [], server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
