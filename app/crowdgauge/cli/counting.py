"""Opens a counter for a command, and tells of an engine's build on stderr."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

from crowdgauge_engine.backends import BackendName
from crowdgauge_engine.backends.interface import Building
from crowdgauge_engine.bundle import AUTO_MODEL, CAREFUL_MODEL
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


@contextmanager
def open_models(
    model: str, backend: BackendName, scale: float | None, *, live: bool = True
) -> Iterator[tuple[Counter, Counter]]:
    """That model, and the careful one that checks it. They load side by side."""
    with ExitStack() as opened, ThreadPoolExecutor() as pool:
        names = dict.fromkeys([model, CAREFUL_MODEL])
        loading = [pool.submit(open_counter, name, backend, scale, live=live) for name in names]
        counters = [opened.enter_context(each.result()) for each in loading]
        yield counters[0], counters[-1]


def careful_for_auto(model: str) -> str:
    """For still pictures and GPUs."""
    return CAREFUL_MODEL if model == AUTO_MODEL else model
