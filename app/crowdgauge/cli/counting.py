"""Opens a counter for a command, and tells of an engine's build on stderr."""

import sys
import time
from contextlib import closing

from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.backends.interface import Building
from crowdgauge_engine.counter import Counter

_LINE_EVERY_S = 5


class ProgressLines:
    """Lines rather than a bar, as they share stderr with the log. Only the share of a task is rationed."""

    def __init__(self) -> None:
        self._task, self._shown_s = "", 0.0

    def __call__(self, text: str) -> None:
        task = text.rpartition(": ")[0] or text
        if text and (task != self._task or time.monotonic() > self._shown_s + _LINE_EVERY_S):
            self._task, self._shown_s = task, time.monotonic()
            print(text, file=sys.stderr)


def open_counter(
    model: str, backend: BackendName, scale: float | None, *, live: bool = False
) -> closing[Counter]:
    return closing(Counter.open(model, backend, scale, Building(live, ProgressLines())))
