"""Shares the counting among the cameras."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median_low

from crowdgauge.clock import Clock
from crowdgauge.counting.counters import Counters
from crowdgauge.counting.live_camera import RECENT_S, SLOWEST_COUNTS_PER_S, LiveCamera
from crowdgauge.health import Health
from crowdgauge.readings import Status, Unknown
from crowdgauge_engine.counter import Counter, CountError

_log = logging.getLogger(__name__)
_MAX_COUNTS_PER_S = 10
"""For one camera. A crowd does not change faster."""
_AMPLE_COUNTS_PER_S = 3
"""For each of several cameras on a CPU. More would only take time from the decoders and the window."""


class Scheduler:
    def __init__(self, default: Counter, clock: Clock, health: Health) -> None:
        self.cameras: tuple[LiveCamera, ...] = ()
        """Replaced, never changed, so that the counting can read it without a lock."""
        self.counters = Counters(default, lambda: self.loop.wake())
        self._now_s, self._idle_s = clock.steady_s, clock.steady_s()
        self.loop = health.repeat("Counting", self._count_next, vital=True)

    @property
    def overloaded(self) -> bool:
        """Whether the cameras' turns come round too slowly, though counting never rests."""
        turns_s = [each.turn_s for each in self.cameras if each.turn_s and not each.camera.feed.fault]
        busy = self._now_s() - self._idle_s > RECENT_S
        return busy and bool(turns_s) and median_low(turns_s) > 1 / SLOWEST_COUNTS_PER_S

    def _count_next(self) -> float:
        self.counters.close_unwanted()
        waiting, sending = [], 0
        for each in self.cameras:
            feed, counter = each.camera.feed, self.counters.get(each.settings.model)
            if feed.fault:
                each.measurement = None  # It says nothing of the stream that comes back.
                continue
            sending += 1
            if feed.newest is not each.taken and isinstance(counter, Counter):
                waiting.append((each, counter))
        # Whoever has waited longest, so that under load every camera slows evenly.
        waiting.sort(key=lambda pair: pair[0].taken_s)
        rest_s = 0.5
        if waiting:
            first, counter = waiting[0]
            shared = max(_MAX_COUNTS_PER_S / sending, _AMPLE_COUNTS_PER_S)
            due_s = self._now_s() - 1 / (_MAX_COUNTS_PER_S if counter.backend.on_gpu else shared)
            if due := [each for each, own in waiting if each.taken_s <= due_s and own is counter]:
                self._count(due[: counter.backend.frames_at_once], counter)
                return 0
            rest_s = first.taken_s - due_s
        self._idle_s = self._now_s()
        return rest_s

    def _count(self, due: list[LiveCamera], counter: Counter) -> None:
        start_s, ready = self._now_s(), []
        for live in due:
            frame = live.camera.feed.newest
            assert frame is not None
            live.turn_s = start_s - live.taken_s if live.measurement else 0
            live.taken, live.taken_s = frame, start_s
            with _failing(counter, live):
                prepared = live.counting.prepare(frame, counter)
                if isinstance(prepared, Unknown):
                    live.measurement = live.counting.measurement(frame, prepared, counter)
                else:
                    ready.append((live, frame, *prepared))
        with _failing(counter, *(live for live, *_ in ready)):
            maps = counter.infer([working_bgr for *_, working_bgr in ready]) if ready else []
            each_s = (self._now_s() - start_s) / max(len(ready), 1)
            for (live, frame, thumbnail, working), cells in zip(ready, maps, strict=True):
                with _failing(counter, live):
                    origin, judging_s = live.camera.feed.origin, self._now_s()
                    live.measurement = live.counting.judge(frame, origin, thumbnail, working, cells, counter)
                    live.timings.append((start_s, each_s + self._now_s() - judging_s))


@contextmanager
def _failing(counter: Counter, *affected: LiveCamera) -> Iterator[None]:
    """Whatever one frame does, it leaves an unknown, and the other cameras are still counted."""
    try:
        yield
    except Exception as error:
        _log.debug("Counting failed", exc_info=True)
        reason = str(error) if isinstance(error, CountError) else f"Counting failed ({type(error).__name__})."
        for live in affected:
            assert live.taken is not None
            live.measurement = live.counting.measurement(live.taken, Unknown(Status.ERROR, reason), counter)
