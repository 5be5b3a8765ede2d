"""Stands between an RTSP camera and its viewer, on loopback, and loses packets."""

import socket
import threading
from contextlib import contextmanager, suppress


@contextmanager
def lossy(camera, is_lost):
    """Gives the camera's address through it. `is_lost(frame, packet)` counts packets within a frame."""
    links = []

    def ask(viewer, server):
        with suppress(OSError):
            while data := viewer.recv(65536):
                server.sendall(data)

    def answer(viewer, server):
        frame = packet = 0
        with suppress(OSError, ValueError), server.makefile("rb") as stream:
            while first := stream.read(1):
                if first != b"$":
                    viewer.sendall(first + stream.readline())
                    continue
                head = stream.read(3)
                body = stream.read(int.from_bytes(head[1:]))
                if head[0] or not is_lost(frame, packet):
                    viewer.sendall(first + head + body)
                if not head[0]:
                    frame, packet = (frame + 1, 0) if body[1] & 0x80 else (frame, packet + 1)

    def accept(listener):
        with suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection(("127.0.0.1", camera.port))
                links.extend(pair)
                for way in (ask, answer):
                    threading.Thread(target=way, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        try:
            yield camera.url().replace(f":{camera.port}/", f":{listener.getsockname()[1]}/")
        finally:
            for each in (listener, *links):
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)
                each.close()
