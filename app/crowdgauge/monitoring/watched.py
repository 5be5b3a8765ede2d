"""One camera, and how its counting stands."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field

from crowdgauge.capture.camera import Camera
from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.clock import steady_s
from crowdgauge.monitoring.collapse import CollapseWatch
from crowdgauge.monitoring.movement import MovementWatch
from crowdgauge.monitoring.picture_health import RepeatWatch, Thumbnail
from crowdgauge.monitoring.scale_search import ScaleSearch
from crowdgauge.monitoring.view import Counted, Measurement
from crowdgauge.reading import MAX_AGE_S, Origin, Status, Unknown
from crowdgauge.venue.camera import CameraSettings
from crowdgauge_engine.counter import Counter, CountError, DensityMap
from crowdgauge_engine.frames import size_wh

_COLLAPSED = Unknown(
    Status.DAMAGED, "The count fell faster than people can leave: the picture may be damaged."
)
_UNPROVEN = Unknown(Status.CONNECTING, "Waiting for a second key frame, in case the first was damaged.")
RECENT_S = 2 * MAX_AGE_S


@dataclass(frozen=True)
class Speed:
    counts_per_s: float
    ms_per_count: float


@dataclass(eq=False)
class Watched:
    settings: CameraSettings
    camera: Camera
    measurement: Measurement | None = None
    taken: CapturedFrame | None = None
    taken_s: float = 0.0
    turn_s: float = 0.0
    """Between its last two counts."""
    timings: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=64))
    repeats: RepeatWatch = field(default_factory=RepeatWatch)
    collapses: CollapseWatch = field(default_factory=CollapseWatch)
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
        recent = [(start_s, took_s) for start_s, took_s in self.timings.copy() if now_s - start_s < RECENT_S]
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
        if origin is Origin.LIVE and self.collapses.doubts(
            density.cells, self.taken.captured_s, self.taken.key_s
        ):
            return _COLLAPSED
        if self.taken.unproven:
            return _UNPROVEN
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
