"""One decoder process, seen from its parent."""

import json
import os
import ssl
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from io import BufferedIOBase
from typing import cast

import certifi

from crowdgauge.capture.wire import CapturedFrame, Request, read_frame

_PIPE_BYTES = 1 << 18
"""Through the usual 64 KiB, each frame would wake both processes forty times. Linux allows a user 64 MiB."""


def authorities() -> str:
    """The file of trusted certificates. FFmpeg would look only where it was built."""
    return ssl.get_default_verify_paths().cafile or certifi.where()


class Connection:
    def __init__(self, request: Request) -> None:
        # A proxy that is set for the web would be sent the camera's password.
        environment = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "crowdgauge.capture.decoder"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | {"OPENBLAS_NUM_THREADS": "1", "SSL_CERT_FILE": authorities()},
            # Ctrl+C is for the parent, which then stops its children. Not a new session: Linux would give
            # each decoder as large a share of the processor as the window and the counting have together.
            process_group=0 if os.name == "posix" else None,
        )
        if sys.platform == "linux":
            import fcntl

            with suppress(PermissionError):
                fcntl.fcntl(cast(BufferedIOBase, self._process.stdout), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self._request, self._over, self._given_up = request, threading.Event(), False
        self._asked = False

    @property
    def exit_code(self) -> int | None:
        """Once the frames have ended. None if it was given up."""
        return None if self._given_up else self._process.returncode

    def frames(self, overdue: Callable[[], bool] | None = None) -> Iterator[CapturedFrame]:
        """Until the decoder ends, or is `overdue`.

        They are allocated in the caller's thread. With a new thread for each connection, each of
        malloc's arenas in turn would come to hold on to some.
        """
        assert self._process.stdin is not None
        if overdue:
            threading.Thread(target=self._give_up_when, args=(overdue,), name="patience", daemon=True).start()
        try:
            # Leaving the block closes the pipes, which ends the process, and reaps it.
            with suppress(OSError), self._process:
                self._process.stdin.write(json.dumps(asdict(self._request)).encode() + b"\n")
                self._process.stdin.flush()
                self._asked = True
                while frame := read_frame(cast(BufferedIOBase, self._process.stdout)):
                    yield frame
                self._process.wait()
        finally:
            self._over.set()

    def set_pace(self, every_s: float) -> None:
        with suppress(OSError, ValueError):  # It has ended.
            if self._process.stdin and self._asked:
                self._process.stdin.write(f"{every_s}\n".encode())
                self._process.stdin.flush()

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._over.wait(0.5)

    def _give_up_when(self, overdue: Callable[[], bool]) -> None:
        while not self._over.wait(0.2):
            if overdue():
                self._given_up = True
                self._process.kill()
