"""From one camera's frames to what may be said of each. It reads no clock: a frame brings its own time."""

import queue
from contextlib import suppress

from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.counting.scale_search import Network, ScaleSearch
from crowdgauge.counting.view import CountedFrame, Measurement
from crowdgauge.readings import Origin, Status, Unknown
from crowdgauge.sight.collapse import CollapseWatch
from crowdgauge.sight.dead_pictures import TILES, Thumbnail
from crowdgauge.sight.detail import Detail, Tiles, halved, people_on
from crowdgauge.sight.moved_camera import MovedCameraWatch
from crowdgauge.sight.repeats import RepeatWatch
from crowdgauge.sight.verdict import Sight
from crowdgauge.sight.watch import SightWatch
from crowdgauge.venue.camera import CameraSettings, Zone
from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.card import MAX_SCALE
from crowdgauge_engine.counter import Counter, CountError, DensityMap
from crowdgauge_engine.frames import Frame, amplified

_DAMAGED = Unknown(Status.DAMAGED, "The picture arrived damaged.")
_COLLAPSED = Unknown(
    Status.DAMAGED, "The count fell faster than people can leave: the picture may be damaged."
)
_UNPROVEN = Unknown(Status.CONNECTING, "Waiting for a second key frame, in case the first was damaged.")
_LOOK_STANDS_S, _PARTS, _NOTICEABLE_SHARE = 0.45, (4, 4), 0.1


class CameraCounting:
    """`prepare` and `judge` are apart so that, between them, a GPU can count several frames at once."""

    def __init__(self, settings: CameraSettings) -> None:
        self.settings = settings
        self.seen_clear: queue.SimpleQueue[Zone | None] = queue.SimpleQueue()
        """Zones, or the whole view, that an operator has vouched for. Any thread may add one."""
        self._repeats, self._turning, self._search = RepeatWatch(), MovedCameraWatch(None), ScaleSearch()
        self._sight: SightWatch | None = None
        self._looked: tuple[float, Tiles, Sight] | None = None
        self._counted_with: object = None
        self._collapses = CollapseWatch()

    def found_scale(self, counter: Counter) -> float | None:
        """The largest at which a part of the view is counted, where that is not the scale of the whole."""
        searching = not (self.settings.scale or counter.scale) and self._search.largest > 1
        return min(self._search.largest * counter.card.working_sizes.scale, MAX_SCALE) if searching else None

    def measurement(
        self, frame: CapturedFrame, result: CountedFrame | Unknown, counter: Counter
    ) -> Measurement:
        fingerprint = counter.fingerprint(self.settings.scale or self.found_scale(counter))
        return Measurement(frame.captured_s, result, counter.card.name, fingerprint)

    def count(self, frame: CapturedFrame, origin: Origin, counter: Counter) -> Measurement:
        prepared = self.prepare(frame, counter)
        if isinstance(prepared, Unknown):
            return self.measurement(frame, prepared, counter)
        return self.judge(frame, origin, *prepared, counter.infer([prepared[1]])[0], counter)

    def prepare(self, frame: CapturedFrame, counter: Counter) -> tuple[Thumbnail, Frame] | Unknown:
        """The frame at its working size, if it is worth counting."""
        thumbnail, fault = self.thumbnail(frame)
        return fault or (thumbnail, counter.at_working_size(frame.frame_bgr, self.settings.scale))

    def thumbnail(self, frame: CapturedFrame) -> tuple[Thumbnail, Unknown | None]:
        thumbnail = Thumbnail(frame.frame_bgr)
        dead = thumbnail.unusable(self.settings.unmasked((TILES, TILES)))
        return thumbnail, dead or (_DAMAGED if frame.damaged else None)

    def judge(
        self,
        frame: CapturedFrame,
        origin: Origin,
        thumbnail: Thumbnail,
        working_bgr: Frame,
        cells: Cells,
        counter: Counter,
    ) -> Measurement:
        settings, now_s, cells = self.settings, frame.captured_s, counter.checked(cells).cells
        unmasked = settings.unmasked(cells.shape)
        if (counted_with := (counter.digest, cells.shape)) != self._counted_with:
            self._counted_with, self._search = counted_with, ScaleSearch()

        def network(picture_bgr: Frame) -> Cells:
            return counter.checked(counter.infer([picture_bgr])[0]).cells

        if not (settings.scale or counter.scale):
            # The count stands if this fails, as it does while a GPU builds an engine for that size.
            with suppress(CountError):
                cells = self._search.refined(frame.frame_bgr, cells, unmasked, network, now_s)
        in_view = cells * unmasked
        if frame.hides_damage and self._collapses.doubts(float(in_view.sum()), now_s, frame.key_s):
            return self.measurement(frame, _COLLAPSED, counter)
        if frame.unproven:
            return self.measurement(frame, _UNPROVEN, counter)
        sight = self._look(working_bgr, in_view, network, now_s)
        repeats = self._repeats.frozen(thumbnail, in_view, settings.unmasked(thumbnail.coarse.shape), now_s)
        if repeats and origin is Origin.LIVE:
            return self.measurement(frame, repeats, counter)
        counted = CountedFrame(
            DensityMap(cells), thumbnail, sight, self._has_moved(frame, origin, cells, sight)
        )
        counted.in_zones(settings)  # Here, rather than in the window's thread.
        return self.measurement(frame, counted, counter)

    def _look(self, working_bgr: Frame, in_view: Cells, network: Network, now_s: float) -> Sight:
        """The last look stands for a moment, unless the count has fallen anywhere since."""
        parts = people_on(in_view, _PARTS)
        if self._looked and self.seen_clear.empty():
            looked_s, before, sight = self._looked
            fallen = before - parts > _NOTICEABLE_SHARE * before + 1
            if 0 <= now_s - looked_s < _LOOK_STANDS_S and not fallen.any():
                return sight
        detail, settings = Detail(halved(working_bgr)), self.settings
        watch, grid = self._sight, detail.medium.shape
        unmasked = settings.unmasked(grid)
        if watch is None or watch.grid != grid:
            watch = SightWatch(detail, now_s)
            watch.look_harder(detail, in_view, unmasked, lambda: network(amplified(working_bgr)))
            self._sight = watch
        while not self.seen_clear.empty():
            watch.vouch_for(settings.shares(self.seen_clear.get(), grid) > 0)
        self._looked = now_s, parts, watch.look(detail, in_view, unmasked, now_s)
        return self._looked[-1]

    def _has_moved(self, frame: CapturedFrame, origin: Origin, cells: Cells, sight: Sight) -> bool:
        settings = self.settings
        if sight.unknown(settings.unmasked(sight.people.shape)):
            return self._turning.has_moved  # What hides the scenery has not moved the camera.
        if settings.landmarks != self._turning.saved:
            self._turning = MovedCameraWatch(settings.landmarks)
        # A recording may be cut from several views, and nobody could turn its camera back.
        drawn_on = (settings.zones or settings.masks or settings.accuracy) and (
            settings.landmarks or origin is not Origin.REPLAY
        )
        return bool(drawn_on) and self._turning.moved(
            frame.frame_bgr, settings.not_scenery(cells), frame.captured_s
        )
