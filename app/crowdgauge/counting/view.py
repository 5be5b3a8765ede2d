"""What may be said about a camera at one moment. Pure: the clock is passed in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import starmap

import numpy as np

from crowdgauge.capture.camera import Feed
from crowdgauge.counting.prepared import EVERYTHING, Part
from crowdgauge.counting.second_opinion import Comparison, ZoneCounts
from crowdgauge.measuring.figures import TOO_SMALL, measure
from crowdgauge.measuring.ranges import Uncertainty
from crowdgauge.readings import (
    COUNT,
    MAX_AGE_S,
    SPEED,
    TOTAL_IN,
    WHOLE_FRAME,
    Figures,
    Origin,
    Place,
    Reading,
    Sort,
    Status,
    Unknown,
)
from crowdgauge.sight.dead_pictures import Thumbnail
from crowdgauge.sight.verdict import Sight
from crowdgauge.venue.accuracy import Accuracy
from crowdgauge.venue.camera import CameraSettings
from crowdgauge.venue.model import Venue
from crowdgauge.venue.shapes import Zone
from crowdgauge_engine.bundle import CAREFUL_MODEL
from crowdgauge_engine.card import CountRange
from crowdgauge_engine.counter import DensityMap
from crowdgauge_training.evaluation import FEWEST_TO_VERIFY

MOVED = Unknown(
    Status.MOVED, "The camera has moved since its zones were drawn: turn it back, or draw them again."
)
_JUST_UNMASKED = Unknown(Status.CONNECTING, "Waiting for a count of what was masked.")
_JUST_DRAWN = Unknown(Status.CONNECTING, "It has only just been drawn.")
_DARK = Unknown(Status.DARK, "It is too dark to count.")


@dataclass(frozen=True)
class ZoneFigures:
    settings: CameraSettings
    density: DensityMap
    """Without what the masks cover."""
    figures: tuple[Figures, ...]
    """The whole frame first, then the zones and the lines in their order."""
    accuracy: Accuracy | None


@dataclass(eq=False)
class CountedFrame:
    """What the network made of a frame. Zones are applied afterwards, so that an edit shows at once."""

    density: DensityMap
    thumbnail: Thumbnail
    sight: Sight
    moved: bool = False
    fingerprint: str = ""
    on_card: CountRange | None = None
    gaps: ZoneCounts = field(default_factory=dict)
    """How many more the other model saw in each zone."""
    part: Part = EVERYTHING
    """Which cells were counted. All others lay under masks."""
    motion: Mapping[str, Figures] = field(default_factory=dict)
    _measured: ZoneFigures | None = field(default=None, init=False)

    def in_zones(self, settings: CameraSettings) -> ZoneFigures:
        measured = self._measured
        if measured is None or measured.settings is not settings:
            cells = self.density.cells
            masked = DensityMap(cells * settings.unmasked(cells.shape)) if settings.masks else self.density
            known = settings.accuracy
            applies = known and known.fingerprint == self.fingerprint and known.frames >= FEWEST_TO_VERIFY
            accuracy = known if applies and not self.moved else None
            figures = tuple(self._figures(settings, zone, accuracy) for zone in (None, *settings.zones))
            figures += tuple(self._at_line(settings, line.strip) for line in settings.lines)
            measured = self._measured = ZoneFigures(settings, masked, figures, accuracy)
        return measured

    def hidden(self, settings: CameraSettings, zone: Zone | None) -> Unknown | None:
        if self.part is not EVERYTHING:
            shares = settings.shares(zone, self.density.cells.shape)
            if np.count_nonzero(shares[self.part]) < np.count_nonzero(shares):
                return _JUST_UNMASKED
        if zone and self.thumbnail.is_dark_in(settings.shares(zone, self.thumbnail.coarse.shape)):
            return _DARK
        # Masks that have slipped hide people.
        moved = MOVED if self.moved and (zone or settings.masks) else None
        return self.sight.unknown(settings.shares(zone, self.sight.people.shape)) or moved

    def _at_line(self, settings: CameraSettings, strip: Zone) -> Figures:
        if hidden := self.hidden(settings, strip):
            return {COUNT: hidden}
        people = float((self.density.cells * settings.shares(strip, self.density.cells.shape)).sum())
        return {COUNT: people, **self.motion.get(strip.name, {TOTAL_IN: _JUST_DRAWN})}

    def _figures(self, settings: CameraSettings, zone: Zone | None, accuracy: Accuracy | None) -> Figures:
        if hidden := self.hidden(settings, zone):
            return {COUNT: hidden}
        cells, gap = self.density.cells, self.gaps.get(zone.name if zone else WHOLE_FRAME, 0)
        uncertainty = Uncertainty(
            self.on_card, gap, (accuracy.mae, accuracy.mean_people) if accuracy else None
        )
        figures = measure(
            cells, settings.gauge(zone, cells.shape), zone.area_m2 if zone else None, uncertainty
        )
        return (
            {**figures, **self.motion.get(zone.name, {})}
            if zone and figures[COUNT] is not TOO_SMALL
            else figures
        )


@dataclass(frozen=True)
class Measurement:
    """What came of one frame."""

    captured_s: float
    result: CountedFrame | Unknown
    model: str


@dataclass(frozen=True)
class Opinion:
    """What the careful model made of a camera."""

    own_model: str
    latest: Comparison
    disagreement: Comparison | None
    has_taken_over: bool

    def __str__(self) -> str:
        if (found := self.disagreement) is None:
            return f"{CAREFUL_MODEL} agrees with {self.own_model}."
        where = "" if found.zone == WHOLE_FRAME else f" in {found.zone}"
        saw = f"saw {found.careful:,.0f} people{where} where {self.own_model} saw {found.own:,.0f}"
        return (
            f"{CAREFUL_MODEL} counts it: it {saw}."
            if self.has_taken_over
            else f"Its count may be wrong: {CAREFUL_MODEL} {saw}."
        )


@dataclass(frozen=True)
class Speed:
    counts_per_s: float
    ms_per_count: float


@dataclass(frozen=True)
class CameraView:
    settings: CameraSettings
    feed: Feed
    unknown: Unknown | None
    density: DensityMap | None
    """None exactly when `unknown` is not. While a part is hidden, the whole view alone may be unknown."""
    readings: tuple[Reading, ...]
    """The whole frame first, then the zones in their order."""

    counted_s: float = 0
    """When the frame behind the density was captured, on the steady clock."""
    moved: bool = False
    accuracy: Accuracy | None = None
    """If it was measured with this model, at this scale and on this view."""
    found_scale: float | None = None
    """Where it has no scale set, and a larger one has shown more people."""
    speed: Speed | None = None
    """Over the last few seconds, while it is being counted."""
    opinion: Opinion | None = None
    lines: tuple[Reading, ...] = ()
    walked_along: tuple[str, ...] = ()
    """The lines along which more people walk than across."""


def too_few_pictures(feed: Feed) -> str | None:
    if not feed.interval_s or feed.origin is not Origin.LIVE:
        return None
    return (
        f"The camera sends a picture only every {feed.interval_s:.0f} s: raise its frame rate to 5 or more."
    )


def view_of(
    settings: CameraSettings,
    venue: Venue,
    feed: Feed,
    measurement: Measurement | None,
    model: str,
    now_s: float,
) -> CameraView:
    age_s = None
    result: CountedFrame | Unknown
    if feed.fault:
        result = feed.fault
    elif measurement is None:
        result = Unknown(Status.CONNECTING, "Waiting for the first count.")
    else:
        age_s, result, model = max(now_s - measurement.captured_s, 0), measurement.result, measurement.model
        if age_s > MAX_AGE_S:
            fresh = feed.newest is not None and now_s - feed.newest.captured_s < MAX_AGE_S / 2
            reason = too_few_pictures(feed) or "No fresh picture has come."
            result = Unknown(Status.STALE, "Counting has fallen behind." if fresh else reason)

    places = [
        (Place(settings.name), {}),
        *((Place(settings.name, each.name), venue.limits_of(settings, each)) for each in settings.zones),
    ]
    zones, moving = len(places), settings.measures_motion
    places += [
        (Place(settings.name, each.name, sort=Sort.LINE), settings.limits_of(each)) for each in settings.lines
    ]

    def reading(index: int, figures: Figures) -> Reading:
        if moving and 0 < index < zones and SPEED not in figures:
            figures = {**figures, SPEED: why if isinstance(why := figures[COUNT], Unknown) else _JUST_DRAWN}
        return Reading(places[index][0], figures, model, feed.origin, places[index][1], age_s)

    if measurement and isinstance(result, CountedFrame):
        measured = result.in_zones(settings)
        if measured.figures[0][COUNT] is not MOVED:
            readings, more = (
                tuple(starmap(reading, enumerate(measured.figures))),
                (result.moved, measured.accuracy),
            )
            return CameraView(
                settings,
                feed,
                None,
                measured.density,
                readings[:zones],
                measurement.captured_s,
                *more,
                lines=readings[zones:],
            )
        result = MOVED
    assert isinstance(result, Unknown)
    readings = tuple(reading(index, {COUNT: result}) for index in range(len(places)))
    return CameraView(
        settings, feed, result, None, readings[:zones], moved=result is MOVED, lines=readings[zones:]
    )
