"""From one camera's frames to what may be said of each. It reads no clock: a frame brings its own time."""

import queue
from contextlib import suppress
from functools import partial

from crowdgauge.capture.wire import CapturedFrame
from crowdgauge.counting.models import Models
from crowdgauge.counting.motion import Motion
from crowdgauge.counting.prepared import Prepared, grid_of, worth_counting
from crowdgauge.counting.scale_search import ScaleSearch
from crowdgauge.counting.second_opinion import SecondOpinion
from crowdgauge.counting.view import CountedFrame, Measurement, Opinion
from crowdgauge.readings import WHOLE_FRAME, Origin, Status, Unknown
from crowdgauge.sight.collapse import CollapseWatch
from crowdgauge.sight.dead_pictures import TILES, Thumbnail
from crowdgauge.sight.detail import Detail, Tiles, halved, people_on
from crowdgauge.sight.moved_camera import MovedCameraWatch
from crowdgauge.sight.recount import Network, Recount
from crowdgauge.sight.repeats import RepeatWatch
from crowdgauge.sight.verdict import Sight
from crowdgauge.sight.watch import SightWatch
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.shapes import Zone
from crowdgauge_engine.backends.interface import Cells
from crowdgauge_engine.card import MAX_SCALE
from crowdgauge_engine.counter import Counter, CountError, DensityMap
from crowdgauge_engine.frames import Frame

