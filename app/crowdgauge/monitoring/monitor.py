"""Shares one counter among the cameras."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from crowdgauge.capture.camera import Camera
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.clock import steady_s
from crowdgauge.monitoring.picture_health import RepeatWatch, Thumbnail
from crowdgauge.monitoring.view import CameraView, Counted, Measurement, view_of
from crowdgauge.reading import MAX_AGE_S, Origin, Status, Unknown
from crowdgauge.venue.model import CameraSettings
from crowdgauge_engine.counter import Counter, CountError

_log = logging.getLogger(__name__)
_MAX_COUNTS_PER_S = 10
"""For one camera. A crowd does not change faster, and the processor is better left cool."""


@dataclass(frozen=True)
class Speed:
    counts_per_s: float
    ms_per_count: float


@dataclass
class _Watched:
    settings: CameraSettings
    camera: Camera
    measurement: Measurement | None = None
    taken: CapturedFrame | None = None
    taken_s: float = 0.0
    repeats: RepeatWatch = field(default_factory=RepeatWatch)

    def conclude(self, result: Counted | Unknown) -> None:
        assert self.taken is not None
        self.measurement = Measurement(self.taken.captured_s, result)


class Monitor:
    """No method waits for a camera or for the network: each gives what is known right now."""

    def __init__(self, counter: Counter, frame_every_s: float = 0) -> None:
        self.counter = counter
        self._frame_every_s = frame_every_s
        # Both tuples are replaced, never changed, so that other threads can read them without a lock.
        self._watched: tuple[_Watched, ...] = ()
        self._timings: tuple[tuple[float, float], ...] = ()
        self._new_frame = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._count_for_ever, name="counting", daemon=True)
        self._thread.start()

    def add(self, settings: CameraSettings) -> None:
        camera = Camera(settings.source, self._frame_every_s, self._new_frame.set)
        self._watched += (_Watched(settings, camera),)

    def remove(self, name: str) -> None:
        leaving = [each for each in self._watched if each.settings.name == name]
        self._watched = tuple(each for each in self._watched if each.settings.name != name)
        for each in leaving:
            each.camera.close()

    def views(self) -> list[CameraView]:
        model = self.counter.card.name
        return [
            view_of(each.settings, each.camera.feed, each.measurement, model, steady_s())
            for each in self._watched
        ]

    def speed(self) -> Speed | None:
        """Over the last few seconds, for all cameras together; None if nothing is being counted."""
        now_s = steady_s()
        recent = [(start_s, took_s) for start_s, took_s in self._timings if now_s - start_s < 2 * MAX_AGE_S]
        if len(recent) < 2 or now_s - recent[-1][0] > MAX_AGE_S:
            return None
        per_s = (len(recent) - 1) / (recent[-1][0] - recent[0][0])
        return Speed(per_s, 1000 * sum(took_s for _, took_s in recent) / len(recent))

    def close(self) -> None:
        self._closed = True
        self._new_frame.set()
        for each in self._watched:
            self.remove(each.settings.name)
        self._thread.join(1.5)

    def _count_for_ever(self) -> None:
        while not self._closed:
            self._new_frame.clear()
            for each in self._watched:
                if each.camera.feed.fault:
                    each.measurement = None  # It says nothing of the stream that comes back.
            waiting = [
                each
                for each in self._watched
                if not each.camera.feed.fault and each.camera.feed.newest is not each.taken
            ]
            if not waiting:
                self._new_frame.wait(0.5)
                continue
            # Whoever has waited longest, so that under load every camera slows evenly.
            waiting.sort(key=lambda each: each.taken_s)
            due_s = steady_s() - 1 / _MAX_COUNTS_PER_S
            if due := [each for each in waiting if each.taken_s <= due_s]:
                self._count(due[: self.counter.backend.frames_at_once])
            else:
                self._new_frame.wait(waiting[0].taken_s - due_s)

    def _count(self, due: list[_Watched]) -> None:
        start_s, ready = steady_s(), []
        for watched in due:
            frame = watched.camera.feed.newest
            assert frame is not None
            watched.taken, watched.taken_s = frame, start_s
            with _failing(watched):
                thumbnail = Thumbnail(frame.frame_bgr)
                if fault := thumbnail.unusable():
                    watched.conclude(fault)
                else:
                    working = self.counter.at_working_size(frame.frame_bgr, watched.settings.scale)
                    ready.append((watched, thumbnail, working))
        if not ready:
            return
        with _failing(*(watched for watched, _, _ in ready)):
            maps = self.counter.infer([working for _, _, working in ready])
            for (watched, thumbnail, _), cells in zip(ready, maps, strict=True):
                with _failing(watched):
                    counted = Counted.of(self.counter.checked(cells), watched.settings.zones, thumbnail)
                    live = watched.camera.feed.origin is Origin.LIVE
                    frozen = watched.repeats.frozen(thumbnail, counted.total, start_s) if live else None
                    watched.conclude(frozen or counted)
            each_s = (steady_s() - start_s) / len(ready)
            self._timings = (
                *self._timings[-255:],
                *((start_s + k * each_s, each_s) for k in range(len(ready))),
            )


@contextmanager
def _failing(*affected: _Watched) -> Iterator[None]:
    """Whatever one frame does, it leaves an unknown, and the other cameras are still counted."""
    try:
        yield
    except Exception as error:
        _log.debug("Counting failed", exc_info=True)
        reason = str(error) if isinstance(error, CountError) else f"Counting failed ({type(error).__name__})."
        for watched in affected:
            watched.conclude(Unknown(Status.ERROR, reason))
