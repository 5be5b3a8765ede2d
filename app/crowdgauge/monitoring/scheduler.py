"""Shares the counting among the cameras."""

import logging
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median_low

from crowdgauge.clock import steady_s
from crowdgauge.monitoring.counters import Counters
from crowdgauge.monitoring.watched import RECENT_S, Watched
from crowdgauge.reading import Status, Unknown
from crowdgauge_engine.counter import Counter, CountError

_log = logging.getLogger(__name__)
_MAX_COUNTS_PER_S = 10
"""For one camera. A crowd does not change faster."""
_AMPLE_COUNTS_PER_S = 3
"""For each of several cameras on a CPU. More would only take time from the decoders and the window."""
SLOWEST_COUNTS_PER_S = 0.9


class Scheduler:
    def __init__(self, default: Counter) -> None:
        self.watched: tuple[Watched, ...] = ()
        """Replaced, never changed, so that other threads can read it without a lock."""
        self.new_frame = threading.Event()
        self.counters = Counters(default, self.new_frame.set)
        self.retired: queue.SimpleQueue[Counter] = queue.SimpleQueue()
        """Closed by the counting thread, between counts."""
        self._closed = False
        self.beat_s = self._idle_s = steady_s()
        self._thread = threading.Thread(target=self._count_for_ever, name="counting", daemon=True)
        self._thread.start()

    @property
    def overloaded(self) -> bool:
        """Whether the cameras' turns come round too slowly, though counting never rests."""
        turns_s = [each.turn_s for each in self.watched if each.turn_s and not each.camera.feed.fault]
        busy = steady_s() - self._idle_s > RECENT_S
        return busy and bool(turns_s) and median_low(turns_s) > 1 / SLOWEST_COUNTS_PER_S

    def close(self) -> None:
        self._closed = True
        self.new_frame.set()
        self._thread.join(1.5)
        self._close_retired()

    def _close_retired(self) -> None:
        while not self.retired.empty():
            self.retired.get().close()

    def _count_for_ever(self) -> None:
        while not self._closed:
            self.new_frame.clear()
            self.beat_s = steady_s()
            self._close_retired()
            waiting, sending, counters = [], 0, {}
            for each in self.watched:
                feed = each.camera.feed
                if feed.fault:
                    each.measurement = None  # It says nothing of the stream that comes back.
                    continue
                sending += 1
                counter = self.counters.get(each.settings.model)
                if feed.newest is not each.taken and isinstance(counter, Counter):
                    waiting.append(each)
                    counters[each] = counter
            if not waiting:
                self._rest(0.5)
                continue
            # Whoever has waited longest, so that under load every camera slows evenly.
            waiting.sort(key=lambda each: each.taken_s)
            counter = counters[waiting[0]]
            at_once = counter.backend.frames_at_once
            per_s = (
                _MAX_COUNTS_PER_S if at_once > 1 else max(_MAX_COUNTS_PER_S / sending, _AMPLE_COUNTS_PER_S)
            )
            due_s = steady_s() - 1 / per_s
            if due := [each for each in waiting if each.taken_s <= due_s and counters[each] is counter]:
                _count(due[:at_once], counter)
            else:
                self._rest(waiting[0].taken_s - due_s)

    def _rest(self, longest_s: float) -> None:
        self._idle_s = steady_s()
        self.new_frame.wait(longest_s)


def _count(due: list[Watched], counter: Counter) -> None:
    start_s, ready = steady_s(), []
    for watched in due:
        frame = watched.camera.feed.newest
        assert frame is not None
        watched.turn_s = start_s - watched.taken_s if watched.measurement else 0
        watched.taken, watched.taken_s = frame, start_s
        with _failing(counter, watched):
            prepared = watched.counting.prepare(frame, counter)
            if isinstance(prepared, Unknown):
                watched.measurement = watched.counting.measurement(frame, prepared, counter)
            else:
                ready.append((watched, frame, *prepared))
    if not ready:
        return
    with _failing(counter, *(watched for watched, *_ in ready)):
        maps = counter.infer([working_bgr for *_, working_bgr in ready])
        each_s = (steady_s() - start_s) / len(ready)
        for (watched, frame, thumbnail, working_bgr), cells in zip(ready, maps, strict=True):
            with _failing(counter, watched):
                origin, judging_s = watched.camera.feed.origin, steady_s()
                watched.measurement = watched.counting.judge(
                    frame, origin, thumbnail, working_bgr, cells, counter
                )
                watched.timings.append((start_s, each_s + steady_s() - judging_s))


@contextmanager
def _failing(counter: Counter, *affected: Watched) -> Iterator[None]:
    """Whatever one frame does, it leaves an unknown, and the other cameras are still counted."""
    try:
        yield
    except Exception as error:
        _log.debug("Counting failed", exc_info=True)
        reason = str(error) if isinstance(error, CountError) else f"Counting failed ({type(error).__name__})."
        for watched in affected:
            assert watched.taken is not None
            watched.measurement = watched.counting.measurement(
                watched.taken, Unknown(Status.ERROR, reason), counter
            )