_DAMAGED = Unknown(Status.DAMAGED, "The picture arrived damaged.")
_COLLAPSED = Unknown(
    Status.DAMAGED, "The count changed faster than people can move: the picture may be damaged."
)
_UNPROVEN = Unknown(Status.CONNECTING, "Waiting for a second key frame, in case the first was damaged.")
_UNCHECKED, _AWAITED_S = Unknown(Status.CONNECTING, "Waiting for the second opinion."), 10
_LOOK_STANDS_S, _PARTS, _NOTICEABLE_SHARE = 0.95, (4, 4), 0.1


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
        self._collapses, self._opinion = CollapseWatch(), SecondOpinion()
        self._first_s: float | None = None
        self.motion: Motion | None = None

    def found_scale(self, counter: Counter) -> float | None:
        """The largest at which a part of the view is counted, where that is not the scale of the whole."""
        searching = not (self.settings.scale or counter.scale) and self._search.largest > 1
        return min(self._search.largest * counter.card.working_sizes.scale, MAX_SCALE) if searching else None

    def counter(self, models: Models) -> Counter:
        """The one that counts the next frame."""
        return models.in_turn(bool(self._opinion.disagreement))[0]

    def opinion(self, models: Models) -> Opinion | None:
        latest, disagreement = self._opinion.latest, self._opinion.disagreement
        if not (latest and models.careful):
            return None
        return Opinion(models.own.card.name, latest, disagreement, self.counter(models) is models.careful)

    def wants_check(
        self, prepared: Prepared, cells: Cells, models: Models, now_s: float, *, time_left: bool
    ) -> bool:
        """Without time left, only one that is overdue."""
        if models.careful is None or not time_left:
            return models.careful is not None and self._opinion.is_overdue(now_s)
        return self._opinion.is_due(
            *self._glance(prepared.thumbnail, prepared.whole(cells)),
            now_s,
            cheap=self.counter(models) is models.careful,
        )

    def measurement(
        self, frame: CapturedFrame, result: CountedFrame | Unknown, models: Models
    ) -> Measurement:
        return Measurement(frame.captured_s, result, self.counter(models).card.name)

    def count(self, frame: CapturedFrame, origin: Origin, models: Models) -> Measurement:
        prepared = self.prepare(frame, models.own)
        if isinstance(prepared, Unknown):
            return self.measurement(frame, prepared, models)
        (cells,) = self.counter(models).infer([prepared.for_network])
        check = self.wants_check(prepared, cells, models, frame.captured_s, time_left=True)
        return self.judge(frame, origin, prepared, cells, models, check=check)

    def prepare(self, frame: CapturedFrame, counter: Counter) -> Prepared | Unknown:
        """The frame at its working size, if it is worth counting."""
        thumbnail, fault = self.thumbnail(frame)
        if fault:
            return fault
        settings = self.settings
        working_bgr = counter.at_working_size(frame.frame_bgr, settings.scale)
        # A GPU counts cameras together only while they have one size.
        if not settings.masks or counter.backend.on_gpu:
            return Prepared(thumbnail, working_bgr)
        return Prepared(thumbnail, working_bgr, worth_counting(settings.unmasked(grid_of(working_bgr))))

    def thumbnail(self, frame: CapturedFrame) -> tuple[Thumbnail, Unknown | None]:
        thumbnail = Thumbnail(frame.frame_bgr)
        dead = thumbnail.unusable(self.settings.unmasked((TILES, TILES)))
        return thumbnail, dead or (_DAMAGED if frame.damaged else None)

    def judge(
        self,
        frame: CapturedFrame,
        origin: Origin,
        prepared: Prepared,
        cells: Cells,
        models: Models,
        *,
        check: bool = False,
    ) -> Measurement:
        settings, now_s, counter = self.settings, frame.captured_s, self.counter(models)
        thumbnail, working_bgr = prepared.thumbnail, prepared.working_bgr
        whole = prepared.whole(counter.checked(cells).cells)
        unmasked = settings.unmasked(whole.shape)
        if (counted_with := (models.own.digest, models.may_switch, whole.shape)) != self._counted_with:
            self._counted_with, self._search, self._first_s = counted_with, ScaleSearch(), None
            self._opinion = SecondOpinion()
        self._first_s, cells = now_s if self._first_s is None else self._first_s, whole
        if not (settings.scale or counter.scale):
            # The count stands if this fails, as it does while a GPU builds an engine for that size.
            with suppress(CountError):
                cells = self._search.refined(frame.frame_bgr, whole, unmasked, _network(counter), now_s)
        if frame.hides_damage and self._collapses.doubts(float((cells * unmasked).sum()), now_s, frame.key_s):
            return self.measurement(frame, _COLLAPSED, models)
        if check:
            cells, counter = (
                self._checked(frame, prepared, whole, cells, models),
                self.counter(models),
            )
        if frame.unproven:
            return self.measurement(frame, _UNPROVEN, models)
        if models.may_switch and self._opinion.latest is None and now_s - self._first_s < _AWAITED_S:
            return self.measurement(frame, _UNCHECKED, models)
        in_view = cells * unmasked
        sight = self._look(working_bgr, in_view, _network(counter), now_s)
        repeats = self._repeats.frozen(thumbnail, in_view, settings.unmasked(thumbnail.coarse.shape), now_s)
        if repeats and origin is Origin.LIVE:
            return self.measurement(frame, repeats, models)
        moved, sign = self._has_moved(frame, origin, cells, sight), 1 if counter is models.own else -1
        fingerprint = counter.fingerprint(settings.scale or self.found_scale(counter))
        gaps = {zone: sign * gap for zone, gap in self._opinion.gaps.items()}
        counted = CountedFrame(
            DensityMap(cells),
            thumbnail,
            sight,
            moved,
            fingerprint,
            counter.card.count_range,
            gaps,
            prepared.part,
        )
        self.motion = (self.motion or Motion()) if settings.measures_motion else None
        if self.motion:
            self.motion.follow(settings, working_bgr, in_view, now_s, partial(counted.hidden, settings))
            counted.motion = self.motion.figures
        counted.in_zones(settings)  # Here, rather than in the window's thread.
        return self.measurement(frame, counted, models)

    def _glance(self, thumbnail: Thumbnail, whole: Cells) -> tuple[Tiles, float]:
        unmasked = self.settings.unmasked
        return thumbnail.coarse * unmasked(thumbnail.coarse.shape), float(
            (whole * unmasked(whole.shape)).sum()
        )

    def _checked(
        self,
        frame: CapturedFrame,
        prepared: Prepared,
        whole: Cells,
        cells: Cells,
        models: Models,
    ) -> Cells:
        """The map of whichever model counts once the other has seen the same frame, enlarged alike."""
        (counter, other), now_s = models.in_turn(bool(self._opinion.disagreement)), frame.captured_s
        assert other is not None
        try:
            others_whole = prepared.whole(_network(other)(prepared.for_network))
            others = self._search.applied(frame.frame_bgr, others_whole, _network(other))
        except CountError:
            self._opinion.put_off(now_s)
            return cells
        zones = {WHOLE_FRAME: None} | {zone.name: zone for zone in self.settings.zones}
        own, careful = (
            {
                name: float((each * self.settings.shares(zone, each.shape)).sum())
                for name, zone in zones.items()
            }
            for each in ((cells, others) if counter is models.own else (others, cells))
        )
        self._opinion.compare(own, careful, *self._glance(prepared.thumbnail, whole), now_s)
        if self.counter(models) is counter:
            return cells
        # Whoever only one of the models sees has neither vanished nor come.
        self._opinion.follow(self._glance(prepared.thumbnail, others_whole)[1])
        self._collapses, self._looked, unmasked = CollapseWatch(), None, self.settings.unmasked(cells.shape)
        detail = Detail(halved(prepared.working_bgr))
        if self._sight and self._sight.grid == detail.medium.shape:
            self._sight.count_anew(detail, cells * unmasked, others * unmasked)
        return others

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
            watch = self._sight = SightWatch(detail, now_s)
        while not self.seen_clear.empty():
            watch.vouch_for(settings.shares(self.seen_clear.get(), grid) > 0)
        self._looked = (
            now_s,
            parts,
            watch.look(detail, in_view, unmasked, now_s, Recount(working_bgr, network)),
        )
        return self._looked[-1]

    def _has_moved(self, frame: CapturedFrame, origin: Origin, cells: Cells, sight: Sight) -> bool:
        settings = self.settings
        if sight.unknown(settings.unmasked(sight.people.shape)):
            return self._turning.has_moved  # What hides the scenery has not moved the camera.
        if settings.landmarks != self._turning.saved:
            self._turning = MovedCameraWatch(settings.landmarks)
        # A recording may be cut from several views, and nobody could turn its camera back.
        drawn_on = (settings.zones or settings.lines or settings.masks or settings.accuracy) and (
            settings.landmarks or origin is not Origin.REPLAY
        )
        return bool(drawn_on) and self._turning.moved(
            settings.as_sent(frame.frame_bgr), settings.as_sent(settings.not_scenery(cells)), frame.captured_s
        )


def _network(counter: Counter) -> Network:
    return lambda picture_bgr: counter.checked(counter.infer([picture_bgr])[0]).cells
