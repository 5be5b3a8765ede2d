"""Speaks TLS for FFmpeg, which cannot trust a camera by its certificate alone."""

import select
import socket
import threading
from contextlib import suppress

from crowdgauge.capture.probe import connect
from crowdgauge.capture.source import Endpoint


def relayed(address: str, certificate: str) -> str:
    """The same address, unencrypted and on loopback. The relay adds no login of its own."""
    endpoint, server = Endpoint.of(address), socket.create_server(("127.0.0.1", 0))

    def carry(near: socket.socket) -> None:
        with suppress(OSError), near, connect(endpoint, certificate) as far:
            while True:
                for ready in select.select([near, far], [], [])[0]:
                    if not (piece := ready.recv(1 << 16)):
                        return
                    (far if ready is near else near).sendall(piece)

    def serve() -> None:
        while True:
            threading.Thread(target=carry, args=(server.accept()[0],), daemon=True).start()

    threading.Thread(target=serve, daemon=True).start()
    place, slash, path = address.partition("://")[2].partition("/")
    login = "".join(place.rpartition("@")[:2])
    return f"{endpoint.scheme.removesuffix('s')}://{login}127.0.0.1:{server.getsockname()[1]}{slash}{path}"
