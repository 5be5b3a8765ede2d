"""Shares the counting among the cameras."""

import logging
import queue
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from crowdgauge.capture.camera import Camera
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.clock import steady_s
from crowdgauge.monitoring.counters import Counters
from crowdgauge.monitoring.movement import MovementWatch
from crowdgauge.monitoring.picture_health import RepeatWatch, Thumbnail
from crowdgauge.monitoring.scale_search import ScaleSearch
from crowdgauge.monitoring.view import Counted, Measurement
from crowdgauge.reading import MAX_AGE_S, Origin, Status, Unknown
from crowdgauge.venue.camera import CameraSettings
from crowdgauge_engine.counter import Counter, CountError, DensityMap
from crowdgauge_engine.frames import size_wh

_log = logging.getLogger(__name__)
_MAX_COUNTS_PER_S = 10
"""For one camera. A crowd does not change faster."""
_AMPLE_COUNTS_PER_S = 3
"""For each of several cameras on a CPU. More would only take time from the decoders and the window."""
_RECENT_S = 2 * MAX_AGE_S


@dataclass(frozen=True)
class Speed:
    counts_per_s: float
    ms_per_count: float


@dataclass(eq=False)
class Watched:
    """A camera and how its counting stands."""

    settings: CameraSettings
    camera: Camera
    measurement: Measurement | None = None
    taken: CapturedFrame | None = None
    taken_s: float = 0.0
    timings: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=64))
    repeats: RepeatWatch = field(default_factory=RepeatWatch)
    movement: MovementWatch = field(default_factory=lambda: MovementWatch(None))
    search: ScaleSearch = field(default_factory=ScaleSearch)

    def found_scale(self, counter: Counter) -> float | None:
        search = self.search
        applies = (
            not (self.settings.scale or counter.scale) and search.smallest == counter.card.working_sizes.scale
        )
        return search.scale if applies and search.scale != search.smallest else None

    def scale(self, counter: Counter) -> float | None:
        return self.settings.scale or self.found_scale(counter)

    def reconsider_scale(self, counter: Counter, count: float) -> None:
        assert self.taken is not None
        frame_bgr = self.taken.frame_bgr
        sizes = counter.card.working_sizes
        if self.search.smallest != sizes.scale:
            self.search = ScaleSearch(sizes.scale)
        native_scale = frame_bgr.shape[1] / sizes.fit(size_wh(frame_bgr), 1)[0]
        # The count stands if the comparison fails, as it does while a GPU builds an engine for that size.
        with suppress(CountError):
            if not (self.settings.scale or counter.scale):
                self.search.consider(
                    count, lambda scale: counter.density(frame_bgr, scale).count, native_scale, self.taken_s
                )

    def speed(self) -> Speed | None:
        """Over the last few seconds; None if it is not being counted."""
        now_s = steady_s()
        recent = [(start_s, took_s) for start_s, took_s in self.timings.copy() if now_s - start_s < _RECENT_S]
        if len(recent) < 2 or now_s - recent[-1][0] > MAX_AGE_S:
            return None
        per_s = (len(recent) - 1) / (recent[-1][0] - recent[0][0])
        return Speed(per_s, 1000 * sum(took_s for _, took_s in recent) / len(recent))

    def conclude(self, result: Counted | Unknown, counter: Counter) -> None:
        assert self.taken is not None
        self.measurement = Measurement(
            self.taken.captured_s,
            result,
            counter.card.name,
            counter.fingerprint(self.scale(counter)),
            self.found_scale(counter),
        )

    def judge(self, density: DensityMap, thumbnail: Thumbnail) -> Counted | Unknown:
        assert self.taken is not None
        settings, origin = self.settings, self.camera.feed.origin
        if origin is Origin.LIVE and (
            frozen := self.repeats.frozen(thumbnail, density.count, self.taken.captured_s)
        ):
            return frozen
        if settings.landmarks != self.movement.saved:
            self.movement = MovementWatch(settings.landmarks)
        # A recording may be cut from several views, and nobody could turn its camera back.
        drawn_on = (settings.zones or settings.masks or settings.accuracy) and (
            settings.landmarks or origin is not Origin.REPLAY
        )
        moved = bool(drawn_on) and self.movement.moved(self.taken.frame_bgr, density, self.taken_s)
        counted = Counted(density, thumbnail, moved)
        counted.gauged(settings)  # Here, rather than in the window's thread.
        return counted


class Scheduler:
    def __init__(self, default: Counter) -> None:
        self.watched: tuple[Watched, ...] = ()
        """Replaced, never changed, so that other threads can read it without a lock."""
        self.new_frame = threading.Event()
        self.counters = Counters(default, self.new_frame.set)
        self.retired: queue.SimpleQueue[Counter] = queue.SimpleQueue()
        """Closed by the counting thread, between counts."""
        self._closed = False
        self._thread = threading.Thread(target=self._count_for_ever, name="counting", daemon=True)
        self._thread.start()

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
                self.new_frame.wait(0.5)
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
                self.new_frame.wait(waiting[0].taken_s - due_s)


def _count(due: list[Watched], counter: Counter) -> None:
    start_s, ready = steady_s(), []
    for watched in due:
        frame = watched.camera.feed.newest
        assert frame is not None
        watched.taken, watched.taken_s = frame, start_s
        with _failing(counter, watched):
            thumbnail = Thumbnail(frame.frame_bgr)
            if fault := thumbnail.unusable():
                watched.conclude(fault, counter)
            else:
                ready.append(
                    (watched, thumbnail, counter.at_working_size(frame.frame_bgr, watched.scale(counter)))
                )
    if not ready:
        return
    with _failing(counter, *(watched for watched, _, _ in ready)):
        maps = counter.infer([working for _, _, working in ready])
        each_s = (steady_s() - start_s) / len(ready)
        for (watched, thumbnail, _), cells in zip(ready, maps, strict=True):
            with _failing(counter, watched):
                watched.conclude(watched.judge(counter.checked(cells), thumbnail), counter)
                watched.timings.append((start_s, each_s))
                watched.reconsider_scale(counter, float(cells.sum()))


@contextmanager
def _failing(counter: Counter, *affected: Watched) -> Iterator[None]:
    """Whatever one frame does, it leaves an unknown, and the other cameras are still counted."""
    try:
        yield
    except Exception as error:
        _log.debug("Counting failed", exc_info=True)
        reason = str(error) if isinstance(error, CountError) else f"Counting failed ({type(error).__name__})."
        for watched in affected:
            watched.conclude(Unknown(Status.ERROR, reason), counter)
