"""Alarms that a receiver has not taken yet. They wait in memory, with a copy in the log folder."""

import json
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from crowdgauge_engine.errors import UserError
from crowdgauge_engine.files import write_whole

FILE_NAME = "outbox.json"
MAX_WAITING = 1000
_KEPT_OVER_A_RESTART_S = 24 * 3600


class Outbox:
    """Any thread may call it. A receiver goes by a key that does not give its address away."""

    def __init__(self) -> None:
        self._waiting: defaultdict[str, deque[tuple[float, str]]] = defaultdict(
            lambda: deque(maxlen=MAX_WAITING)
        )
        self._lock = threading.Lock()
        self.delivered: deque[tuple[str, str]] = deque(maxlen=MAX_WAITING)
        """Which messages have gone to whom, until the record takes that down."""
        self._saved: dict[str, list[tuple[float, str]]] = {}

    def put(self, receiver: str, body: str) -> None:
        with self._lock:
            self._waiting[receiver].append((time.time(), body))

    def waiting(self, receiver: str) -> list[str]:
        with self._lock:
            return [body for _, body in self._waiting[receiver]]

    def remove(self, receiver: str, body: str) -> None:
        with self._lock:
            for each in [each for each in self._waiting[receiver] if each[1] == body]:
                self._waiting[receiver].remove(each)

    def recall(self, receiver: str) -> dict[str, Any]:
        """What a receiver has been told, in this run or the one before."""
        return {
            key: each for body in self.waiting(f"{receiver} told") for key, each in json.loads(body).items()
        }

    def remember(self, receiver: str, told: dict[str, Any]) -> None:
        if (bodies := [json.dumps(told)] * bool(told)) != self.waiting(key := f"{receiver} told"):
            with self._lock:
                self._waiting[key] = deque(((time.time(), each) for each in bodies), MAX_WAITING)

    def load(self, folder: Path) -> None:
        """What an earlier run left goes first."""
        with suppress(OSError, ValueError):
            left = json.loads((folder / FILE_NAME).read_bytes())
            with self._lock:
                for receiver, alarms in left.items():
                    recent = [
                        (at_s, body) for at_s, body in alarms if time.time() - at_s < _KEPT_OVER_A_RESTART_S
                    ]
                    self._waiting[receiver] = deque([*recent, *self._waiting[receiver]], MAX_WAITING)
                self._saved = left

    def save(self, folder: Path, *, empty: bool = False) -> None:
        with self._lock:
            now = {
                receiver: list(alarms) for receiver, alarms in self._waiting.items() if alarms and not empty
            }
        if now != self._saved:
            with suppress(UserError, OSError):  # A full disk has an alarm of its own.
                if now:
                    write_whole(folder / FILE_NAME, [json.dumps(now).encode()])
                else:
                    (folder / FILE_NAME).unlink(missing_ok=True)
                self._saved = now
