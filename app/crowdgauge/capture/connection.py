"""One decoder process, seen from its parent."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase
from typing import cast

from crowdgauge.capture.source import Source
from crowdgauge.capture.wire import CapturedFrame, read_frame

_PIPE_BYTES = 1 << 20
"""Through the usual 64 KiB, each frame would wake both processes forty times."""


class Connection:
    def __init__(self, source: Source, every_s: float) -> None:
        # A proxy that is set for the web would be sent the camera's password.
        environment = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "crowdgauge.capture.decoder"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment | {"OPENBLAS_NUM_THREADS": "1"},
            pipesize=_PIPE_BYTES,
            # Ctrl+C is for the parent, which then stops its children. Not a new session: Linux would give
            # each decoder as large a share of the processor as the window and the counting have together.
            process_group=0 if os.name == "posix" else None,
        )
        self._request = {
            "kind": source.kind,
            "address": source.address.get_secret_value(),
            "every_s": every_s,
        }
        self._over, self._given_up = threading.Event(), False

    def receive(self, on_frame: Callable[[CapturedFrame], None], overdue: Callable[[], bool]) -> int | None:
        """Until the decoder ends, with its exit code; or until it is `overdue`, with None.

        Frames are allocated in the caller's thread. With a new thread for each connection, each of
        malloc's arenas in turn would come to hold on to some.
        """
        assert self._process.stdin is not None
        threading.Thread(target=self._give_up_when, args=(overdue,), name="patience", daemon=True).start()
        try:
            # Leaving the block closes the pipes and reaps the process.
            with suppress(OSError), self._process:
                self._process.stdin.write(json.dumps(self._request).encode() + b"\n")
                self._process.stdin.flush()
                while frame := read_frame(cast(BufferedIOBase, self._process.stdout)):
                    on_frame(frame)
                self._process.wait()
        finally:
            self._over.set()
        return None if self._given_up else self._process.wait()

    def close(self) -> None:
        self._process.kill()
        self._over.wait(0.5)

    def _give_up_when(self, overdue: Callable[[], bool]) -> None:
        while not self._over.wait(0.2):
            if overdue():
                self._given_up = True
                self._process.kill()
