"""A real RTSP server that a test can freeze, kill and restart."""

import json
import signal
import subprocess
from pathlib import Path

USER = "j.doe"
PASSWORD = "Zq7#hunter/2?@:& %x"
PASSWORD_CORE = "hunter"
"""What survives every encoding of the password."""


class RtspCamera:
    def __init__(self, stream, digest=True, udp=False):
        self.stream, self._digest, self._udp = stream, digest, udp
        self.port = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def url(self, password=PASSWORD, path="stream"):
        """With the password as a user types it."""
        return f"rtsp://{USER}:{password}@127.0.0.1:{self.port}/{path}"

    def frame_at(self, unix_s):
        return int(unix_s * self.stream.fps) % self.stream.frames

    def start(self):
        settings = vars(self.stream) | {
            "port": self.port,
            "user": USER,
            "password": PASSWORD,
            "digest": self._digest,
            "udp": self._udp,
        }
        script = Path(__file__).with_name("rtsp_server.py")
        self._server = subprocess.Popen(
            ["/usr/bin/python3", "-I", script, json.dumps(settings, default=str)], stdout=subprocess.PIPE
        )
        with self._server.stdout as output:
            port = output.readline()
        assert port, "The RTSP server did not start; make test installs it."
        self.port = int(port)

    def freeze(self):
        self._server.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._server.send_signal(signal.SIGCONT)

    def kill(self):
        self._server.kill()
        self._server.wait()
