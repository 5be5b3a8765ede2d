"""An MJPEG camera on loopback, which also serves a web page and a recording."""

import base64
import itertools
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from tests.rigs.rtsp import PASSWORD, USER


def jpeg(frame_bgr, sampling=cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420):
    return cv2.imencode(".jpg", frame_bgr, [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling])[1].tobytes()


@contextmanager
def http_camera(jpegs, recording=b""):
    """Yields the address without a path. The pictures repeat, and the list may be changed meanwhile."""
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            login = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
            with suppress(ConnectionError):
                if self.headers["Authorization"] != login:
                    if self.headers["Authorization"]:
                        time.sleep(2.5)  # As servers do, against guessing.
                    self.answer(401, {"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": 0})
                elif self.path == "/video":
                    self.stream()
                elif self.path == "/still.jpg":
                    self.answer(
                        200, {"Content-Type": "image/jpeg", "Content-Length": len(jpegs[0])}, jpegs[0]
                    )
                elif self.path == "/clip.mp4":
                    self.answer(
                        200, {"Content-Type": "video/mp4", "Content-Length": len(recording)}, recording
                    )
                else:
                    self.answer(200, {"Content-Type": "text/html"}, b"<html>Welcome</html>")

        def answer(self, code, headers, body=b""):
            self.send_response(code)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def stream(self):
            self.answer(200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
            for index in itertools.takewhile(lambda _: not closing.is_set(), itertools.count()):
                picture = jpegs[index % len(jpegs)]
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(picture)
                self.wfile.write(head + picture + b"\r\n")
                time.sleep(0.1)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{USER}:{PASSWORD}@127.0.0.1:{server.server_port}"
        finally:
            closing.set()
            server.shutdown()
