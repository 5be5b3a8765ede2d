"""Shares the counting among the cameras."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median_low

from crowdgauge.clock import Clock
from crowdgauge.counting.counters import Counters
from crowdgauge.counting.live_camera import RECENT_S, SLOWEST_COUNTS_PER_S, LiveCamera
from crowdgauge.counting.models import Models
from crowdgauge.counting.second_opinion import CheckingTime
from crowdgauge.counting.view import CountedFrame, Measurement
from crowdgauge.health import Health
from crowdgauge.readings import Status, Unknown
from crowdgauge_engine.counter import Counter, CountError

_log = logging.getLogger(__name__)
_MAX_COUNTS_PER_S = 10
"""For one camera. A crowd does not change faster."""
_AMPLE_COUNTS_PER_S = 3
"""For each of several cameras on a CPU. More would only take time from the decoders and the window."""
_CAREFUL_COUNTS_PER_S = 2
"""For a camera that the careful model has taken over, on a CPU."""
_OLDEST_FOR_A_CHECK_S = 2.0
"""No count may get older while a check runs, which leaves time for the round that follows."""


class Scheduler:
    def __init__(self, default: Counter, careful: Counter | None, clock: Clock, health: Health) -> None:
        self.cameras: tuple[LiveCamera, ...] = ()
        """Replaced, never changed, so that the counting can read it without a lock."""
        self.counters = Counters(default, lambda: self.loop.wake(), careful)
        self._checking = CheckingTime()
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
        waiting, sending = [], sum(not each.camera.feed.fault for each in self.cameras)
        for each in self.cameras:
            feed, models = each.camera.feed, self.counters.models(each.settings.model)
            if feed.fault:
                each.measurement = None  # It says nothing of the stream that comes back.
            elif feed.newest is not each.taken and isinstance(models, Models):
                counter = each.counting.counter(models)
                per_s = max(_MAX_COUNTS_PER_S / max(sending, 1), _AMPLE_COUNTS_PER_S)
                per_s = _CAREFUL_COUNTS_PER_S if counter is models.careful else per_s
                wait_s = (
                    each.taken_s
                    + 1 / (_MAX_COUNTS_PER_S if counter.backend.on_gpu else per_s)
                    - self._now_s()
                )
                waiting.append((wait_s, each, models, counter))
        # Whoever has waited longest, so that under load every camera slows evenly.
        if due := sorted((each for each in waiting if each[0] <= 0), key=lambda each: each[1].taken_s):
            counter = due[0][-1]
            alike = [(live, models) for _, live, models, its in due if its.backend is counter.backend]
            self._count(alike[: counter.backend.frames_at_once], counter)
            return 0
        self._idle_s = self._now_s()
        return min((wait_s for wait_s, *_ in waiting), default=0.5)

    def _count(self, due: list[tuple[LiveCamera, Models]], counter: Counter) -> None:
        start_s, ready = self._now_s(), []
        for live, models in due:
            frame = live.camera.feed.newest
            assert frame is not None
            live.turn_s = start_s - live.taken_s if live.measurement else 0
            live.taken, live.taken_s = frame, start_s
            live.camera.counted_every(live.turn_s)
            with _failing(counter, live):
                prepared = live.counting.prepare(frame, models.own)
                if isinstance(prepared, Unknown):
                    live.measurement = live.counting.measurement(frame, prepared, models)
                else:
                    ready.append((live, models, frame, prepared))
        with _failing(counter, *(live for live, *_ in ready)):
            maps = counter.infer([each.for_network for *_, each in ready]) if ready else []
            self._checking.counted(took_s := self._now_s() - start_s)
            for (live, models, frame, prepared), cells in zip(ready, maps, strict=True):
                with _failing(counter, live):
                    counting, origin, judging_s = live.counting, live.camera.feed.origin, self._now_s()
                    first, left = counting.opinion(models) is None, self._checking.is_left
                    check = counting.wants_check(prepared, cells, models, frame.captured_s, time_left=left)
                    check = check and self._nothing_would_go_stale()
                    live.measurement = counting.judge(frame, origin, prepared, cells, models, check=check)
                    judged_s = self._now_s() - judging_s
                    live.timings.append((start_s, took_s / len(ready) + judged_s))
                    if check and counter is models.own:
                        self._checking.checked(judged_s, first=first)

    def _nothing_would_go_stale(self) -> bool:
        counted = (each.measurement for each in self.cameras)
        oldest_s = min(
            (each.captured_s for each in counted if each and isinstance(each.result, CountedFrame)),
            default=math.inf,
        )
        return self._now_s() + self._checking.last_s - oldest_s < _OLDEST_FOR_A_CHECK_S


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
            live.measurement = Measurement(
                live.taken.captured_s, Unknown(Status.ERROR, reason), counter.card.name
            )
